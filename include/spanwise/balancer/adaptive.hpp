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
    if (seen_.empty()) {
      seen_.resize(request.engines.size());
      learning_ =
          std::ranges::any_of(request.engines, [](const engine_state& e) { return e.rate == 0; });
    }
    const engine_state& own = request.engines[request.engine];
    record& past = seen_[request.engine];
    past.expected = own;
    if (own.rate == 0) return std::max(request.grain, past.items);

    const double finish = common_finish(request);
    const double share = capacity(own, finish);
    const auto grain = static_cast<double>(std::min(request.grain, request.remaining));
    if (share < grain && !is_quickest(request, grain)) return 0;

    // Each chunk costs one latency, so a short job gets few. Work that has proved uneven gets more.
    const double latencies = finish / std::max(own.latency, least_latency);
    const double caution = surprised_ ? 4 : 1;
    const double part =
        latencies < 6 ? 1 : std::clamp(48 / latencies / caution, 1 / (8 * caution), 0.85 / caution);
    const std::int64_t size =
        static_cast<std::int64_t>(share * part) / request.grain * request.grain;
    // While rates are guesses, a chunk is only twice what the engine has shown it can do.
    return std::max(request.grain, learning_ ? std::min(size, 2 * past.items) : size);
  }

  void finished(const chunk_result& result) {
    record& past = seen_[result.engine];
    past.items += result.items;
    if (past.expected.rate == 0 || result.seconds < noise_seconds) return;
    surprised_ = surprised_ ||
                 result.seconds > 2 * time_for(past.expected, static_cast<double>(result.items));
  }

 private:
  struct record {
    std::int64_t items = 0;
    engine_state expected;  // When it took its latest chunk.
  };

  static constexpr double noise_seconds = 1e-3;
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

  std::vector<record> seen_;
  bool surprised_ = false;
  bool learning_ = false;
};

}  // namespace spanwise::balancers
