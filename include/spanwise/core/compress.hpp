#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "compiler.hpp"

namespace spanwise::detail {

#if !defined(__AVX512F__) || !defined(__BMI2__) || !defined(__x86_64__)
#define SPANWISE_COMPRESSES(size) false
#elif defined(__AVX512VBMI2__) && defined(__AVX512VL__)
#define SPANWISE_COMPRESSES(size) ((size) == 1 || ((size) % 4 == 0 && (size) <= 16))
#else
#define SPANWISE_COMPRESSES(size) ((size) % 4 == 0 && (size) <= 16)
#endif

template <class T>
inline constexpr bool compresses_in_vectors =
    SPANWISE_COMPRESSES(sizeof(T)) && std::is_trivially_copyable_v<T> &&
    std::is_default_constructible_v<T>;

/// Copies to `to` the elements whose flag is `wanted`, and returns how many. It may write up to
/// `size` elements.
template <class T>
SPANWISE_LOOP_PART std::int64_t compress(T* to, const T* from, const std::int32_t* flags,
                                         std::int64_t size, std::int32_t wanted) {
  std::int64_t count = 0;
  std::int64_t k = 0;
#if SPANWISE_COMPRESSES(4)
  using lanes = int __attribute__((vector_size(64)));
  for (lanes tested; k + 16 <= size; k += 16) {
    std::memcpy(&tested, flags + k, sizeof tested);
    const std::uint16_t mask = __builtin_ia32_cmpd512_mask(tested, lanes{} + wanted, 0, 0xFFFF);
    auto* target = reinterpret_cast<std::byte*>(to + count);
    count += std::popcount(mask);
    if constexpr (sizeof(T) == 1) {
#if SPANWISE_COMPRESSES(1)
      char held __attribute__((vector_size(16)));
      std::memcpy(&held, from + k, sizeof held);
      held = __builtin_ia32_compressqi128_mask(held, held, mask);
      std::memcpy(target, &held, sizeof held);
#endif
    } else {
      // Each flag is repeated for each word of its element.
      constexpr int words = sizeof(T) / 4;
      constexpr std::uint64_t ones = (1U << words) - 1;
      constexpr std::uint64_t firsts = (~std::uint64_t{0} >> (64 - 16 * words)) / ones;
      std::uint64_t masks = words == 1 ? mask : __builtin_ia32_pdep_di(mask, firsts) * ones;
      for (int part = 0; part < words; ++part, masks >>= 16) {
        const auto own = static_cast<std::uint16_t>(masks);
        lanes held;
        std::memcpy(&held, reinterpret_cast<const std::byte*>(from + k) + part * 64, sizeof held);
        held = __builtin_ia32_compresssi512_mask(held, held, own);
        std::memcpy(target, &held, sizeof held);
        target += 4 * std::popcount(own);
      }
    }
  }
#endif
  for (; k < size; ++k) {
    to[count] = from[k];
    count += flags[k] == wanted ? 1 : 0;
  }
  return count;
}

}  // namespace spanwise::detail
