#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "../engine/engine.hpp"

namespace spanwise::detail {

struct engine_totals {
  std::int64_t items = 0;
  std::int64_t chunks = 0;
  double seconds = 0;
};

/// Tells the user about one call: its progress and its report. It also listens for a stop.
class observer {
 public:
  observer(const options& settings, const job& work)
      : settings_(settings), job_(work), total_(work.space.count()) {}
  observer(const observer&) = delete;
  observer& operator=(const observer&) = delete;

  ~observer() {
    if (settings_.report == nullptr) return;
    report_.builds += job_.builds;
    report_.notes.insert(report_.notes.begin(), job_.notes.begin(), job_.notes.end());
    if (!report_.engines.empty()) {
      report_.engines[0].bytes_to_device += job_.moved_before.to_device;
      report_.engines[0].bytes_from_device += job_.moved_before.from_device;
    }
    publish_report(*settings_.report, std::move(report_));
  }

  /// Whether chunks run in slices, so that progress is frequent and a stop is quick.
  [[nodiscard]] bool slices() const { return settings_.watched(); }

  /// Takes the next slice from `rest`. `size` is the engine's own, and starts at 0.
  interval begin_slice(const engine_spec& engine, interval& rest, std::int64_t& size) const {
    if (!slices()) return rest.take(rest.size());
    if (settings_.stop.stop_requested()) throw stopped();
    if (size == 0) size = std::max(job_.grain(), job_.unit * floor_power_of_two(core_count()));
    size = std::max(size, least_slice(engine));
    return rest.take(size);
  }

  void end_slice(interval slice, std::int64_t& size, double start) {
    if (!slices()) return;
    const double seconds = now() - start;
    if (seconds < slice_seconds / 2 && size < total_ / 16) size *= 2;
    if (seconds > slice_seconds * 4 && size > job_.grain()) size /= 2;
    advance(slice.size());
  }

  /// `items` is negative for work that must be done again. The user hears only of new ground.
  void advance(std::int64_t items) {
    if (!settings_.progress) return;
    const std::lock_guard lock(mutex_);
    done_ += items;
    if (done_ <= announced_) return;
    announced_ = done_;
    settings_.progress(done_, total_);
  }

  /// Adds engine e of a team to the report. `runner` is null if it took no part.
  void report(std::span<const engine_spec> team, std::size_t e, const engine* runner,
              const engine_totals& totals) {
    if (settings_.report == nullptr) return;
    // One device may stand in a team twice, and in several phases of a call.
    const std::pair key(
        team[e], std::count(team.begin(), team.begin() + static_cast<std::ptrdiff_t>(e), team[e]));
    const auto position = static_cast<std::size_t>(std::ranges::find(keys_, key) - keys_.begin());
    if (position == keys_.size()) {
      keys_.push_back(key);
      report_.engines.push_back({.name = team[e].name()});
    }
    if (runner == nullptr) return;
    engine_report& entry = report_.engines[position];
    entry.items += totals.items;
    entry.chunks += totals.chunks;
    entry.seconds += totals.seconds;
    entry.bytes_to_device += runner->moved.to_device;
    entry.bytes_from_device += runner->moved.from_device;
    entry.cores = runner->cores;
    runner->describe(report_);
  }

  void note(std::string remark) {
    if (settings_.report != nullptr) report_.notes.push_back(std::move(remark));
  }

 private:
  static constexpr double slice_seconds = 0.03;

  /// A GPU takes as long over a few indices as over enough to fill it.
  [[nodiscard]] std::int64_t least_slice(const engine_spec& engine) const {
    if (engine.uses_host_cores()) return 0;
    const std::int64_t units = engine.device->properties.compute_units;
    const std::int64_t filling = std::clamp(total_ / 8, 128 * units, 1024 * units);
    return job_.grain() * floor_power_of_two(filling / job_.grain());
  }

  const options& settings_;
  const job& job_;
  std::int64_t total_;
  std::mutex mutex_;
  std::int64_t done_ = 0;
  std::int64_t announced_ = 0;
  spanwise::report report_;
  std::vector<std::pair<engine_spec, std::ptrdiff_t>> keys_;
};

}  // namespace spanwise::detail
