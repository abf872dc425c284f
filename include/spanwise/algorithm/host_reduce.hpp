#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

#include "../core/float_extreme.hpp"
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

/// The extreme of a subtree. `prepare(part)` sets its `values` a step ahead of their use, since a
/// load that is wider than the stores just before it would wait for them.
template <class T, class Op, class Prepare>
SPANWISE_LOOP_PART T extreme_of(Op& op, const T* values, std::int64_t size, Prepare prepare) {
  float_extreme<T, std::derived_from<Op, extreme_function<true>>> found;
  prepare(interval{0, std::min(size, found.step)});
  for (std::int64_t k = found.step; k < size; k += found.step) {
    prepare(interval{k, k + found.step});
    found.add(values + k - found.step);
  }
  if (size >= found.step) found.add(values + size - found.step);
  const std::optional<T> extreme = found.in_any_order({values, static_cast<std::size_t>(size)});
  return extreme ? *extreme : reduce_array<T>(op, values, size);
}

template <class T, class Op, class Walk, class HostBody>
SPANWISE_LOOP_PART T extreme_of_floats(interval rest, Op& op, const Walk& walk, HostBody& body) {
  alignas(64) std::array<T, 8192 / sizeof(T)> values;
  const auto extreme_in = [&](interval part) {
    const auto compute = [&](interval some) {
      walk({part.first + some.first, part.first + some.last}, [&](const auto& position) {
        values[static_cast<std::size_t>(position.index - part.first)] =
            static_cast<T>(body(position));
      });
    };
    if constexpr (passes_values_on<HostBody, T>) {
      return extreme_of(op, std::get<0>(body.views).first + part.first, part.size(),
                        [](interval) {});
    } else if constexpr (Walk::is_one_loop) {
      // It is quick to start, so memory need not idle during a second pass.
      return extreme_of(op, values.data(), part.size(), compute);
    } else {
      compute({0, part.size()});
      return extreme_of(op, values.data(), part.size(), [](interval) {});
    }
  };
  tree_builder<T> tree;
  for (const interval all = rest;;) {
    const interval part = rest.take(values.size());
    const T value = extreme_in(part);
    if (part == all) return value;
    tree.push(op, part, value);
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
  } else if constexpr (finds_extreme<Op> && fills_lanes<T>) {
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
