#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "../core/cache.hpp"
#include "../core/interval.hpp"
#include "../core/pair_sums.hpp"
#include "../core/per_thread.hpp"
#include "../trace/recorder.hpp"

// The host's side of the one reduction tree that kernels/fold.cl describes.

namespace spanwise::detail {

/// What to prefetch while a row of T is folded. Memory would otherwise idle.
template <class T>
constexpr interval row_ahead(interval row) {
  return ahead_of(row.front(prefetch_distance), (sizeof(T) <= 4 ? 2 : 1) * prefetch_distance);
}

/// The largest subtree that starts `rest`.
constexpr interval leading_subtree(interval rest) {
  const std::int64_t limits = rest.first | floor_power_of_two(rest.size());
  return rest.front(limits & -limits);
}

template <class T, class Op>
SPANWISE_LOOP_PART T combine(Op& op, T left, T right) {
  return static_cast<T>(op(left, right));
}

/// Joins subtrees that arrive from left to right.
template <class T>
class tree_builder {
 public:
  template <class Op>
  void push(Op& op, interval covered, T value) {
    while (!open_.empty() && open_.back().first.size() == covered.size() &&
           (covered.first & covered.size()) != 0) {
      covered.first = open_.back().first.first;
      value = combine<T>(op, std::move(open_.back().second), std::move(value));
      open_.pop_back();
    }
    open_.emplace_back(covered, std::move(value));
  }

  /// What still lacks a sibling joins from right to left.
  template <class Op>
  T finish(Op& op) {
    T value = std::move(open_.back().second);
    for (open_.pop_back(); !open_.empty(); open_.pop_back())
      value = combine<T>(op, std::move(open_.back().second), std::move(value));
    return value;
  }

