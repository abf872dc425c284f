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

/// Sets `root` to the tree over the first `Most` elements, or over all `size` of them, and returns
/// whether that was all. Like a loop, it mispredicts at most one branch.
template <std::size_t Most, class T, class Op, class Element>
SPANWISE_LOOP_PART bool reduce_few(Op& op, const Element* values, std::size_t size, T& root) {
  if constexpr (Most == 1) {
    root = static_cast<T>(*values);
    return size == 1;
  } else {
    if (reduce_few<Most / 2>(op, values, size, root)) return true;
    T right = root;
    const bool is_all = reduce_few<Most / 2>(op, values + Most / 2, size - Most / 2, right);
    root = combine<T>(op, root, right);
    return is_all;
  }
}

/// The value of the tree over at most 256 elements.
template <class T, class Op, class Element>
SPANWISE_LOOP_PART T reduce_short(Op& op, const Element* values, std::size_t size) {
  std::array<T, 16> roots;
  T root{};
  std::size_t count = 0;
  for (; size > 16; size -= 16, values += 16) roots[count++] = root_of<16, T>(op, values);
  reduce_few<16>(op, values, size, root);
  if (count == 0) return root;
  roots[count] = root;
  reduce_few<16>(op, roots.data(), count + 1, root);
  return root;
}

/// The value of the tree over a run that is not empty.
template <class T, class Op, class Element>
SPANWISE_LOOP_PART T reduce_run(Op& op, std::span<const Element> run, bool is_uncached) {
  if constexpr (in_any_order<Op, T>) {
    return total_in_any_order<T>(op, run.data(), run.size());
  } else if constexpr (sums_in_pairs<T, Op, Element> && masks_loads) {
    if (run.size() > pair_sums<T>::block)
      return reduce_array<T>(op, run.data(), std::ssize(run), is_uncached);
    return pair_sums<T>::short_total(run.data(), run.size());
  } else {
    // The tree is its whole subtrees of 256 elements or more, and the rest, from right to left.
    constexpr std::size_t unit = fits_rows<T> ? 256 : 1;
    std::size_t rest = (run.size() - 1) / unit * unit;
    T value = [&] {
      if constexpr (fits_rows<T>) {
        return reduce_short<T>(op, run.data() + rest, run.size() - rest);
      } else {
        return static_cast<T>(run.back());
      }
    }();
    while (rest > 0) {
      const std::size_t size = rest & -rest;
      rest -= size;
      value = combine<T>(
          op, reduce_array<T>(op, run.data() + rest, static_cast<std::int64_t>(size), is_uncached),
          std::move(value));
    }
    return value;
  }
}

inline constexpr std::int64_t host_part = 1 << 14;

/// Calls `deliver(k, value)` with `init` and run k reduced. All threads share the parts of all
/// runs.
template <class T, class Op, class Element, class Deliver>
void reduce_runs_on_host(const plan& threads, const std::vector<std::span<const Element>>& runs,
                         const T& init, Op& op, Deliver deliver) {
  std::int64_t elements = 0;
  for (const std::span<const Element> run : runs) elements += std::ssize(run);
  std::vector<std::span<const Element>> parts;
  parts.reserve(runs.size() + static_cast<std::size_t>(elements / host_part));
  for (const std::span<const Element> run : runs) {
    for (interval rest{0, std::ssize(run)}; !rest.empty();) {
      const interval part = rest.take(host_part);
      parts.push_back(
          run.subspan(static_cast<std::size_t>(part.first), static_cast<std::size_t>(part.size())));
    }
  }
  std::vector<std::optional<T>> values(parts.size());
  const auto reduce_part =
      [&op, is_uncached = elements > cache_bytes / std::int64_t{sizeof(Element)}](
          std::int64_t, const std::span<const Element>& part, std::optional<T>& value) {
        value = reduce_run<T>(op, part, is_uncached);
      };
  map_job<false, 1, decltype(reduce_part), decltype(input(parts)), decltype(output(values))>(
      shape_of(parts.size()), reduce_part, input(parts), output(values))
      .run(threads);

  auto next = values.begin();
  tree_builder<T> tree;
  for (std::size_t k = 0; k < runs.size(); ++k) {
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
