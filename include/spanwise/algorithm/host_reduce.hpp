#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include "../trace/select.hpp"
#include "host_loop.hpp"
#include "tree.hpp"

// The loops that reduce a subtree of a body's results on one thread.

namespace spanwise::detail {

template <class Op>
concept finds_extreme =
    std::derived_from<Op, extreme_function<true>> || std::derived_from<Op, extreme_function<false>>;

/// Integers come to the same in any order under these, so a plain loop will do.
template <class Op, class T>
concept in_any_order = std::integral<T> && !std::same_as<T, bool> &&
                       (std::same_as<Op, std::plus<>> || finds_extreme<Op>);

template <class T, class Op>
class any_order_total {
 public:
  SPANWISE_LOOP_PART void add(Op& op, T next) {
    total_ = combine<held>(op, total_, static_cast<held>(next));
  }
  [[nodiscard]] T value() const { return static_cast<T>(total_); }

 private:
  // A sum may wrap on the way.
  using held = std::conditional_t<finds_extreme<Op>, T, std::make_unsigned_t<T>>;

  held total_ = !finds_extreme<Op>                              ? 0
                : std::derived_from<Op, extreme_function<true>> ? std::numeric_limits<held>::min()
                                                                : std::numeric_limits<held>::max();
};

/// Two streams keep more loads in flight than one.
template <class T, class Op, class Element>
SPANWISE_LOOP_PART T total_in_any_order(Op& op, const Element* values, std::size_t size) {
  const std::size_t half = size * sizeof(Element) < 8192 ? 0 : size / 128 * 64;
  any_order_total<T, Op> front;
  any_order_total<T, Op> back;
  if (half > 0) {
    for (std::size_t k = 0; k < half; ++k) {
      front.add(op, static_cast<T>(values[k]));
      back.add(op, static_cast<T>(values[half + k]));
    }
    back.add(op, front.value());
  }
  for (std::size_t k = 2 * half; k < size; ++k) back.add(op, static_cast<T>(values[k]));
  return back.value();
}

/// The least and greatest of some floats, found from their bits, which vectorise in any order.
template <std::floating_point T>
class float_bounds {
 public:
  /// Returns `value`.
  SPANWISE_LOOP_PART T add(T value) {
    const auto bits = std::bit_cast<signed_bits>(value) ^ zero_;
    low_ = std::min(low_, bits);
    high_ = std::max(high_, bits);
    most_negative_ = std::max(most_negative_, static_cast<unsigned_bits>(bits));
    return std::bit_cast<T>(bits);
  }

  /// Not with NaN, or a zero that might tie with the other zero.
  [[nodiscard]] bool ignores_order(bool wants_greatest) const {
    return !std::isnan(std::bit_cast<T>(high_)) && !std::isnan(std::bit_cast<T>(most_negative_)) &&
           (extreme(wants_greatest) != 0 || low_ != std::numeric_limits<signed_bits>::min());
  }

  [[nodiscard]] T extreme(bool wants_greatest) const {
    if (wants_greatest) return std::bit_cast<T>(high_ >= 0 ? high_ : low_);
    return low_ < 0 ? std::bit_cast<T>(most_negative_) : std::bit_cast<T>(low_);
  }

 private:
  using signed_bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  using unsigned_bits = std::make_unsigned_t<signed_bits>;

  // Unknown to the compiler, or GCC would load a value again for each use.
  static inline const volatile signed_bits hidden_zero = 0;

  signed_bits zero_ = hidden_zero;
  signed_bits low_ = std::numeric_limits<signed_bits>::max();
  signed_bits high_ = std::numeric_limits<signed_bits>::min();
  unsigned_bits most_negative_ = 0;
};

template <class T, class Op, class Walk, class HostBody>
SPANWISE_LOOP_PART T extreme_of_floats(interval rest, Op& op, const Walk& walk, HostBody& body) {
  constexpr bool wants_greatest = std::derived_from<Op, extreme_function<true>>;
  alignas(64) std::array<T, 8192 / sizeof(T)> values;
  tree_builder<T> tree;
  for (const interval all = rest;;) {
    const interval part = rest.take(values.size());
    float_bounds<T> bounds;
    walk(part, [&](const auto& position) {
      values[static_cast<std::size_t>(position.index - part.first)] =
          bounds.add(static_cast<T>(body(position)));
    });
    const T found = bounds.ignores_order(wants_greatest)
                        ? bounds.extreme(wants_greatest)
                        : reduce_array<T>(op, values.data(), part.size());
    if (part == all) return found;
    tree.push(op, part, found);
    if (rest.empty()) return tree.finish(op);
  }
}

/// Keeps the tree's lowest two levels in registers.
template <class T, class Op, class Walk, class HostBody>
SPANWISE_LOOP_PART T reduce_by_fours(interval subtree, Op& op, const Walk& walk, HostBody& body) {
  const auto root_at = [&](std::int64_t first, std::int64_t size) {
    std::array<T, 4> leaves{};
    SPANWISE_UNROLL(4)
    for (std::int64_t k = 0; k < size; ++k) {
      walk({first + k, first + k + 1}, [&](const auto& position) {
        leaves[static_cast<std::size_t>(k)] = static_cast<T>(body(position));
      });
    }
    return size == 1   ? leaves[0]
           : size == 2 ? root_of<2, T>(op, leaves.data())
                       : root_of<4, T>(op, leaves.data());
  };
  if (subtree.size() < 4) return root_at(subtree.first, subtree.size());
  return fold_subtree<T>(op, {subtree.first / 4, subtree.last / 4}, [&](interval fours, auto take) {
    for (std::int64_t k = fours.first; k < fours.last; ++k) take(k, root_at(4 * k, 4));
  });
}

template <class T, class Op, class Walk, class HostBody>
SPANWISE_HOST_LOOP T reduce_on_host(interval subtree, Op& op, const Walk& walk,
                                    const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  HostBody body = shared;
  using result = decltype(body(std::declval<typename Walk::position>()));
  if constexpr (in_any_order<Op, T> && !finds_extreme<Op> && std::same_as<result, bool>) {
    // Narrow counts fill more lanes.
    any_order_total<T, Op> total;
    while (!subtree.empty()) {
      std::uint16_t count = 0;
      walk(subtree.take(1 << 15), [&](const auto& position) { count += body(position) ? 1 : 0; });
      total.add(op, static_cast<T>(count));
    }
    return total.value();
  } else if constexpr (in_any_order<Op, T> && passes_elements_on<HostBody>) {
    return total_in_any_order<T>(op, std::get<0>(body.views).first + subtree.first,
                                 static_cast<std::size_t>(subtree.size()));
  } else if constexpr (in_any_order<Op, T>) {
    any_order_total<T, Op> total;
    walk(subtree, [&](const auto& position) { total.add(op, static_cast<T>(body(position))); });
    return total.value();
  } else if constexpr (finds_extreme<Op> && (std::same_as<T, float> || std::same_as<T, double>)) {
    return extreme_of_floats<T>(subtree, op, walk, body);
  } else if constexpr (passes_elements_on<HostBody>) {
    return reduce_array<T>(op, std::get<0>(body.views).first + subtree.first, subtree.size(),
                           body.is_uncached);
  } else if constexpr (Walk::is_scalar_loop && fits_rows<T>) {
    return reduce_by_fours<T>(subtree, op, walk, body);
  } else {
    return fold_subtree<T>(op, subtree, [&](interval part, auto take) {
      body.prefetch(row_ahead<T>(part));
      walk(part,
           [&](const auto& position) { take(position.index, static_cast<T>(body(position))); });
    });
  }
}

}  // namespace spanwise::detail
