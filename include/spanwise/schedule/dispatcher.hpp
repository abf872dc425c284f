#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "any_balancer.hpp"
#include "speed_model.hpp"
#include "territory.hpp"

namespace spanwise::detail {

/// What a dispatcher is told about one engine.
struct engine_profile {
  speed_model* speed;
  interval_set resident;  // The indices whose data is in its memory.
  double transfer = 0;    // Seconds for each other index.
  bool is_able = true;
};

/// Turns a balancer's answers into chunks that cover each index exactly once. It has no threads
/// and no clock of its own, so a simulation can drive it. One thread calls it at a time.
class dispatcher {
 public:
  dispatcher(interval range, std::int64_t grain, running_balancer& sizer,
             std::span<const engine_profile> engines)
      : range_(range),
        grain_(grain),
        grains_left_(divide_up(range.last, grain) - range.first / grain),
        remaining_(range.size()),
        balancer_(sizer),
        states_(engines.size()),
        progress_(engines.size()),
        territory_({range.first / grain, divide_up(range.last, grain)},
                   resident_grains(engines, grain)) {
    for (std::size_t e = 0; e < engines.size(); ++e) {
      progress_[e].speed = engines[e].speed;
      states_[e].transfer = engines[e].transfer;
      states_[e].active = engines[e].is_able;
    }
  }

  /// Each engine's first chunk. An engine with none takes no part.
  std::vector<interval_set> start(double time) {
    std::vector<std::int64_t> grains(states_.size());
    for (std::size_t e = 0; e < grains.size(); ++e) {
      grains[e] = ask(e, time);
      remaining_ = std::max<std::int64_t>(0, remaining_ - grains[e] * grain_);
    }
    territory_.settle(grains);
    std::vector<interval_set> chunks(grains.size());
    for (const bool anywhere : {false, true}) {
      for (std::size_t e = 0; e < grains.size(); ++e)
        territory_.claim(e, grains[e], anywhere, chunks[e]);
    }
    remaining_ = range_.size();
    for (interval_set& chunk : chunks) chunk = hand_out(chunk);
    return chunks;
  }

  /// Empty when the engine is done.
  interval_set next(std::size_t engine, double time) {
    std::int64_t grains = ask(engine, time);
    interval_set chunk;
    territory_.claim(engine, grains, true, chunk);
    return hand_out(chunk);
  }

  /// `migration` is the part of the chunk's time that went into moving resident data.
  void finished(chunk_result result, double migration) {
    progress& own = progress_[result.engine];
    result.warm_up = !std::exchange(own.speed->warm, true);
    if (!result.warm_up) own.speed->observe(result.items, result.seconds - migration);
    double others = 0;
    int measured = 0;
    for (const progress& other : progress_) {
      if (&other == &own || other.latest_seconds == 0) continue;
      others += other.latest_seconds;
      ++measured;
    }
    if (measured > 0) result.waited = std::max(0.0, result.seconds - others / measured);
    if (!result.warm_up) own.latest_seconds = result.seconds;
    own.items = 0;
    balancer_.finished(result);
  }

 private:
  struct progress {
    speed_model* speed = nullptr;
    std::int64_t items = 0;  // In the chunk that it is running.
    double since = 0;
    double latest_seconds = 0;
  };

  static std::vector<interval_set> resident_grains(std::span<const engine_profile> engines,
                                                   std::int64_t grain) {
    std::vector<interval_set> grains(engines.size());
    for (std::size_t e = 0; e < engines.size(); ++e) {
      for (const interval part : engines[e].resident)
        grains[e].add({(part.first + grain / 2) / grain, (part.last + grain / 2) / grain});
    }
    return grains;
  }

  void refresh(std::size_t engine, double time) {
    const progress& own = progress_[engine];
    engine_state& state = states_[engine];
    state.rate = own.speed->rate();
    state.latency = own.speed->latency();
    state.resident = std::min(remaining_, territory_.resident(engine) * grain_);
    state.busy_for = 0;
    if (own.items == 0 || state.rate == 0) return;
    const double expected = state.latency + static_cast<double>(own.items) / state.rate;
    const double elapsed = time - own.since;
    state.busy_for = std::max(expected - elapsed, (elapsed - expected) / 2);
    if (elapsed > expected)
      state.rate *= expected / elapsed;  // It is overdue, so it has slowed down.
  }

  /// The grains of the engine's next chunk.
  std::int64_t ask(std::size_t engine, double time) {
    std::int64_t grains = 0;
    if (grains_left_ > 0 && states_[engine].active) {
      for (std::size_t e = 0; e < states_.size(); ++e) refresh(e, time);
      const std::int64_t answer =
          balancer_.next({engine, remaining_, range_.size(), grain_, states_});
      const bool is_last = std::ranges::count(states_, true, &engine_state::active) == 1;
      const bool takes_all = answer == remaining_ || (answer == 0 && is_last);
      grains = takes_all ? grains_left_ : std::min(grains_left_, divide_up(answer, grain_));
    }
    grains_left_ -= grains;
    states_[engine].active = grains > 0;
    progress_[engine].items = grains * grain_;
    progress_[engine].since = time;
    return grains;
  }

  interval_set hand_out(const interval_set& grains) {
    interval_set indices;
    for (const interval part : grains)
      indices.add(interval{part.first * grain_, part.last * grain_} & range_);
    remaining_ -= indices.count();
    return indices;
  }

  interval range_;
  std::int64_t grain_;
  std::int64_t grains_left_;
  std::int64_t remaining_;
  running_balancer& balancer_;
  std::vector<engine_state> states_;
  std::vector<progress> progress_;
  territory territory_;
};

}  // namespace spanwise::detail
