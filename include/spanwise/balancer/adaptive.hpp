#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "balancer.hpp"

namespace spanwise::balancers {

/// Plans for all engines to finish together, and hands out that plan a part at a time, so that
/// uneven work or a slowdown corrects it. An engine that would finish late gets nothing.
class adaptive {
 public:
  std::int64_t next(const chunk_request& request) {
    if (done_.empty()) {
      done_.resize(request.engines.size());
      learning_ =
          std::ranges::any_of(request.engines, [](const engine_state& e) { return e.rate == 0; });
    }
    const engine_state& own = request.engines[request.engine];
    // While rates are guesses, a chunk is only a few times what the engine has shown it can do.
    const std::int64_t proven =
        learning_ ? std::max(request.grain, growth * done_[request.engine]) : request.remaining;
    if (own.rate == 0) return std::max(request.grain, done_[request.engine]);

    const double finish = common_finish(request);
    const double share = capacity(own, finish);
    const auto grain = static_cast<double>(std::min(request.grain, request.remaining));
    if (share < grain / 2 && !is_quickest(request, grain)) return 0;

    // Each chunk costs one latency, so a short job gets few.
    const double latencies = finish / std::max(own.latency, least_latency);
    const double part = latencies < 6 ? 1 : std::clamp(48 / latencies, 1.0 / 8, 1.0 / 2);
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(share * part + grain / 2), 1, proven);
  }

  void finished(const chunk_result& result) { done_[result.engine] += result.items; }

 private:
  static constexpr std::int64_t growth = 2;
  static constexpr double least_latency = 2e-6;

  /// The indices that an engine can finish within `seconds` from now.
  static double capacity(const engine_state& engine, double seconds) {
    const double unhindered =
        engine.active ? engine.rate * (seconds - engine.busy_for - engine.latency) : 0;
    const auto resident = static_cast<double>(engine.resident);
    if (unhindered <= resident) return std::max(unhindered, 0.0);
    return resident + (unhindered - resident) / (1 + engine.rate * engine.transfer);
  }

  static double time_for(const engine_state& engine, double items) {
    return engine.busy_for + engine.latency + items / engine.rate +
           engine.transfer * std::max(0.0, items - static_cast<double>(engine.resident));
  }

  static bool is_quickest(const chunk_request& request, double items) {
    const double own = time_for(request.engines[request.engine], items);
    return std::ranges::none_of(request.engines, [&](const engine_state& other) {
      return other.active && other.rate > 0 && time_for(other, items) < own;
    });
  }

  /// When the measured engines would finish what remains, if they shared it perfectly.
  static double common_finish(const chunk_request& request) {
    const auto remaining = static_cast<double>(request.remaining);
    double early = 0;
    double late = time_for(request.engines[request.engine], remaining);
    while (late - early > late / 1024) {
      const double middle = (early + late) / 2;
      double items = 0;
      for (const engine_state& engine : request.engines) items += capacity(engine, middle);
      (items < remaining ? early : late) = middle;
    }
    return late;
  }

  std::vector<std::int64_t> done_;
  bool learning_ = false;
};

}  // namespace spanwise::balancers
