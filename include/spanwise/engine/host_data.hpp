#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <numeric>
#include <span>
#include <vector>

#include "../core/cache.hpp"
#include "../opencl/delivery.hpp"
#include "engine.hpp"
#include "ledger.hpp"

namespace spanwise::detail {

/// Runs chunks whose arguments are partly in host memory, in pieces that fit the device.
class host_data_runner {
 public:
  /// `from_host` lists those arguments; the others are bound already.
  host_data_runner(job& work, const engine_spec& spec, launcher& kernel,
                   std::span<const std::size_t> from_host, std::span<const binding> bindings,
                   ledger& pieces, failover spare, traffic& moved)
      : job_(work),
        spec_(spec),
        device_(spec.device->open()),
        kernel_(kernel),
        from_host_(from_host),
        bindings_(bindings),
        ledger_(pieces),
        failover_(spare),
        moved_(moved) {}

  /// A CPU device works where the data is.
  void run_in_place(interval chunk, int cores) {
    while (!chunk.empty()) {
      const interval piece = chunk.take(fitting(
          chunk, [&](const layout& parts) { return parts.largest <= device_.device.max_buffer; }));
      std::vector<binding> bound(bindings_.begin(), bindings_.end());
      const layout parts = lay_out(piece);
      const std::vector<owned<cl_mem>> wrappers = wrap(parts, bound);
      const auto used = device_.lanes.take(false, spec_.queue);
      ledger_.start(kernel_, *used, piece, bound, cores);
      for (const region& part : parts.regions) {
        if (part.of->use.writes) {
          const binding& wrapper = bound[part.k];
          used->commands.write_back(
              wrapper.memory,
              wrapper.offset + part.of->bytes(part.touched.first - wrapper.held.first),
              part.bytes());
        }
      }
      used->commands.wait();
      ledger_.collect(kernel_, *used, piece);
    }
  }

  /// Other devices get copies. A piece reaches the user's memory only once it has succeeded.
  void run_staged(interval chunk, int feeders) {
    const std::int64_t capacity = device_.lanes.staging_bytes();
    const std::int64_t needed = lay_out(chunk).total;
    if (needed > capacity && !suits_pipeline(chunk, capacity)) return run_in_bulk(chunk);

    outgrows_cache_ = needed > cache_bytes;
    // Threads queue for the driver, so a few bytes do not repay many.
    feeders = static_cast<int>(std::min<std::int64_t>(feeders, divide_up(needed, 2 << 20)));
    // Short chunks are cut finer, so that copies and transfers still overlap.
    const std::int64_t aim = std::clamp<std::int64_t>(needed / (2 * std::int64_t{feeders}),
                                                      std::min(capacity, smallest_piece), capacity);
    std::vector<interval> oversized;
    const auto cut = [&](interval rest) {
      std::int64_t size = fitting(rest, [&](const layout& parts) { return parts.total <= aim; });
      if (size < fewest_indices)
        size = fitting(rest, [&](const layout& parts) { return parts.total <= capacity; });
      return rest.front(size);
    };
    const auto start = [&](lane& used, interval piece) {
      if (const layout parts = lay_out(piece); parts.total <= capacity)
        return stage_in(used, piece, parts);
      const std::lock_guard lock(mutex_);
      oversized.push_back(piece);
    };
    const auto complete = [&](lane& used, interval piece) {
      if (const layout parts = lay_out(piece); parts.total <= capacity)
        stage_out(used, piece, parts);
    };
    const double busy = run_pipeline(device_, spec_.queue, feeders, chunk, {cut, start, complete});
    moved_.feeding_seconds += busy;
    for (const interval piece : oversized) run_in_bulk(piece);
  }

 private:
  static constexpr std::int64_t smallest_piece = 512 << 10;
  static constexpr std::int64_t fewest_indices = 1024;  // That keep a GPU usefully busy.
  static constexpr std::int64_t alignment = 256;

  struct region {
    std::size_t k;
    const argument* of;
    interval touched;
    std::int64_t offset;  // In a staging buffer.

    [[nodiscard]] std::int64_t bytes() const { return of->bytes(touched.size()); }
  };

