#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <utility>

#include "compiler.hpp"

namespace spanwise::detail {

#if defined(__GNUC__) && defined(__AVX512F__)
template <class T>
inline constexpr bool pairs_in_vectors = std::same_as<T, float> || std::same_as<T, double>;

/// Adds neighbours in `Count` vectors of values, and then those sums, until one vector is left.
template <std::size_t Count, class T, std::size_t... K>
SPANWISE_INLINE auto paired(const T* values, std::index_sequence<K...> all) {
  if constexpr (Count == 1) {
    using lanes [[gnu::vector_size(sizeof...(K) * sizeof(T))]] = T;
    lanes loaded;
    std::memcpy(&loaded, values, sizeof loaded);
    return loaded;
  } else {
    const auto left = paired<Count / 2>(values, all);
    const auto right = paired<Count / 2>(values + Count / 2 * all.size(), all);
    return __builtin_shufflevector(left, right, 2 * K...) +
           __builtin_shufflevector(left, right, 2 * K + 1 ...);
  }
}

/// Sets each of `Kept` sums to the pairwise sum of its share of `Count` values.
template <std::size_t Count, std::size_t Kept, class T>
SPANWISE_INLINE void pair_sums(const T* values, T* sums) {
  constexpr std::size_t width = 64 / sizeof(T);
  for (std::size_t k = 0; k < Kept; k += width) {
    const auto found =
        paired<Count / Kept>(values + k * (Count / Kept), std::make_index_sequence<width>{});
    std::memcpy(sums + k, &found, sizeof found);
  }
}
#else
template <class T>
inline constexpr bool pairs_in_vectors = false;

template <std::size_t Count, std::size_t Kept, class T>
void pair_sums(const T* values, T* sums);
#endif

}  // namespace spanwise::detail
