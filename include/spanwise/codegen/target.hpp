#pragma once

#include <cstddef>
#include <cstdint>

namespace spanwise::detail {

/// What the source needs to know about the device that it is written for.
struct target {
  bool is_cpu = false;            // Explicit SIMD over long runs, instead of many small work-items.
  bool has_ptx = false;           // NVIDIA's inline assembly.
  bool has_shuffles = false;      // PTX, and groups that are whole warps.
  bool has_wide_vectors = false;  // Clang's, of any length.
  bool has_wide_registers = false;  // 32 of 16 floats each.
  bool has_double = false;
  bool divides_in_double = false;  // Its float division and square root are not correctly rounded.
  bool truncates_to_minus_zero = false;  // Its compiler turns (double)(int)-0.5 into trunc(-0.5).
  bool fast_math = false;
  bool group_per_segment = false;
  int tile_divisor = 1;        // A short scan's usual tiles would leave most of a GPU idle.
  std::int64_t max_group = 1;  // A power of two, for the skeletons that fix their group's size.
  std::size_t local_memory = 0;
  std::size_t parameter_bytes = 0;

  friend bool operator==(const target&, const target&) = default;
};

}  // namespace spanwise::detail
