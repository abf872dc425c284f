#pragma once

#include <bit>
#include <concepts>
#include <type_traits>

#include "aggregate.hpp"
#include "value.hpp"

namespace spanwise {
namespace detail {

template <class T>
struct cast_function {
  template <class X>
    requires std::constructible_from<T, plain_t<X>> || number<X>
  SPANWISE_INLINE constexpr auto operator()(const X& x) const {
    if constexpr (any_recorded<X>) {
      return lift<T>(x);
    } else {
      return static_cast<T>(x);
    }
  }
};

template <scalar T>
struct bit_cast_function {
  template <number X>
    requires(sizeof(plain_t<X>) == sizeof(T) && !std::same_as<T, bool>)
  constexpr auto operator()(const X& x) const {
    if constexpr (recorded_scalar<X>) {
      using source = std::conditional_t<std::same_as<plain_t<X>, bool>, unsigned char, plain_t<X>>;
      return record<T>(operation::reinterpret, node_as<source>(x));
    } else {
      return std::bit_cast<T>(static_cast<plain_t<X>>(x));
    }
  }
};

struct like_function {
  template <class Model, class X>
  SPANWISE_INLINE constexpr auto operator()(const Model& /*model*/, const X& x) const {
    if constexpr (any_recorded<Model, X>) {
      return lift<plain_t<X>>(x);
    } else {
      return static_cast<plain_t<X>>(x);
    }
  }
};

}  // namespace detail

/// `static_cast` for plain and recorded values. T may itself be a recorded type.
template <class T>
inline constexpr detail::cast_function<plain_t<T>> cast{};

/// `std::bit_cast` between arithmetic types, plain or recorded.
template <number T>
inline constexpr detail::bit_cast_function<plain_t<T>> bit_cast{};

/// `like(model, x)` is `x`, recorded whenever `model` is.
inline constexpr detail::like_function like{};

}  // namespace spanwise
