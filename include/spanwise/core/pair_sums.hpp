#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "lanes.hpp"

namespace spanwise::detail {

/// Pairwise sums of floating-point values, in vectors. Only if `fills_lanes`.
template <class T>
class pair_sums {
  using lanes = typename float_lanes<T>::type;
  static constexpr std::size_t width = float_lanes<T>::width;

 public:
  static constexpr std::size_t block = 16 * width;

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
    constexpr std::size_t few = 128 / sizeof(lanes);
    return root(size <= few * width ? of_front<few>(values, size)
                                    : of_front<block / width>(values, size));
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
    lanes last = of_front<block / width>(values, size);
    for (int level = 0; blocks >> level != 0; ++level)
      last = (blocks >> level) % 2 != 0 ? parents(pending[level], last) : parents(last, nothing());
    return root(last);
  }

 private:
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

  /// Adds neighbours in `Count` vectors, and then those sums, until one vector is left. With a
  /// `size`, it reads only that many values.
  template <std::size_t Count, class... Size>
  SPANWISE_LOOP_PART static lanes of_vectors(const T* values, Size... size) {
    return of_shares<Count, Count>(values, 0, size...);
  }

  /// Each lane has a share of `All` vectors. The lowest levels of the tree gather one vector of
  /// each share, so that the levels above them need no shuffle.
  template <std::size_t Count, std::size_t All, class... Size>
  SPANWISE_LOOP_PART static lanes of_shares(const T* values, std::size_t first, Size... size) {
    if constexpr (Count > 1) {
      constexpr std::size_t gap = Count > width ? Count / 2 : Count / 2 * std::max(All, width);
      const lanes left = of_shares<Count / 2, All>(values, first, size...);
      const lanes right = of_shares<Count / 2, All>(values, first + gap, size...);
      if constexpr (Count > width) {
        return left + right;
      } else if constexpr (All < width) {
        return parents(left, right);
      } else {
        // Shuffles within 16 bytes, and of whole such parts, are quicker. They end in order too.
        constexpr std::size_t part = 16 / sizeof(T);
        return pairs<(Count > part ? part : 1), (Count > part ? width : part)>(
            left, right, std::make_index_sequence<width>{});
      }
    } else if constexpr (sizeof...(Size) == 1) {
      return float_lanes<T>::load_before(values, first, size..., nothing());
    } else {
      return float_lanes<T>::load(values + first);
    }
  }

  template <std::size_t Count>
  SPANWISE_LOOP_PART static lanes of_front(const T* values, std::size_t size) {
    if constexpr (masks_loads) {
      return of_vectors<Count>(values, size);
    } else {
      std::array<T, Count * width> padded;
      padded.fill(-T{});
      std::copy_n(values, size, padded.begin());
      return of_vectors<Count>(padded.data());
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

}  // namespace spanwise::detail
