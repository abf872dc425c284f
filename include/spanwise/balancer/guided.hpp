#pragma once

#include <algorithm>
#include <cstdint>

#include "balancer.hpp"

namespace spanwise::balancers {

/// Each chunk is a third of the engine's share of what remains, by measured rate.
class guided {
 public:
  [[nodiscard]] static std::int64_t next(const chunk_request& request) {
    const double own = request.engines[request.engine].rate;
    if (own == 0) return request.grain;
    double combined = 0;
    bool all_measured = true;
    for (const engine_state& engine : request.engines) {
      if (!engine.active) continue;
      combined += engine.rate;
      all_measured = all_measured && engine.rate > 0;
    }
    auto size =
        static_cast<std::int64_t>(static_cast<double>(request.remaining) * own / combined / 3);
    // An engine that has not been measured may be far faster than the rest.
    if (!all_measured)
      size = std::min(size, (request.total - request.remaining) / std::ssize(request.engines));
    return std::max(size, request.grain);
  }
};

}  // namespace spanwise::balancers