  /// Inputs come first and outputs last, so that one upload and one download move them all.
  struct layout {
    std::vector<region> regions;
    interval upload;
    interval download;
    std::int64_t total = 0;
    std::int64_t largest = 0;
  };

  [[nodiscard]] layout lay_out(interval piece) const {
    layout parts;
    traffic unreported;  // Offsets were fetched with the chunk.
    parts.regions.reserve(from_host_.size());
    for (const usage group : {usage{true, false}, usage{true, true}, usage{false, true}}) {
      for (const std::size_t k : from_host_) {
        const argument& of = job_.arguments[k];
        if (of.use.needs_values != group.needs_values || of.use.writes != group.writes) continue;
        const interval touched = footprint(job_.arguments, k, job_.space, piece, unreported);
        // A halo must not push the piece's own elements off their vector boundary.
        const std::int64_t lead =
            of.kind == argument_kind::window ? of.bytes(piece.first - touched.first) : 0;
        const region& added = parts.regions.emplace_back(
            region{k, &of, touched, round_up(parts.total + lead, alignment) - lead});
        parts.total = added.offset + added.bytes();
        parts.largest = std::max(parts.largest, added.bytes());
        if (group.needs_values) parts.upload.last = parts.total;
        if (group.writes)
          parts.download = {parts.download.last == 0 ? added.offset : parts.download.first,
                            parts.total};
      }
    }
    return parts;
  }

  /// The most indices from the front of `rest` that pass the test, and at least one. Pieces end on
  /// multiples of a power of two, which suits reductions and vector accesses.
  template <class Test>
  [[nodiscard]] std::int64_t fitting(interval rest, Test fits) const {
    rest = rest.front(kernel_.longest(rest));
    if (fits(lay_out(rest))) return rest.size();
    std::int64_t low = 0;
    for (std::int64_t high = std::bit_width(static_cast<std::uint64_t>(rest.size()));
         high - low > 1;) {
      const std::int64_t middle = (low + high) / 2;
      (fits(lay_out(rest.front(std::int64_t{1} << middle))) ? low : high) = middle;
    }
    const std::int64_t size = std::int64_t{1} << low;
    const std::int64_t to_boundary = size - rest.first % size;
    return kernel_.longest(rest.front(to_boundary));
  }

  /// Not if a staging buffer holds only a few indices, or mostly their halo.
  [[nodiscard]] bool suits_pipeline(interval chunk, std::int64_t capacity) const {
    const std::int64_t average = lay_out(chunk).total / chunk.size();
    std::int64_t halos = 0;
    for (const std::size_t k : from_host_) {
      const argument& of = job_.arguments[k];
      if (of.kind == argument_kind::window) halos += 2 * of.bytes(halo_of(of, job_.space));
    }
    return average * fewest_indices <= capacity && halos <= std::min(capacity, smallest_piece) / 4;
  }

  /// Overlapping wrappers are undefined, so arguments that overlap share one.
  std::vector<owned<cl_mem>> wrap(const layout& parts, std::vector<binding>& bound) const {
    std::vector<interval> addresses;
    for (const region& part : parts.regions) {
      const interval held =
          job_.whole_buffer_alignment == 0 && (part.touched & part.of->all()) == part.touched
              ? part.touched
              : part.of->all();
      const std::int64_t first =
          reinterpret_cast<std::intptr_t>(part.of->data.host() + part.of->bytes(held.first));
      addresses.push_back({first, first + part.of->bytes(held.size())});
      bound[part.k] = {.held = held};
    }
    std::vector<std::size_t> order(addresses.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t j) { return addresses[j].empty(); });
    std::ranges::sort(order, {}, [&](std::size_t j) { return addresses[j].first; });

    std::vector<owned<cl_mem>> wrappers;
    for (auto next = order.begin(); next != order.end();) {
      interval joined = addresses[*next];
      auto end = next;
      for (; end != order.end() && addresses[*end].first < joined.last; ++end)
        joined.last = std::max(joined.last, addresses[*end].last);
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      wrappers.push_back(device_.wrap(reinterpret_cast<std::byte*>(joined.first), joined.size()));
      for (; next != end; ++next) {
        bound[parts.regions[*next].k].memory = wrappers.back().get();
        bound[parts.regions[*next].k].offset = addresses[*next].first - joined.first;
      }
    }
    return wrappers;
  }

