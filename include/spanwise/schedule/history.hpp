#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <list>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "../engine/host_pace.hpp"
#include "../engine/job.hpp"
#include "speed_model.hpp"

namespace spanwise::detail {

/// How long a team takes for one index, leaving out moves of resident data.
class timing {
 public:
  /// The median of the latest three calls, or the best of fewer. 0 is unknown.
  [[nodiscard]] double item_seconds() const {
    const auto [a, b, c] = latest_;
    if (calls_ < latest_.size()) return calls_ == 0 ? from_part_ : calls_ == 1 ? a : std::min(a, b);
    return std::clamp(c, std::min(a, b), std::max(a, b));
  }

  [[nodiscard]] std::size_t calls() const { return calls_; }

  /// A lone call finds its threads asleep and its caches cold, so a retry is several.
  void retry() {
    retried_at_ = calls_;
    quickest_ = std::numeric_limits<double>::infinity();
  }
  [[nodiscard]] std::size_t calls_since_retry() const { return calls_ - retried_at_; }

  [[nodiscard]] double quickest_since_retry() const { return quickest_; }

  /// Part of a range may be unlike the rest, so it counts only until a whole call is timed.
  void add(double seconds, bool whole_call) {
    (whole_call ? latest_[calls_++ % latest_.size()] : from_part_) = std::max(seconds, 1e-15);
    if (whole_call) quickest_ = std::min(quickest_, seconds);
  }

 private:
  std::array<double, 3> latest_{};
  std::size_t calls_ = 0;
  std::size_t retried_at_ = 0;
  double from_part_ = 0;
  double quickest_ = std::numeric_limits<double>::infinity();
};

/// What one set of engines has shown on one kernel, at one scale.
struct team_history {
  std::vector<engine_spec> engines;
  std::vector<speed_model> speeds;
  int feeders = 0;  // Cores that copy for each streaming device; 0 until chosen.
  timing time;
  double last_run = 0;  // On the scale's clock.
  bool unusable = false;
};

/// Jobs within a factor of two in size.
struct scale_history {
  std::list<team_history> teams;
  double clock = 0;  // All seconds spent at this scale.
  team_history* leader = nullptr;
  double reference = 0;  // The leader's time for one index when the teams were compared.

  double settled_until = 0;  // On the clock: the leader runs calls with these settings unopposed.
  engine_spec settled_for;

  team_history& team(std::span<const engine_spec> engines) {
    for (team_history& each : teams) {
      if (std::ranges::equal(each.engines, engines)) return each;
    }
    team_history& added = teams.emplace_back();
    added.engines.assign(engines.begin(), engines.end());
    added.speeds.resize(engines.size());
    return added;
  }
};

/// What has been learned about one kernel, under any policy.
struct kernel_history {
  host_pace on_host;
  std::atomic<double> bus_seconds_per_byte = 1e-10;

  std::mutex& mutex = fork_safe_mutexes<kernel_history, 32>::next();  // For the rest.
  std::map<int, scale_history> scales;
  std::vector<const device_state*> built_on;
  double spent_without_devices = 0;  // In calls long enough for a device to have helped.

  scale_history& scale(std::int64_t count) {
    return scales[static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count)))];
  }
  [[nodiscard]] bool is_built_on(const device_state* device) const {
    return device == nullptr || std::ranges::count(built_on, device) > 0;
  }
};

}  // namespace spanwise::detail