 private:
  std::vector<std::pair<interval, T>> open_;
};

template <std::size_t Count, class T, class Op, class Element>
SPANWISE_LOOP_PART T root_of(Op& op, const Element* values) {
  if constexpr (Count == 1) {
    return static_cast<T>(*values);
  } else {
    constexpr std::size_t left = std::bit_floor(Count - 1);
    T first = root_of<left, T>(op, values);  // Prefetchers expect this order.
    return combine<T>(op, std::move(first), root_of<Count - left, T>(op, values + left));
  }
}

template <class T, class Op, class Element = T>
concept sums_in_pairs = fills_lanes<T> && std::same_as<Op, std::plus<>> && std::same_as<Element, T>;

/// Halves `Count` values until `Kept` remain. The sizes are constant, so each pass vectorises.
template <std::size_t Count, std::size_t Kept, class T, class Op>
SPANWISE_LOOP_PART void halve(Op& op, const T* values, T* kept) {
  if constexpr (sums_in_pairs<T, Op>) {
    pair_sums<T>::template halve<Count, Kept>(values, kept);
  } else if constexpr (Count == 2 * Kept) {
    for (std::size_t k = 0; k < Kept; ++k)
      kept[k] = combine<T>(op, values[2 * k], values[2 * k + 1]);
  } else if constexpr (!std::has_single_bit(sizeof(T)) && Count > 8 * Kept) {
    // These fit no vector, so it is better to keep three levels in registers.
    std::array<T, Count / 8> roots;
    for (std::size_t k = 0; k < roots.size(); ++k) roots[k] = root_of<8, T>(op, values + 8 * k);
    halve<Count / 8, Kept>(op, roots.data(), kept);
  } else {
    std::array<T, Count / 2> parents;
    halve<Count, Count / 2>(op, values, parents.data());
    halve<Count / 2, Kept>(op, parents.data(), kept);
  }
}

/// Leaves the root of a power of two of values in the first.
template <class T, class Op>
SPANWISE_LOOP_PART void halve_to_root(Op& op, T* values, std::size_t count) {
  for (; count > 1; count /= 2) {
    for (std::size_t k = 0; k < count / 2; ++k)
      values[k] = combine<T>(op, values[2 * k], values[2 * k + 1]);
  }
}

/// Whether rows of them can stand on the stack.
template <class T>
concept fits_rows =
    std::is_trivially_copy_constructible_v<T> && std::is_default_constructible_v<T> &&
    std::is_copy_assignable_v<T> && sizeof(T) <= 64;

/// The value of a subtree. `leaves(part, take)` must call `take(index, value)` for each index of
/// `part`, in order.
template <class T, class Op, class Leaves>
SPANWISE_LOOP_PART T fold_subtree(Op& op, interval subtree, Leaves leaves) {
  if constexpr (fits_rows<T>) {
    // Each level holds subtrees 16 times the size of those below, and is reduced when it is full.
    constexpr std::size_t row = 256;
    constexpr std::size_t kept = 16;
    alignas(64) std::array<std::array<T, row>, 3> levels;
    tree_builder<T> top;
    const interval whole = subtree;
    for (;;) {
      const interval group = subtree.take(row * kept * kept);
      std::size_t filled = 0;
      std::size_t level = 0;
      for (interval rest = group; !rest.empty();) {
        const interval part = rest.take(row);
        leaves(part, [&](std::int64_t index, T value) {
          levels[0][static_cast<std::size_t>(index - part.first)] = value;
        });
        const auto done = static_cast<std::size_t>(part.last - group.first);
        filled = static_cast<std::size_t>(part.size());
        for (level = 0; level < 2 && filled == row; ++level) {
          const std::size_t position = ((done >> (4 * level + 4)) - kept) % row;
          halve<row, kept>(op, levels[level].data(), &levels[level + 1][position]);
          filled = position + kept;
        }
      }
      halve_to_root(op, levels[level].data(), filled);
      if (group == whole) return levels[level][0];
      top.push(op, group, levels[level][0]);
      if (subtree.empty()) return top.finish(op);
    }
  } else {
    tree_builder<T> tree;
    leaves(subtree, [&](std::int64_t index, T value) {
      tree.push(op, {index, index + 1}, std::move(value));
    });
    return tree.finish(op);
  }
}

/// The value of the subtree whose leaves are `values`.
template <class T, class Op, class Element>
SPANWISE_HOST_LOOP T reduce_array(Op& op, const Element* values, std::int64_t size,
                                  bool is_uncached = false) {
  SPANWISE_ASSUME(!is_recording());
  const auto look_ahead = [&](interval row) {
    if (is_uncached) prefetch(values, row_ahead<T>(row));
  };
  if constexpr (sums_in_pairs<T, Op, Element>) {
    return pair_sums<T>::total(values, static_cast<std::size_t>(size), [&](std::int64_t done) {
      look_ahead({done, done + std::int64_t{pair_sums<T>::block}});
    });
  } else {
    // Values that fit no vector are better combined where they are, in registers.
    constexpr std::int64_t few = std::has_single_bit(sizeof(T)) ? 1 : 8;
    if (size < few)
      return size == 1   ? root_of<1, T>(op, values)
             : size == 2 ? root_of<2, T>(op, values)
                         : root_of<4, T>(op, values);
    return fold_subtree<T>(op, {0, size / few}, [&](interval part, auto take) {
      if (few == 1) look_ahead(part);
      for (std::int64_t k = part.first; k < part.last; ++k) {
        if (few > 1) look_ahead({few * k, few * k + few});
        take(k, root_of<few, T>(op, values + few * k));
      }
    });
  }
}

/// `combine`, under the same floating-point rules as the loops.
template <class T, class Op>
SPANWISE_HOST_LOOP T combine_on_host(Op& op, T left, T right) {
  return combine<T>(op, std::move(left), std::move(right));
}

/// The subtrees that engines have finished, in any order.
template <class T>
class subtrees {
 public:
  void add(interval covered, T value) {
    list& own = found_.mine();
    if (own.empty()) own.reserve(16);
    own.emplace_back(covered, std::move(value));
  }

  /// The value of the whole tree, if it has leaves. It leaves no subtree behind.
  template <class Op>
  SPANWISE_HOST_LOOP std::optional<T> finish(Op& op) {
    list all = take_in_order();
    if (all.empty()) return std::nullopt;
    tree_builder<T> tree;
    for (auto& [covered, value] : all) tree.push(op, covered, std::move(value));
    return tree.finish(op);
  }

 private:
  using list = std::vector<std::pair<interval, T>>;

  SPANWISE_NOINLINE list take_in_order() {
    list all;
    found_.for_each([&](list& own) {
      if (all.empty()) return all.swap(own);
      std::ranges::move(own, std::back_inserter(all));
      own.clear();
    });
    std::ranges::sort(all, {}, [](const auto& entry) { return entry.first.first; });
    return all;
  }

  per_thread<list> found_;
};

}  // namespace spanwise::detail
