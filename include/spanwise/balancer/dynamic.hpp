#pragma once

#include <concepts>
#include <cstdint>

#include "../core/error.hpp"
#include "../core/interval.hpp"
#include "balancer.hpp"

namespace spanwise::balancers {

/// Equal chunks, first come first served.
class dynamic {
 public:
  /// Sixteen chunks for each engine.
  dynamic() = default;

  template <std::integral Size>
  explicit dynamic(Size chunk) : chunk_(static_cast<std::int64_t>(chunk)) {
    if (chunk_ <= 0)
      throw argument_error(
          detail::text("the chunk of balancers::dynamic must be positive, but is ", chunk_));
  }

  [[nodiscard]] std::int64_t next(const chunk_request& request) const {
    return chunk_ > 0 ? chunk_ : detail::divide_up(request.total, 16 * std::ssize(request.engines));
  }

 private:
  std::int64_t chunk_ = 0;
};

}  // namespace spanwise::balancers
