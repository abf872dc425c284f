#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "operators.hpp"
#include "purity.hpp"

namespace spanwise::detail {

/// Calls a user's function, and refuses it for a device as a body would be.
template <class F, class... Values>
SPANWISE_LOOP_PART auto call_user(F& function, Values&... values) {
  if constexpr (any_recorded<Values...>)
    static_assert(is_pure<std::remove_const_t<F>, Values&...>());
  return function(values...);
}

/// Assigns as `=` would, part by part if the target is recorded.
template <class Target, class Source>
SPANWISE_INLINE void store(Target&& target, Source&& source) {
  if constexpr (any_recorded<Target>) {
    assign(target, source);
  } else if constexpr (std::is_arithmetic_v<std::remove_cvref_t<Target>>) {
    target = static_cast<std::remove_cvref_t<Target>>(source);
  } else {
    target = std::forward<Source>(source);
  }
}

/// A predicate's answer as a bool, which is recorded whenever `model` is.
template <class Model, class Answer>
SPANWISE_INLINE auto truth(const Model& model, const Answer& answer) {
  return like(model, cast<bool>(answer));
}

/// 1 if the second of two adjacent elements starts a run of those that are `same`, and otherwise 0.
template <class Index, class Same, class Pair>
SPANWISE_LOOP_PART auto starts_run(const Index& index, Same& same, const Pair& adjacent) {
  return cast<std::uint32_t>((index == 0) |
                             !truth(index, call_user(same, adjacent.first, adjacent.second)));
}

/// The base of the bodies that algorithms wrap around a user's function, which `call_user` checks.
template <class F>
struct adaptor : checks_itself {
  mutable F function;  // `host` takes mutable callables too.

  explicit adaptor(F wrapped) : function(std::move(wrapped)) {}
};

}  // namespace spanwise::detail
