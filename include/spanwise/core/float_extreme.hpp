#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

#include "lanes.hpp"

namespace spanwise::detail {

/// The least or greatest of some values, found in vectors. Only if `fills_lanes`.
template <class T, bool Greatest>
class float_extreme {
  using lanes = typename float_lanes<T>::type;
  static constexpr std::size_t width = float_lanes<T>::width;

 public:
  static constexpr std::int64_t step = 8 * width;

  /// Takes a `step` of values.
  SPANWISE_LOOP_PART void add(const T* values) {
    so_far_ = joined(so_far_, of_vectors<step / width>(values));
  }

  /// The extreme of `all` that were added, unless their order decides it: with a NaN, or when the
  /// two zeros may tie.
  [[nodiscard]] SPANWISE_LOOP_PART std::optional<T> in_any_order(std::span<const T> all) const {
    T best = worst;
    bits needs_order = 0;
    for (std::size_t k = 0; k < width; ++k) {
      best = better(best, so_far_.best[k]);
      needs_order |= ~so_far_.has_no_nan[k];
    }
    if (best == worst) return std::nullopt;
    if (best == 0) {
      for (const T value : all)
        needs_order |= std::bit_cast<bits>(value) == std::numeric_limits<bits>::min() ? 1 : 0;
    }
    return needs_order == 0 ? std::optional(best) : std::nullopt;
  }

 private:
  using bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

  static constexpr T worst = (Greatest ? -1 : 1) * std::numeric_limits<T>::max();

  struct partial {
    lanes best;
    decltype(best < best) has_no_nan;
  };

  template <class Value>
  SPANWISE_LOOP_PART static Value better(Value a, Value b) {
    return (Greatest ? a < b : b < a) ? b : a;
  }

  SPANWISE_LOOP_PART static partial joined(const partial& a, const partial& b) {
    return {better(a.best, b.best), a.has_no_nan & b.has_no_nan};
  }

  template <std::size_t Count>
  SPANWISE_LOOP_PART static partial of_vectors(const T* values) {
    if constexpr (Count == 2) {
      const lanes right = float_lanes<T>::load(values + width);
      const lanes best =
          better(float_lanes<T>::load(values), right);  // It keeps a NaN on the left.
      return {best, Greatest ? right <= best : best <= right};
    } else {
      return joined(of_vectors<Count / 2>(values),
                    of_vectors<Count / 2>(values + Count / 2 * width));
    }
  }

  partial so_far_{lanes{} + worst, lanes{} == 0};
};

}  // namespace spanwise::detail
