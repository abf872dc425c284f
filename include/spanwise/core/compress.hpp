#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "compiler.hpp"

namespace spanwise::detail {

/// Compresses as many elements of `Size` bytes as a vector has flags.
template <std::size_t Size>
int compress_vector(std::byte* to, const std::byte* from, const std::int32_t* flags,
                    std::int32_t wanted);

#if defined(__AVX512F__) && defined(__BMI2__) && defined(__x86_64__)
#if defined(__AVX512VBMI2__) && defined(__AVX512VL__)
inline constexpr bool compresses_bytes = true;
#else
inline constexpr bool compresses_bytes = false;
#endif
inline constexpr bool compresses_words = true;

template <std::size_t Size>
SPANWISE_LOOP_PART int compress_vector(std::byte* to, const std::byte* from,
                                       const std::int32_t* flags, std::int32_t wanted) {
  using lanes = int __attribute__((vector_size(64)));
  lanes held;
  std::memcpy(&held, flags, sizeof held);
  const std::uint16_t mask = __builtin_ia32_cmpd512_mask(held, lanes{} + wanted, 0, 0xFFFF);
  if constexpr (Size == 1) {
#if defined(__AVX512VBMI2__) && defined(__AVX512VL__)
    char bytes __attribute__((vector_size(16)));
    std::memcpy(&bytes, from, sizeof bytes);
    bytes = __builtin_ia32_compressqi128_mask(bytes, bytes, mask);
    std::memcpy(to, &bytes, sizeof bytes);
#endif
  } else {
    // Each flag is repeated for each word of its element.
    constexpr int words = Size / 4;
    constexpr std::uint64_t ones = (1U << words) - 1;
    constexpr std::uint64_t firsts = (~std::uint64_t{0} >> (64 - 16 * words)) / ones;
    std::uint64_t masks = words == 1 ? mask : __builtin_ia32_pdep_di(mask, firsts) * ones;
    for (int part = 0; part < words; ++part, masks >>= 16, from += sizeof held) {
      const auto own = static_cast<std::uint16_t>(masks);
      std::memcpy(&held, from, sizeof held);
      held = __builtin_ia32_compresssi512_mask(held, held, own);
      std::memcpy(to, &held, sizeof held);
      to += 4 * std::popcount(own);
    }
  }
  return std::popcount(mask);
}
#elif defined(__GNUC__) && defined(__AVX2__) && !defined(__AVX512F__)
inline constexpr bool compresses_bytes = true;
inline constexpr bool compresses_words = true;

/// For each mask, the positions of its set bits, in `Bits` bits each.
template <int Bits>
inline constexpr auto set_bits_of = [] {
  std::array<std::conditional_t<Bits == 4, std::uint32_t, std::uint64_t>, 256> table{};
  for (unsigned mask = 1; mask < table.size(); ++mask)
    table[mask] = table[mask & (mask - 1)] << Bits | static_cast<unsigned>(std::countr_zero(mask));
  return table;
}();

/// Each mask with each bit `Count` times. On early Zen processors, `pdep` is far slower.
template <int Count>
inline constexpr auto repeated_bits_of = [] {
  std::array<std::uint32_t, 256> table{};
  for (unsigned mask = 1; mask < table.size(); ++mask)
    table[mask] = table[mask / 2] << Count | mask % 2 * ((1U << Count) - 1);
  return table;
}();

template <std::size_t Size>
SPANWISE_LOOP_PART int compress_vector(std::byte* to, const std::byte* from,
                                       const std::int32_t* flags, std::int32_t wanted) {
  using lanes = int __attribute__((vector_size(32)));
  using floats = float __attribute__((vector_size(32)));
  lanes held;
  std::memcpy(&held, flags, sizeof held);
  const auto mask =
      static_cast<unsigned>(__builtin_ia32_movmskps256(reinterpret_cast<floats>(held == wanted)));
  if constexpr (Size == 1) {
    using bytes = char __attribute__((vector_size(16)));
    using halves = std::uint64_t __attribute__((vector_size(16)));
    std::uint64_t eight = 0;
    std::memcpy(&eight, from, sizeof eight);
    const bytes kept =
        __builtin_ia32_pshufb128(reinterpret_cast<bytes>(halves{eight}),
                                 reinterpret_cast<bytes>(halves{set_bits_of<8>[mask]}));
    std::memcpy(to, &kept, sizeof eight);
  } else {
    constexpr int words = Size / 4;
    std::uint32_t masks = words == 1 ? mask : repeated_bits_of<words>[mask];
    for (int part = 0; part < words; ++part, masks >>= 8, from += sizeof held) {
      const lanes order = lanes{} + static_cast<int>(set_bits_of<4>[masks % 256]);
      std::memcpy(&held, from, sizeof held);
      held = __builtin_ia32_permvarsi256(held, order >> lanes{0, 4, 8, 12, 16, 20, 24, 28});
      std::memcpy(to, &held, sizeof held);
      to += 4 * std::popcount(masks % 256);
    }
  }
  return std::popcount(mask);
}
#else
inline constexpr bool compresses_bytes = false;
inline constexpr bool compresses_words = false;
#endif

template <class T>
inline constexpr bool compresses_in_vectors =
    (sizeof(T) == 1 ? compresses_bytes
                    : compresses_words && sizeof(T) % 4 == 0 && sizeof(T) <= 16) &&
    std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>;

/// Copies to `to` the elements whose flag is `wanted`, and returns how many. It may write up to
/// `size` elements.
template <class T>
SPANWISE_LOOP_PART std::int64_t compress(T* to, const T* from, const std::int32_t* flags,
                                         std::int64_t size, std::int32_t wanted) {
  std::int64_t count = 0;
  std::int64_t k = 0;
  if constexpr (compresses_in_vectors<T>) {
    for (constexpr int width = register_bytes / 4; k + width <= size; k += width) {
      count += compress_vector<sizeof(T)>(reinterpret_cast<std::byte*>(to + count),
                                          reinterpret_cast<const std::byte*>(from + k), flags + k,
                                          wanted);
    }
  }
  for (; k < size; ++k) {
    to[count] = from[k];
    count += flags[k] == wanted ? 1 : 0;
  }
  return count;
}

}  // namespace spanwise::detail
