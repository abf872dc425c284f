#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "../core/cache.hpp"
#include "../core/function_ref.hpp"
#include "../core/interval.hpp"
#include "../core/thread_pool.hpp"
#include "../core/timeline.hpp"
#include "../core/traffic.hpp"
#include "context.hpp"

namespace spanwise::detail {

/// The steps that take one piece through a staging lane.
struct pipeline_steps {
  function_ref<interval(interval rest)> cut;           // The next piece, from the front.
  function_ref<void(lane&, interval piece)> start;     // Copies in, and enqueues.
  function_ref<void(lane&, interval piece)> complete;  // Copies out, once the lane is done.
};

/// Runs `range` in pieces. Each feeder thread alternates between two lanes, so that its copying
/// overlaps their transfers and kernels. Returns the core time not spent waiting.
inline double run_pipeline(context& device, cl_command_queue users, int feeders, interval range,
                           const pipeline_steps& steps) {
  std::mutex mutex;
  double busy_seconds = 0;
  const auto next_piece = [&] {
    const std::lock_guard lock(mutex);
    return range.empty() ? range : range.take(steps.cut(range).size());
  };
  const auto feed = [&](int feeder) {
    struct stage {
      lane_pool::lease lane{nullptr, {nullptr}};
      interval piece;
      double started = 0;
    };
    std::array<stage, 2> stages;
    double busy = -now();
    for (std::size_t turn = 0; turn < 2 || !stages[0].piece.empty() || !stages[1].piece.empty();
         ++turn) {
      stage& current = stages[turn % 2];
      if (!current.piece.empty()) {
        busy += now();
        current.lane->commands.wait();
        busy -= now();
        steps.complete(*current.lane, current.piece);
        if (timeline* const trace = timeline::active()) {
          trace->add(device.device.device_name, text("lane ", feeder, turn % 2 == 0 ? "a" : "b"),
                     "piece", current.started, "size", current.piece.size());
        }
      }
      current.piece = next_piece();
      if (current.piece.empty()) continue;
      if (!current.lane) current.lane = device.lanes.take(true, users);
      current.started = now();
      steps.start(*current.lane, current.piece);
      current.lane->commands.flush();
    }
    const std::lock_guard lock(mutex);
    busy_seconds += busy + now();
  };
  const std::int64_t pieces = divide_up(range.size(), steps.cut(range).size());
  const auto useful =
      static_cast<int>(std::min<std::int64_t>({feeders, device.lanes.max_feeders(), pieces}));
  run_team(useful, attendance::optional, [&](int feeder) {
    try {
      feed(feeder);
    } catch (...) {
      const std::lock_guard lock(mutex);
      range = {};
      throw;
    }
  });
  return busy_seconds;
}

enum class direction : std::uint8_t { to_device, from_device };

/// Copies `bytes` of a buffer from or to `host`, which is where the first of them lives.
inline void transfer(context& device, direction way, cl_mem memory, interval bytes, std::byte* host,
                     traffic& moved) {
  if (bytes.empty()) return;
  constexpr std::int64_t too_small_to_stage = 64 << 10;
  const bool up = way == direction::to_device;
  const double start = now();
  const auto enqueue = [&](lane& used, interval piece, std::byte* at) {
    up ? used.commands.write(memory, piece.first, at, piece.size())
       : used.commands.read(at, memory, piece.first, piece.size());
  };
  if (bytes.size() <= too_small_to_stage || device.device.is_host_cpu()) {
    const auto used = device.lanes.take(false);
    enqueue(*used, bytes, host);
    used->commands.wait();
  } else {
    const std::int64_t piece_size = std::min(device.lanes.staging_bytes(),
                                             std::max(too_small_to_stage * 16, bytes.size() / 16));
    const auto in_host = [&](interval piece) { return host + (piece.first - bytes.first); };
    const auto cut = [&](interval rest) { return rest.front(piece_size); };
    const auto begin = [&](lane& used, interval piece) {
      if (up) copy_past_cache(used.staging->on_host(), in_host(piece), piece.size());
      enqueue(used, piece, used.staging->on_host());
    };
    const auto complete = [&](lane& used, interval piece) {
      if (!up) copy_past_cache(in_host(piece), used.staging->on_host(), piece.size());
    };
    run_pipeline(device, nullptr, std::min(core_count(), 8), bytes, {cut, begin, complete});
  }
  (up ? moved.to_device : moved.from_device) += bytes.size();
  if (timeline* const trace = timeline::active()) {
    trace->add(device.device.device_name, up ? "uploads" : "downloads", up ? "upload" : "download",
               start, "bytes", bytes.size());
  }
}

/// Repeats one element over `bytes` of a buffer.
inline void fill_device(context& device, cl_mem memory, interval bytes,
                        std::span<const std::byte> element, traffic& moved) {
  const bool one_byte = std::ranges::count(element, element[0]) == std::ssize(element);
  const std::size_t period = one_byte && !std::has_single_bit(element.size()) ? 1 : element.size();
  if (std::has_single_bit(period) && period <= 128) {
    const auto used = device.lanes.take(false);
    used->commands.fill(memory, bytes.first, bytes.size(), element.data(), period);
    return used->commands.wait();
  }
  const std::int64_t batch = std::min(bytes.size(), round_up(16 << 20, std::ssize(element)));
  std::vector<std::byte> pattern(static_cast<std::size_t>(batch));
  fill_host(pattern.data(), batch, element);
  while (!bytes.empty())
    transfer(device, direction::to_device, memory, bytes.take(batch), pattern.data(), moved);
}

}  // namespace spanwise::detail
