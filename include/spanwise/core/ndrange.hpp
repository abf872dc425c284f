#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "extent.hpp"

namespace spanwise {

/// Up to three sizes, in OpenCL's order: the first varies fastest.
struct work_sizes {
  constexpr work_sizes() = default;

  template <std::integral... Sizes>
    requires(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= detail::max_rank)
  constexpr work_sizes(Sizes... sizes)
      : values{detail::checked_count(sizes, "a size of an ndrange")...}, rank(sizeof...(Sizes)) {}

  std::array<std::int64_t, detail::max_rank> values{};
  std::size_t rank = 0;
};

/// The work-items of a kernel. Without `local`, the library picks one group size for all engines.
struct ndrange {
  work_sizes global{};
  work_sizes local{};
  work_sizes offset{};
};

}  // namespace spanwise
