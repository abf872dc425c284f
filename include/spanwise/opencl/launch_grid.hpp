#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "api.hpp"

namespace spanwise::detail {

/// The work-items of one launch, in OpenCL's axis order.
struct launch_grid {
  cl_uint rank = 1;
  std::array<std::size_t, 3> global{1, 1, 1};
  std::array<std::size_t, 3> local{1, 1, 1};
  std::array<std::size_t, 3> offset{};

  static launch_grid of_groups(std::int64_t groups, std::int64_t items) {
    return {.global = {static_cast<std::size_t>(groups * items), 1, 1},
            .local = {static_cast<std::size_t>(items), 1, 1}};
  }

  [[nodiscard]] bool has_offset() const { return offset != std::array<std::size_t, 3>{}; }
  [[nodiscard]] std::size_t width() const { return std::max({global[0], global[1], global[2]}); }
};

}  // namespace spanwise::detail
