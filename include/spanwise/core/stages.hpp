#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "compiler.hpp"
#include "interval.hpp"

namespace spanwise::detail {

/// For each index, calls `held = first(index)` and then `later(index, held)...`, a stage at a time
/// for several indices. Use it where stores go to addresses that are loaded: unless the processor
/// speculates past them, each load waits for the addresses of all earlier stores.
template <class First, class... Later>
SPANWISE_LOOP_PART void in_stages(interval part, First first, Later... later) {
  const auto run = [&]<std::size_t Count>(std::array<decltype(first(0)), Count> held) {
    const auto on_each = [&](auto& stage) {
      SPANWISE_UNROLL(8)
      for (std::size_t k = 0; k < Count; ++k)
        stage(part.first + static_cast<std::int64_t>(k), held[k]);
    };
    const auto start = [&](std::int64_t index, auto& value) { value = first(index); };
    on_each(start);
    (on_each(later), ...);
    part.first += Count;
  };
  while (part.size() >= 8) run.template operator()<8>({});
  while (!part.empty()) run.template operator()<1>({});
}

}  // namespace spanwise::detail
