#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "compiler.hpp"

// Pairwise sums of floating-point values, in vectors.

namespace spanwise::detail {

template <class T>
class pair_sums;

#if defined(__GNUC__) && defined(__AVX512F__)
template <class T>
inline constexpr bool pairs_in_vectors = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
class pair_sums {
 public:
  /// Sets each of `Kept` sums to the sum of its share of `Count` values.
  template <std::size_t Count, std::size_t Kept>
  SPANWISE_LOOP_PART static void halve(const T* values, T* sums) {
    for (std::size_t k = 0; k < Kept; k += width) {
      const lanes found = of_vectors<Count / Kept>(values + k * (Count / Kept));
      std::memcpy(sums + k, &found, sizeof found);
    }
  }

  /// The sum of at most a `block` of values, with few branches.
  SPANWISE_LOOP_PART static T short_total(const T* values, std::size_t size) {
    return root(size <= 2 * width ? of_vectors<2>(values, size)
                                  : of_vectors<block / width>(values, size));
  }

  /// The sum of any number of values. `meanwhile(done)` precedes each `block` of them.
  template <class Meanwhile>
  SPANWISE_LOOP_PART static T total(const T* values, std::size_t size, Meanwhile meanwhile) {
    // pending[level] awaits its right sibling while that bit of `blocks` is set.
    lanes pending[64];  // NOLINT(*-c-arrays): a template argument would lose its attribute
    std::size_t blocks = 0;
    for (; size > block; size -= block, values += block, ++blocks) {
      meanwhile(static_cast<std::int64_t>(blocks * block));
      lanes next = of_vectors<block / width>(values);
      int level = 0;
      for (; (blocks >> level) % 2 != 0; ++level) next = parents(pending[level], next);
      pending[level] = next;
    }
    lanes last = of_vectors<block / width>(values, size);
    for (int level = 0; blocks >> level != 0; ++level)
      last = (blocks >> level) % 2 != 0 ? parents(pending[level], last) : parents(last, nothing());
    return root(last);
  }

  static constexpr std::size_t block = 1024 / sizeof(T);

 private:
  static constexpr std::size_t width = 64 / sizeof(T);
  using lanes [[gnu::vector_size(64)]] = T;

  /// Adding -0.0 changes no value, so it stands in for a missing sibling.
  SPANWISE_LOOP_PART static lanes nothing() { return -lanes{}; }

  /// Adds neighbouring runs of `Run` lanes within each `Span` of lanes. The sums of `left` fill the
  /// first half of that span, and those of `right` the second.
  template <std::size_t Run, std::size_t Span, std::size_t... K>
  SPANWISE_LOOP_PART static lanes pairs(lanes left, lanes right,
                                        std::index_sequence<K...> /*all*/) {
    constexpr auto source = [](std::size_t k) {
      const std::size_t within = k % (Span / 2);
      return (k % Span < Span / 2 ? 0 : width) + k / Span * Span + within / Run * Run + within;
    };
    return __builtin_shufflevector(left, right, source(K)...) +
           __builtin_shufflevector(left, right, source(K) + Run...);
  }

  SPANWISE_LOOP_PART static lanes parents(lanes left, lanes right) {
    return pairs<1, width>(left, right, std::make_index_sequence<width>{});
  }

  /// Adds neighbours in `Count` vectors, and then those sums, until one vector is left. It reads
  /// only the first `size` values.
  template <std::size_t Count, std::size_t First = 0, std::size_t All = Count>
  SPANWISE_LOOP_PART static lanes of_vectors(const T* values, std::size_t size = ~std::size_t{0}) {
    if constexpr (Count > 1) {
      const lanes left = of_vectors<Count / 2, First, All>(values, size);
      const lanes right = of_vectors<Count / 2, First + Count / 2 * width, All>(values, size);
      if constexpr (All < width || Count > width) {
        return parents(left, right);
      } else {
        // Shuffles within 16 bytes, and of whole such quarters, are quicker. They end in order too.
        constexpr std::size_t quarter = width / 4;
        return pairs<(Count > quarter ? quarter : 1), (Count > quarter ? width : quarter)>(
            left, right, std::make_index_sequence<width>{});
      }
    } else {
      // One mask serves 64 values.
      const std::size_t ahead = size - std::min(size, First / 64 * 64);
      const std::uint64_t mask = ((ahead < 64 ? std::uint64_t{1} << ahead : 0) - 1) >> First % 64;
      if constexpr (sizeof(T) == 4) {
        return __builtin_ia32_loadups512_mask(values + First, nothing(),
                                              static_cast<std::uint16_t>(mask));
      } else {
        return __builtin_ia32_loadupd512_mask(values + First, nothing(),
                                              static_cast<std::uint8_t>(mask));
      }
    }
  }

  template <std::size_t Gap = 1, std::size_t... K>
  SPANWISE_LOOP_PART static T root(lanes sums, std::index_sequence<K...> all) {
    if constexpr (Gap == width) {
      return sums[0];
    } else {
      return root<2 * Gap>(sums + __builtin_shufflevector(sums, sums, (K ^ Gap)...), all);
    }
  }
  SPANWISE_LOOP_PART static T root(lanes sums) {
    return root(sums, std::make_index_sequence<width>{});
  }
};
#else
template <class T>
inline constexpr bool pairs_in_vectors = false;
#endif

}  // namespace spanwise::detail
