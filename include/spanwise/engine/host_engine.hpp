#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../core/thread_pool.hpp"
#include "engine.hpp"

namespace spanwise::detail {

/// The threads of a host engine, of which the policy or the scheduler may have set the number.
inline int host_threads(int requested, int cores) {
  if (inside_body) return 1;  // The outer call has the cores already.
  if (requested > 0) return requested;
  return cores > 0 ? cores : core_count();
}

/// Runs a job natively, on as many threads as the job is worth.
class host_engine final : public engine {
 public:
  /// `item_seconds` carries one core's time for one index from call to call; 0 is unknown.
  host_engine(job& work, const engine_spec& spec, std::atomic<double>& item_seconds)
      : job_(work), requested_(spec.threads), item_seconds_(item_seconds) {}

  void prepare() override {
    for (argument& each : job_.arguments) {
      if (each.kind != argument_kind::accumulate) continue;
      const bool shared = affordable_copies(each.data.size, job_.space.count()) < thread_count();
      copies_.emplace_back(&each,
                           std::make_unique<host_copies>(*each.rule, each.data.size, shared));
      // Two host engines in one split use the first one's copies.
      if (each.copies == nullptr) each.copies = copies_.back().second.get();
    }
  }

  ~host_engine() override {
    for (const auto& [target, copies] : copies_) target->copies = nullptr;
  }

  void run(interval chunk) override {
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      const argument& each = job_.arguments[k];
      if (each.data.resident == nullptr || each.kind == argument_kind::accumulate ||
          !each.use.any())
        continue;
      fetch(each, nullptr, footprint(job_.arguments, k, job_.space, chunk, moved), moved);
    }
    try {
      compute(chunk);
    } catch (...) {
      is_spoiled_ = true;
      settle(chunk, false);
      throw;
    }
    settle(chunk, true);
  }

  void finish() override {
    is_spoiled_ = true;  // Nobody else can fold its copies.
    for (const auto& [target, copies] : copies_) {
      fetch(*target, nullptr, target->all(), moved);
      copies->fold_into(target->data.host());
      mark_written(*target, nullptr, target->all());
    }
  }

  /// It fails only in fetching its inputs, unless the error is from a call inside the body.
  bool salvage(interval_set& /*completed*/) override { return !is_spoiled_; }

 private:
  static constexpr double seconds_worth_a_thread = 2.5e-6;
  static constexpr double seconds_to_make_threads = 1e-3;
  static constexpr double seconds_worth_a_piece = 10e-6;
  static constexpr std::int64_t most_pieces_a_thread = 64;

  struct alignas(64) portion {
    std::atomic<std::int64_t> next;  // These two count pieces.
    std::int64_t last = 0;
    interval indices;
  };

  [[nodiscard]] int thread_count() const { return host_threads(requested_, cores); }

  void settle(interval chunk, bool succeeded) {
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      const argument& each = job_.arguments[k];
      if (each.data.resident == nullptr || each.kind == argument_kind::accumulate ||
          !each.use.writes)
        continue;
      // What was to be overwritten was never fetched, so after a failure it may hold anything.
      if (succeeded || each.use.needs_values) {
        mark_written(each, nullptr, footprint(job_.arguments, k, job_.space, chunk, moved));
      } else {
        distrust(each, nullptr, footprint(job_.arguments, k, job_.space, chunk, moved));
      }
    }
  }

  /// Making threads takes long, so a process first does about that much work without.
  static bool repays_threads(double expected) {
    static std::atomic<double> seen_alone = 0;
    return seen_alone > seconds_to_make_threads ||
           (seen_alone += expected) > seconds_to_make_threads;
  }

  /// Starts alone, and calls for help once the rest looks long enough to repay it.
  void compute(interval rest) {
    const int threads = thread_count();
    double per_item = item_seconds_.load(std::memory_order_relaxed);
    if (threads == 1) return run_piece(rest);
    // A few indices of unknown cost may each be long.
    if (per_item == 0 && rest.size() <= 2 * std::int64_t{threads}) per_item = 1;

    std::int64_t probe = per_item == 0
                             ? std::min<std::int64_t>(16, rest.size() / (8 * std::int64_t{threads}))
                             : rest.size() / 8;
    for (double start = now(); !rest.empty(); probe *= 8) {
      const double expected = per_item * static_cast<double>(rest.size());
      if (expected > 2 * seconds_worth_a_thread && rest.size() > 1 && repays_threads(expected)) {
        const double useful =
            std::min({expected / seconds_worth_a_thread, static_cast<double>(rest.size()),
                      static_cast<double>(threads)});
        per_item = share(rest, static_cast<int>(useful), per_item);
        break;
      }
      const interval piece =
          rest.take(probe < 128 ? std::max<std::int64_t>(probe, 1) : round_up(probe, 128));
      run_piece(piece);
      const double end = now();
      per_item =
          std::max(end - std::exchange(start, end), 1e-9) / static_cast<double>(piece.size());
    }
    item_seconds_.store(per_item, std::memory_order_relaxed);
  }

  /// Each thread starts on a portion of its own, which its cache may still hold from the last call,
  /// and then helps with the others. Returns one core's time for one index.
  double share(interval range, int threads, double per_item) {
    const std::int64_t each = range.size() / threads;
    const double worthwhile =
        std::min(seconds_worth_a_piece / per_item, 2 * static_cast<double>(each));
    const std::int64_t piece = floor_power_of_two(
        std::max(static_cast<std::int64_t>(worthwhile), each / most_pieces_a_thread));
    const bool is_long = per_item * static_cast<double>(each) > 4 * seconds_worth_a_piece;
    std::vector<portion> portions(static_cast<std::size_t>(threads));
    interval rest = range;
    for (std::int64_t left = threads; portion & own : portions) {
      // Whole pieces would make portions uneven, and any finer cut makes subtrees short.
      const std::int64_t end = round_up(rest.first + rest.size() / left--, divide_up(piece, 8));
      own.indices = rest.take(end - rest.first);
      own.next.store(own.indices.first / piece, std::memory_order_relaxed);
      own.last = own.indices.empty() ? 0 : divide_up(own.indices.last, piece);
    }

    run_team(threads, attendance::optional, [&](int member) {
      const double start = member == 0 ? now() : 0;
      std::int64_t done = 0;
      try {
        // Looking at a portion costs a cache miss, and only the caller must see all of them done.
        for (int k = 0; k < (member == 0 || is_long ? threads : std::min(threads, 3)); ++k) {
          portion& from = portions[static_cast<std::size_t>((member + k) % threads)];
          while (from.next < from.last) {
            const std::int64_t taken = from.next++;
            if (taken >= from.last) break;
            const interval part = interval{taken * piece, (taken + 1) * piece} & from.indices;
            run_piece(part);
            done += part.size();
          }
          // The search for more work must not pass for work, or it would call for yet more threads.
          if (member == 0 && k == 0 && done > 0)
            per_item = (now() - start) / static_cast<double>(done);
        }
      } catch (...) {
        for (portion& abandoned : portions) abandoned.next = abandoned.last;
        throw;
      }
    });
    return per_item;
  }

  void run_piece(interval piece) {
    const body_scope scope;
    job_.run_on_host(piece);
  }

  job& job_;
  int requested_;
  bool is_spoiled_ = false;
  std::atomic<double>& item_seconds_;
  std::vector<std::pair<argument*, std::unique_ptr<host_copies>>> copies_;
};

}  // namespace spanwise::detail
