#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "../core/cache.hpp"
#include "host_loop.hpp"

namespace spanwise::detail {

/// An operator that mostly keeps its left operand, and can tell cheaply when it might not.
template <class Op, class T>
concept skimming = requires(const Op& op, const T& value) { op.may_change(value, value); };

/// One that can also tell when nothing to the right matters any more.
template <class Op, class T>
concept settling =
    skimming<Op, T> && requires(const Op& op, const T& value) { op.is_final(value); };

/// Looks through short parts in vectors, and combines only those that may matter.
template <class T, class Op, class Walk, class HostBody>
SPANWISE_HOST_LOOP T skim_on_host(interval rest, Op& op, const Walk& walk, const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  HostBody body = shared;
  const auto at = [&](std::int64_t index) {
    T found{};
    walk({index, index + 1}, [&](const auto& position) { found = body(position); });
    return found;
  };
  const auto may_change = [&](const T& best, interval part) {
    typename HostBody::flag matters = 0;
    walk(part,
         [&](const auto& position) { matters |= op.may_change(best, T(body(position))) ? 1 : 0; });
    return matters != 0;
  };
  const auto joined = [&](T best, interval part) {
    walk(part, [&](const auto& position) {
      if (const T next(body(position)); op.may_change(best, next)) best = op(best, next);
    });
    return best;
  };

  constexpr std::int64_t length = 1024 / std::min<std::int64_t>(sizeof(typename HostBody::flag), 4);
  T best = at(rest.first);
  T before_ties = best;
  interval has_ties;  // The part that `best` ends, if nobody has looked for its equals there.
  while (!rest.empty()) {
    if constexpr (settling<Op, T>) {
      if (op.is_final(best)) break;
    }
    const interval part = rest.take(length);
    body.prefetch(ahead_of(part, 4 * length));
    if (!may_change(best, part)) continue;
    if constexpr (requires { requires Op::keeps_first_of_equals; }) {
      // In sorted data, every part ends with a new best.
      const T last = at(part.last - 1);
      has_ties = op.may_change(best, last) && !may_change(last, part) ? part : interval{};
      if (!has_ties.empty()) {
        before_ties = std::exchange(best, last);
        continue;
      }
    }
    best = joined(best, part);
  }
  return has_ties.empty() ? best : joined(before_ties, has_ties);
}

}  // namespace spanwise::detail
