#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "compiler.hpp"

namespace spanwise::detail {

#if defined(__AVX512F__) && !defined(__AVX512VBMI__)
inline constexpr std::size_t narrowest_lane = 4;  // That one shuffle can move.
#else
inline constexpr std::size_t narrowest_lane = 1;
#endif

#ifdef __GNUC__
template <class T>
inline constexpr bool sums_in_vectors =
    std::integral<T> && !std::same_as<T, bool> && sizeof(T) >= narrowest_lane &&
    sizeof(T) <= vector_bytes / 4;

/// Adds to each lane those before it.
template <std::size_t Gap, class Lanes, std::size_t... K>
SPANWISE_LOOP_PART void add_earlier_lanes(Lanes& sums, std::index_sequence<K...> all) {
  if constexpr (Gap < sizeof...(K)) {
    sums += __builtin_shufflevector(Lanes{}, sums, (K + sizeof...(K) - Gap)...);
    add_earlier_lanes<2 * Gap>(sums, all);
  }
}

/// Replaces each value by `sum` plus the values up to it, and returns the last.
template <class T>
SPANWISE_LOOP_PART T prefix_sums(T* values, std::int64_t size, T sum) {
  using word = std::make_unsigned_t<T>;
  using lanes [[gnu::vector_size(vector_bytes)]] = word;
  constexpr std::int64_t width = vector_bytes / sizeof(T);
  lanes carry = lanes{} + static_cast<word>(sum);
  std::int64_t k = 0;
  for (lanes held; k + width <= size; k += width) {
    std::memcpy(&held, values + k, sizeof held);
    add_earlier_lanes<1>(held, std::make_index_sequence<width>{});
    const lanes through = held + carry;
    carry += held[width - 1];
    std::memcpy(values + k, &through, sizeof through);
  }
  word last = carry[0];
  for (; k < size; ++k)
    values[k] = static_cast<T>(last = static_cast<word>(last + static_cast<word>(values[k])));
  return static_cast<T>(last);
}
#else
template <class T>
inline constexpr bool sums_in_vectors = false;

template <class T>
T prefix_sums(T* values, std::int64_t size, T sum);
#endif

}  // namespace spanwise::detail
