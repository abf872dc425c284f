#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>

#include "../core/clock.hpp"
#include "../core/interval.hpp"
#include "../core/team.hpp"

namespace spanwise::detail {

/// Hands out the blocks of a range in order, and lets each have its turn after the one before. A
/// thread reads its block into its cache before the turn and writes after it, so memory is passed
/// over once.
class host_chain {
 public:
  /// Calls `worker(chain)` on as many threads as the range is worth. `item_seconds` carries one
  /// core's time for one index from call to call.
  static void run(interval range, int threads, std::int64_t largest_block,
                  std::atomic<double>& item_seconds, function_ref<void(host_chain&)> worker) {
    const double per_item = item_seconds.load(std::memory_order_relaxed);
    const double useful = per_item * static_cast<double>(range.size()) / seconds_worth_a_thread;
    const int team = static_cast<int>(std::clamp(useful, 1.0, static_cast<double>(threads)));
    // A block must outlast all threads' turns, or waiting would pass for work and shrink it more.
    const auto worthwhile =
        static_cast<std::int64_t>(std::max(team, 2) * seconds_for_a_turn / per_item);
    host_chain chain(range, team,
                     std::clamp<std::int64_t>(std::min(worthwhile, divide_up(range.size(), team)),
                                              1, largest_block));
    const double start = now();
    run_bodies(team, [&](int) {
      try {
        worker(chain);
      } catch (...) {
        chain.is_broken_ = true;
        throw;
      }
    });
    if (range.size() > 1)
      item_seconds.store(
          std::max((now() - start) * team / static_cast<double>(range.size()), 1e-11),
          std::memory_order_relaxed);
  }

  [[nodiscard]] std::int64_t block_size() const { return block_; }

  /// Empty once there are no more.
  interval draw() {
    const std::int64_t first = drawn_.fetch_add(block_, std::memory_order_relaxed);
    return {first, std::min(first + block_, last_)};
  }

  /// The same part of the block that this thread will probably draw next.
  [[nodiscard]] interval likely_next(interval part) const {
    return {part.first + lap_, std::min(part.last + lap_, last_)};
  }

  /// Half as much, so that two passes over a block fetch the next at an even pace.
  [[nodiscard]] interval likely_next(interval block, interval part, int pass) const {
    const std::int64_t end = pass == 0 ? block.first : block.last;
    return likely_next({(end + part.first) / 2, (end + part.last) / 2});
  }

  /// Then each block's turn has come when it is drawn.
  [[nodiscard]] bool is_alone() const { return team_ == 1; }

  /// Returns false if the turn will never come.
  [[nodiscard]] bool await_turn(interval block) const {
    for (int tries = 0; turn_.load(std::memory_order_acquire) != block.first; ++tries) {
      if (is_broken_) return false;
      if (tries > 4096) std::this_thread::yield();
    }
    return true;
  }

  void end_turn(interval block) { turn_.store(block.last, std::memory_order_release); }

 private:
  static constexpr double seconds_worth_a_thread = 6e-6;
  static constexpr double seconds_for_a_turn = 7.5e-6;

  host_chain(interval range, int team, std::int64_t block)
      : team_(team),
        last_(range.last),
        block_(block),
        lap_(team * block),
        drawn_(range.first),
        turn_(range.first) {}

  int team_;
  std::int64_t last_;
  std::int64_t block_;
  std::int64_t lap_;  // To a thread's next block.
  std::atomic<bool> is_broken_ = false;
  alignas(64) std::atomic<std::int64_t> drawn_;
  alignas(64) std::atomic<std::int64_t> turn_;
};

}  // namespace spanwise::detail
