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
#include "host_pace.hpp"
#include "host_sharing.hpp"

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
  host_engine(job& work, const engine_spec& spec, host_pace& pace)
      : job_(work), requested_(spec.threads), pace_(pace) {}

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
  static constexpr double seconds_to_make_threads = 1e-3;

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
    const std::int64_t items = rest.size();
    double per_item = pace_.item_seconds();
    if (threads == 1) return run_piece(job_, rest);
    // A few indices of unknown cost may each be long.
    if (per_item == 0 && items <= 2 * std::int64_t{threads}) per_item = 1;

    std::int64_t probe =
        per_item == 0 ? std::min<std::int64_t>(16, items / (8 * std::int64_t{threads})) : items / 8;
    for (double start = now(); !rest.empty(); probe *= 8) {
      const double expected = per_item * static_cast<double>(rest.size());
      const int team =
          pace_.team_for(expected, static_cast<int>(std::min<std::int64_t>(threads, rest.size())));
      if (team > 1 && repays_threads(expected)) {
        per_item = host_sharing{job_, rest, team, per_item}.run();
        pace_.add_loss(now() - start - per_item * static_cast<double>(rest.size()));
        return pace_.add(per_item, items, team);
      }
      const interval piece =
          rest.take(probe < 128 ? std::max<std::int64_t>(probe, 1) : round_up(probe, 128));
      run_piece(job_, piece);
      const double end = now();
      per_item =
          std::max(end - std::exchange(start, end), 1e-9) / static_cast<double>(piece.size());
    }
    pace_.add(per_item, items, 1);
  }

  job& job_;
  int requested_;
  bool is_spoiled_ = false;
  host_pace& pace_;
  std::vector<std::pair<argument*, std::unique_ptr<host_copies>>> copies_;
};

}  // namespace spanwise::detail
