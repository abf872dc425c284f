#pragma once

#include <cstdint>

namespace spanwise::detail {

/// Which part of a range one index may touch.
enum class argument_kind : std::uint8_t {
  element,
  blocks,
  offsets,  // Two adjacent entries, which bound a run of the `segments` argument after it.
  segments,
  window,
  whole,
  accumulate
};

enum class edge_rule : std::uint8_t { clamp, wrap, mirror };

enum class accumulation : std::uint8_t { plus, minimum, maximum, bit_and, bit_or, bit_xor };

/// What a call does to a range.
struct usage {
  bool needs_values = false;  // It is read, or some of its bytes must survive a write.
  bool writes = false;

  [[nodiscard]] bool any() const { return needs_values || writes; }
};

}  // namespace spanwise::detail
