#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "compiler.hpp"

namespace spanwise::detail {

#if defined(__AVX512VBMI2__) && defined(__AVX512VL__) && defined(__GNUC__)
#define SPANWISE_COMPRESSES(size) ((size) == 1 || (size) == 4 || (size) == 8)
#elif defined(__AVX512F__) && defined(__GNUC__)
#define SPANWISE_COMPRESSES(size) ((size) == 4 || (size) == 8)
#else
#define SPANWISE_COMPRESSES(size) false
#endif

template <class T>
inline constexpr bool compresses_in_vectors =
    SPANWISE_COMPRESSES(sizeof(T)) && std::is_trivially_copyable_v<T> &&
    std::is_default_constructible_v<T>;

/// Copies to `to` the elements whose flag is `wanted`, and returns how many. It may write up to
/// `size` elements.
template <class T>
SPANWISE_INLINE std::int64_t compress(T* to, const T* from, const std::int32_t* flags,
                                      std::int64_t size, std::int32_t wanted) {
  std::int64_t count = 0;
  std::int64_t k = 0;
#if SPANWISE_COMPRESSES(4)
  using bytes = char __attribute__((vector_size(16)));
  using lanes = int __attribute__((vector_size(64)));
  using wide_lanes = long long __attribute__((vector_size(64)));
  const auto pack = [&](const T* source, unsigned mask) {
    std::conditional_t<sizeof(T) == 1, bytes, std::conditional_t<sizeof(T) == 4, lanes, wide_lanes>>
        held;
    std::memcpy(&held, source, sizeof held);
    if constexpr (sizeof(T) == 4)
      held = __builtin_ia32_compresssi512_mask(held, held, static_cast<std::uint16_t>(mask));
    if constexpr (sizeof(T) == 8)
      held = __builtin_ia32_compressdi512_mask(held, held, static_cast<std::uint8_t>(mask));
#if SPANWISE_COMPRESSES(1)
    if constexpr (sizeof(T) == 1)
      held = __builtin_ia32_compressqi128_mask(held, held, static_cast<std::uint16_t>(mask));
#endif
    std::memcpy(static_cast<void*>(to + count), &held, sizeof held);
    count += std::popcount(mask);
  };
  for (lanes tested; k + 16 <= size; k += 16) {
    std::memcpy(&tested, flags + k, sizeof tested);
    const unsigned mask = __builtin_ia32_cmpd512_mask(tested, lanes{} + wanted, 0, 0xFFFF);
    pack(from + k, sizeof(T) == 8 ? mask % 256 : mask);
    if constexpr (sizeof(T) == 8) pack(from + k + 8, mask / 256);
  }
#endif
  for (; k < size; ++k) {
    to[count] = from[k];
    count += flags[k] == wanted ? 1 : 0;
  }
  return count;
}

}  // namespace spanwise::detail
