#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "parallel_for.hpp"
#include "tree.hpp"

namespace spanwise::detail {

/// The value of the tree over a run that is not empty.
template <class T, class Op, class Element>
T reduce_run(Op& op, std::span<const Element> run) {
  const auto take_last_subtree = [&] {
    const std::int64_t size = std::ssize(run) & -std::ssize(run);
    run = run.first(run.size() - static_cast<std::size_t>(size));
    return reduce_array<T>({0, size}, op, run.data() + run.size(), 0);
  };
  T value = take_last_subtree();
  while (!run.empty()) value = combine_on_host<T>(op, take_last_subtree(), std::move(value));
  return value;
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
