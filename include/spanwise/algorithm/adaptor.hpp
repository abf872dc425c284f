#pragma once

#include <type_traits>
#include <utility>

#include "../trace/purity.hpp"

namespace spanwise::detail {

/// Calls a user's function, and refuses it for a device as a body would be.
template <class F, class... Values>
SPANWISE_INLINE auto call_user(F& function, Values&... values) {
  if constexpr (any_recorded<Values...>)
    static_assert(is_pure<std::remove_const_t<F>, Values&...>());
  return function(values...);
}

/// Assigns as `=` would, part by part if the target is recorded.
template <class Target, class Source>
SPANWISE_INLINE void store(Target& target, Source&& source) {
  if constexpr (any_recorded<Target>) {
    assign(target, source);
  } else if constexpr (std::is_arithmetic_v<Target>) {
    target = static_cast<Target>(source);
  } else {
    target = std::forward<Source>(source);
  }
}

/// The base of the bodies that algorithms wrap around a user's function, which `call_user` checks.
template <class F>
struct adaptor : checks_itself {
  mutable F function;  // `host` takes mutable callables too.

  explicit adaptor(F wrapped) : function(std::move(wrapped)) {}
};

}  // namespace spanwise::detail
