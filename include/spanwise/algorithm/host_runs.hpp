#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "host_reduce.hpp"
#include "parallel_for.hpp"

namespace spanwise::detail {

/// The value of the tree over 1 to 8 elements, with one jump for all lengths.
template <class T, class Op, class Element>
SPANWISE_INLINE T reduce_few(Op& op, const Element* values, std::size_t size) {
  switch (size) {
    case 1: return root_of<1, T>(op, values);
    case 2: return root_of<2, T>(op, values);
    case 3: return root_of<3, T>(op, values);
    case 4: return root_of<4, T>(op, values);
    case 5: return root_of<5, T>(op, values);
    case 6: return root_of<6, T>(op, values);
    case 7: return root_of<7, T>(op, values);
    default: return root_of<8, T>(op, values);
  }
}

/// The value of a subtree of at least 8 elements.
template <class T, class Op, class Element>
SPANWISE_INLINE T reduce_eights(Op& op, const Element* values, std::size_t size) {
  if (size == 8) return root_of<8, T>(op, values);
  if constexpr (fits_rows<T>) {
    if (std::array<T, 16> roots; size <= 8 * roots.size()) {
      for (std::size_t k = 0; k < size / 8; ++k) roots[k] = root_of<8, T>(op, values + 8 * k);
      halve_to_root(op, roots.data(), size / 8);
      return roots[0];
    }
  }
  return reduce_array<T>({0, static_cast<std::int64_t>(size)}, op, values, 0);
}

/// The value of the tree over a run that is not empty.
template <class T, class Op, class Element>
SPANWISE_INLINE T reduce_run(Op& op, std::span<const Element> run) {
  if constexpr (in_any_order<Op, T>) {
    any_order_total<T, Op> total;
    for (const Element& each : run) total.add(op, static_cast<T>(each));
    return total.value();
  } else {
    std::size_t rest = (run.size() - 1) / 8 * 8;
    T value = reduce_few<T>(op, run.data() + rest, run.size() - rest);
    while (rest > 0) {
      const std::size_t size = rest & -rest;
      rest -= size;
      value = combine<T>(op, reduce_eights<T>(op, run.data() + rest, size), std::move(value));
    }
    return value;
  }
}

inline constexpr std::int64_t host_part = 1 << 16;

/// Calls `deliver(k, value)` with `init` and run k reduced. All threads share the parts of all
/// runs.
template <class T, class Op, class Element, class Deliver>
void reduce_runs_on_host(const plan& threads, const std::vector<std::span<const Element>>& runs,
                         const T& init, Op& op, Deliver deliver) {
  std::vector<std::span<const Element>> parts;
  for (const std::span<const Element> run : runs) {
    for (interval rest{0, std::ssize(run)}; !rest.empty();) {
      const interval part = rest.take(host_part);
      parts.push_back(
          run.subspan(static_cast<std::size_t>(part.first), static_cast<std::size_t>(part.size())));
    }
  }
  std::vector<std::optional<T>> values(parts.size());
  const auto reduce_part = [&op](std::int64_t, const std::span<const Element>& part,
                                 std::optional<T>& value) { value = reduce_run<T>(op, part); };
  map_job<false, 1, decltype(reduce_part), decltype(input(parts)), decltype(output(values))>(
      shape_of(parts.size()), reduce_part, input(parts), output(values))
      .run(threads);

  auto next = values.begin();
  for (std::size_t k = 0; k < runs.size(); ++k) {
    tree_builder<T> tree;
    const std::int64_t count = divide_up(std::ssize(runs[k]), host_part);
    const auto joined = [&](T left, T right) {
      return combine_on_host<T>(op, std::move(left), std::move(right));
    };
    for (std::int64_t part = 0; part < count; ++part)
      tree.push(joined, {part, part + 1}, std::move(**next++));
    deliver(k, count == 0 ? init : joined(init, tree.finish(joined)));
  }
}

}  // namespace spanwise::detail
