#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "../core/error.hpp"
#include "balancer.hpp"

namespace spanwise::balancers {

/// Gives each engine one share, by weight.
class fixed {
 public:
  explicit fixed(std::vector<double> weights)
      : weights_(std::move(weights)), served_(weights_.size()) {
    const double sum = weight_before(weights_.size());
    if (std::ranges::any_of(weights_, [](double weight) { return weight < 0; }) ||
        !std::isfinite(sum) || sum == 0) {
      throw argument_error(
          "the weights of balancers::fixed must be finite, not negative, and not all 0");
    }
  }

  std::int64_t next(const chunk_request& request) {
    if (weights_.size() != request.engines.size()) {
      throw argument_error(detail::text("balancers::fixed has ", weights_.size(), " weights for ",
                                        request.engines.size(), " engines"));
    }
    if (served_[request.engine]) return 0;
    served_[request.engine] = true;
    return boundary(request, request.engine + 1) - boundary(request, request.engine);
  }

 private:
  [[nodiscard]] double weight_before(std::size_t engine) const {
    return std::accumulate(weights_.begin(), weights_.begin() + static_cast<std::ptrdiff_t>(engine),
                           0.0);
  }

  // Rounding the boundaries, not the shares, leaves nothing over.
  [[nodiscard]] std::int64_t boundary(const chunk_request& request, std::size_t engine) const {
    const double fraction = weight_before(engine) / weight_before(weights_.size());
    if (fraction == 1) return request.total;
    const double grains =
        fraction * static_cast<double>(request.total) / static_cast<double>(request.grain);
    return std::min<std::int64_t>(request.total, std::llround(grains) * request.grain);
  }

  std::vector<double> weights_;
  std::vector<bool> served_;
};

}  // namespace spanwise::balancers