  /// Calls `action(host, position, bytes)` for each stretch of a region.
  template <class Action>
  static void for_each_stretch(const region& part, Action action) {
    const argument& of = *part.of;
    for_each_part(of, part.touched, [&](interval elements, std::int64_t position) {
      action(of.data.host() + of.bytes(elements.first), of.bytes(position),
             of.bytes(elements.size()));
    });
  }

  void stage_in(lane& used, interval piece, const layout& parts) {
    const mirror& staging = *used.staging;
    // Working in the pinned memory itself takes one command instead of three.
    const bool direct = staging.direct() != nullptr && kernel_.reads_each_byte_once();
    std::vector<binding> bound(bindings_.begin(), bindings_.end());
    for (const region& part : parts.regions) {
      bound[part.k] = {direct ? staging.direct() : staging.on_device(), part.offset, part.touched};
      if (!part.of->use.needs_values) continue;
      for_each_stretch(part, [&](const std::byte* host, std::int64_t position, std::int64_t bytes) {
        copy_bytes(staging.on_host() + part.offset + position, host, bytes, outgrows_cache_);
      });
    }
    if (!direct)
      used.commands.write(staging.on_device(), 0, staging.on_host(), parts.upload.size());
    ledger_.start(kernel_, used, piece, bound, 0);
    if (!direct)
      used.commands.read(staging.on_host() + parts.download.first, staging.on_device(),
                         parts.download.first, parts.download.size());
  }

  void stage_out(lane& used, interval piece, const layout& parts) {
    ledger_.collect(kernel_, used, piece);
    traffic staged;
    for (const region& part : parts.regions) {
      if (part.of->use.needs_values) staged.to_device += part.bytes();
      if (!part.of->use.writes) continue;
      staged.from_device += part.bytes();
      for_each_stretch(part, [&](std::byte* host, std::int64_t position, std::int64_t bytes) {
        copy_bytes(host, used.staging->on_host() + part.offset + position, bytes, outgrows_cache_);
      });
    }
    const std::lock_guard lock(mutex_);
    moved_ += staged;
  }

  /// Pieces as large as the device has room for, one after the other.
  void run_in_bulk(interval chunk) {
    while (!chunk.empty()) {
      const std::int64_t room = device_.buffers.available() / 2;
      const interval piece = chunk.take(fitting(chunk, [&](const layout& parts) {
        return parts.total <= room && parts.largest <= device_.device.max_buffer;
      }));
      const layout parts = lay_out(piece);
      std::vector<binding> bound(bindings_.begin(), bindings_.end());
      std::vector<buffer> buffers;
      for (const region& part : parts.regions) {
        cl_mem memory = buffers.emplace_back(device_.buffers.allocate(part.bytes())).get();
        bound[part.k] = {memory, 0, part.touched};
        if (!part.of->use.needs_values) continue;
        for_each_stretch(part, [&](std::byte* host, std::int64_t position, std::int64_t bytes) {
          transfer(device_, direction::to_device, memory, {position, position + bytes}, host,
                   moved_);
        });
      }
      const auto used = device_.lanes.take(false, spec_.queue);
      ledger_.start(kernel_, *used, piece, bound, 0);
      used->commands.wait();
      delivery results(device_, moved_);
      for (const region& part : parts.regions) {
        if (!part.of->use.writes) continue;
        for_each_stretch(part, [&](std::byte* host, std::int64_t position, std::int64_t bytes) {
          results.download(bound[part.k].memory, {position, position + bytes}, host,
                           failover_ == failover::allowed && is_updated(job_.arguments, part.k));
        });
      }
      ledger_.collect(kernel_, *used, piece);
      results.commit();
    }
  }

  job& job_;
  const engine_spec& spec_;
  context& device_;
  launcher& kernel_;
  std::span<const std::size_t> from_host_;
  std::span<const binding> bindings_;
  ledger& ledger_;
  failover failover_;
  traffic& moved_;
  std::mutex mutex_;
  bool outgrows_cache_ = false;
};

}  // namespace spanwise::detail
