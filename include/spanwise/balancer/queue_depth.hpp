#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "balancer.hpp"

namespace spanwise::balancers {

/// Grows an engine's batch when there was no wait for its last one, and shrinks it after a wait.
/// It uses no rates, and settles where all engines' batches take equally long.
class queue_depth {
 public:
  std::int64_t next(const chunk_request& request) {
    batches_.resize(request.engines.size(), static_cast<double>(request.grain));
    // No batch may be so large that the others run dry meanwhile.
    const double most = static_cast<double>(request.remaining) /
                        (2.0 * static_cast<double>(request.engines.size()));
    double& batch = batches_[request.engine];
    batch = std::max(std::min(batch, most), static_cast<double>(request.grain));
    return static_cast<std::int64_t>(batch);
  }

  void finished(const chunk_result& result) {
    if (result.warm_up) return;
    const bool waited = result.waited > result.seconds / 4;
    batches_[result.engine] *= waited ? 1 - result.waited / result.seconds : 1.5;
  }

 private:
  std::vector<double> batches_;
};

}  // namespace spanwise::balancers
