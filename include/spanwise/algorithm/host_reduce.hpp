#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "tree.hpp"

// The loops that reduce a subtree of a body's results on one thread.

namespace spanwise::detail {

/// An operator that mostly keeps its left operand, and can tell cheaply when it might not.
template <class Op, class T>
concept skimming = requires(const Op& op, const T& value) { op.may_change(value, value); };

/// One that can also tell when nothing to the right matters any more.
template <class Op, class T>
concept settling =
    skimming<Op, T> && requires(const Op& op, const T& value) { op.is_final(value); };

template <class T, class Op, class Walk, class HostBody>
SPANWISE_HOST_LOOP T reduce_on_host(interval subtree, Op& op, const Walk& walk,
                                    const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  HostBody body = shared;
  if constexpr (std::integral<T> && !std::same_as<T, bool> && std::same_as<Op, std::plus<>>) {
    std::make_unsigned_t<T> sum = 0;  // Integers add to the same in any order.
    walk(subtree, [&](const auto& position) {
      sum += static_cast<decltype(sum)>(static_cast<T>(body(position)));
    });
    return static_cast<T>(sum);
  } else {
    return fold_subtree<T>(op, subtree, [&](interval part, auto take) {
      if (const std::int64_t ahead = part.last + prefetch_distance;
          part.size() <= prefetch_distance && ahead <= subtree.last) {
        body.prefetch({ahead - part.size(), ahead});
      }
      walk(part,
           [&](const auto& position) { take(position.index, static_cast<T>(body(position))); });
    });
  }
}

/// Looks through short parts in vectors, and combines only those that may matter.
template <class T, class Op, class Walk, class HostBody>
SPANWISE_HOST_LOOP T skim_on_host(interval rest, Op& op, const Walk& walk, const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  HostBody body = shared;
  T best{};
  walk(rest.front(1), [&](const auto& position) { best = body(position); });
  while (!rest.empty()) {
    if constexpr (settling<Op, T>) {
      if (op.is_final(best)) break;
    }
    const interval part = rest.take(256);
    if (rest.size() > prefetch_distance)
      body.prefetch({part.first + prefetch_distance, part.last + prefetch_distance});
    int matters = 0;
    walk(part,
         [&](const auto& position) { matters |= op.may_change(best, T(body(position))) ? 1 : 0; });
    if (matters == 0) continue;
    walk(part, [&](const auto& position) {
      if (const T next(body(position)); op.may_change(best, next)) best = op(best, next);
    });
  }
  return best;
}

}  // namespace spanwise::detail
