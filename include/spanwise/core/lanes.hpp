#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "compiler.hpp"

// Floating-point values in the processor's widest vectors.

namespace spanwise::detail {

inline constexpr bool masks_loads = register_bytes > 16;

template <class T>
struct float_lanes;

#ifdef __GNUC__
template <class T>
inline constexpr bool fills_lanes = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
struct float_lanes {
  using type [[gnu::vector_size(register_bytes)]] = T;
  static constexpr std::size_t width = register_bytes / sizeof(T);

  SPANWISE_LOOP_PART static type load(const T* values) {
    type held;
    std::memcpy(&held, values, sizeof held);
    return held;
  }

  /// The vector at `first` of fewer than 2^31 values, with `absent` for those past `size`. Only if
  /// `masks_loads`.
  SPANWISE_LOOP_PART static type load_before(const T* values, std::size_t first, std::size_t size,
                                             type absent);
};

#ifdef __AVX2__
template <class T>
SPANWISE_LOOP_PART auto float_lanes<T>::load_before(const T* values, std::size_t first,
                                                    std::size_t size, type absent) -> type {
#ifdef __AVX512F__
  // One mask serves 64 values.
  const std::size_t ahead = size - std::min(size, first / 64 * 64);
  const std::uint64_t mask = ((ahead < 64 ? std::uint64_t{1} << ahead : 0) - 1) >> first % 64;
  if constexpr (sizeof(T) == 4) {
    return __builtin_ia32_loadups512_mask(values + first, absent, static_cast<std::uint16_t>(mask));
  } else {
    return __builtin_ia32_loadupd512_mask(values + first, absent, static_cast<std::uint8_t>(mask));
  }
#else
  using words [[gnu::vector_size(32)]] = int;
  using floats [[gnu::vector_size(32)]] = float;
  constexpr int each = sizeof(T) / 4;
  const words mask =
      words{0, 1, 2, 3, 4, 5, 6, 7} / each + static_cast<int>(first) < static_cast<int>(size);
  const floats found =
      __builtin_ia32_maskloadps256(reinterpret_cast<const floats*>(values + first), mask);
  return reinterpret_cast<type>(reinterpret_cast<words>(found) |
                                (reinterpret_cast<words>(absent) & ~mask));
#endif
}
#endif
#else
template <class T>
inline constexpr bool fills_lanes = false;
#endif

}  // namespace spanwise::detail
