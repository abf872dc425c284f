#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../core/clock.hpp"
#include "../core/team.hpp"
#include "job.hpp"

namespace spanwise::detail {

inline void run_piece(job& work, interval piece) {
  const body_scope scope;
  work.run_on_host(piece);
}

/// Shares a range between threads. Each has a portion of its own, which its cache may still hold
/// from the last call.
struct host_sharing {
  job& work;
  interval range;
  int team;
  double per_item;  // One core's expected time for one index.

  /// Returns the time for one index that it has seen.
  [[nodiscard]] double run() const {
    return seconds_for_each() > 4 * seconds_worth_a_piece ? run_and_help() : run_own_portions();
  }

 private:
  static constexpr double seconds_worth_a_piece = 10e-6;
  static constexpr std::int64_t most_pieces_a_thread = 64;

  struct alignas(64) portion {
    std::atomic<std::int64_t> next;  // These two count pieces.
    std::int64_t last = 0;
    interval indices;
  };

  [[nodiscard]] std::int64_t each() const { return range.size() / team; }
  [[nodiscard]] double seconds_for_each() const { return per_item * static_cast<double>(each()); }

  /// Its ends are multiples of `unit`, a power of two. A finer one makes subtrees short.
  [[nodiscard]] interval indices_of(int member, std::int64_t unit) const {
    const auto start = [&](std::int64_t k) {
      if (k == 0 || k == team) return k == 0 ? range.first : range.last;
      return (range.first + each() * k + std::min(k, range.size() % team) + unit / 2) & -unit;
    };
    return {start(member), start(member + 1)};
  }

  /// In a short call, looking for more work would cost more cache misses than it saves.
  [[nodiscard]] double run_own_portions() const {
    const std::int64_t unit = floor_power_of_two(divide_up(each(), 16));
    double first = 0;
    std::atomic<double> delays = 0;  // Of portions that are unlike the first.
    run_team(team, attendance::covered, [*this, unit, &first, &delays](int member) {
      const interval own = indices_of(member, unit);
      const double start = now();
      run_piece(work, own);
      const double seconds = now() - start;
      if (member == 0) first = seconds / static_cast<double>(own.size());
      if (seconds > 2 * seconds_for_each() + seconds_worth_a_piece) delays += seconds;
    });
    return std::max({first, delays / static_cast<double>(range.size()), 1e-15});
  }

  /// A thread that has ended its own portion helps with the others.
  [[nodiscard]] double run_and_help() const {
    const double worthwhile =
        std::min(seconds_worth_a_piece / per_item, static_cast<double>(each()));
    const std::int64_t piece = floor_power_of_two(
        std::max(static_cast<std::int64_t>(worthwhile), each() / most_pieces_a_thread));
    std::vector<portion> portions(static_cast<std::size_t>(team));
    for (int member = 0; portion & own : portions) {
      own.indices = indices_of(member++, divide_up(piece, 8));
      own.next.store(own.indices.first / piece, std::memory_order_relaxed);
      own.last = divide_up(own.indices.last, piece);
    }

    std::atomic<double> busy = 0;
    run_team(team, attendance::optional, [&](int member) {
      double seconds = 0;
      try {
        for (int k = 0; k < team; ++k)
          seconds += drain(portions[static_cast<std::size_t>((member + k) % team)], piece);
      } catch (...) {
        for (portion& abandoned : portions) abandoned.next = abandoned.last;
        throw;
      }
      busy += seconds;
    });
    return std::max(busy / static_cast<double>(range.size()), 1e-15);
  }

  /// Returns the time that it worked.
  double drain(portion& from, std::int64_t piece) const {
    if (from.next >= from.last) return 0;
    const double start = now();
    for (std::int64_t taken = from.next++; taken < from.last; taken = from.next++)
      run_piece(work, interval{taken * piece, (taken + 1) * piece} & from.indices);
    return now() - start;
  }
};

}  // namespace spanwise::detail
