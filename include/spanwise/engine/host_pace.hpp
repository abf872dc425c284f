#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace spanwise::detail {

/// How long a kernel takes on the host, and so how many threads its next call is worth. A change of
/// team moves the data between caches, which slows that call and would ask for another change. So
/// one slow call does not count, and a team that is nearly right stays.
class host_pace {
 public:
  /// One core's time for one index; 0 is unknown.
  [[nodiscard]] double item_seconds() const { return trusted_.load(relaxed); }

  /// Notes a call that `team` threads ran.
  void add(double item_seconds, std::int64_t items, int team) {
    const double seconds = item_seconds * static_cast<double>(items);
    const double before = latest_.load(relaxed);
    const bool is_sure = before == 0 || seconds > long_seconds;
    trusted_.store(is_sure ? item_seconds : std::min(item_seconds, before), relaxed);
    latest_.store(item_seconds, relaxed);
    team_.store(team, relaxed);
    if (team == 1) rest_.store(std::max(0.0, rest_.load(relaxed) - seconds), relaxed);
  }

  /// Notes how much longer a team took than one thread would have. It loses if its threads sleep
  /// between calls, or if the data is always in the caller's cache; then it rests for a while.
  void add_loss(double seconds) {
    const double lost = std::max(0.0, lost_.load(relaxed) + std::min(seconds, most_lost / 4));
    if (lost > most_lost) rest_.store(long_rest, relaxed);
    lost_.store(lost > most_lost ? 0 : lost, relaxed);
  }

  /// For work that would take one core `seconds`.
  [[nodiscard]] int team_for(double seconds, int most) const {
    const int last = team_.load(relaxed);
    if (seconds * (last > 1 ? leeway : 1) < seconds_worth_a_team) return 1;
    if (seconds < most_lost / 4 && rest_.load(relaxed) > 0) return 1;
    const double useful = std::max(2.0, seconds / seconds_worth_a_thread);
    if (useful >= most) return most;
    return last > 1 && last <= most && last < useful * leeway && useful < last * leeway
               ? last
               : static_cast<int>(useful);
  }

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;
  static constexpr double seconds_worth_a_team = 4e-6;
  static constexpr double seconds_worth_a_thread = 1.5e-6;
  static constexpr double leeway = 1.5;
  static constexpr double long_seconds = 1e-3;
  static constexpr double most_lost = 200e-6;  // More than it takes to wake a team once.
  static constexpr double long_rest = 20 * most_lost;

  std::atomic<double> trusted_ = 0;
  std::atomic<double> latest_ = 0;
  std::atomic<double> lost_ = 0;
  std::atomic<double> rest_ = 0;  // Seconds of work that short calls are still to do alone.
  std::atomic<int> team_ = 1;
};

}  // namespace spanwise::detail
