#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include "conversion.hpp"

namespace spanwise {

namespace detail {

/// Marks a body whose captures need no check.
struct checks_itself {};

}  // namespace detail

/// A body whose author vouches that what it points to stays unchanged during the call.
template <class Body>
class trusted : detail::checks_itself {
 public:
  explicit trusted(Body body) : body_(std::move(body)) {}

  template <class... Xs>
  auto operator()(Xs&&... xs) const -> decltype(std::declval<Body&>()(std::forward<Xs>(xs)...)) {
    return body_(std::forward<Xs>(xs)...);
  }

 private:
  mutable Body body_;
};

namespace detail {

/// No constant expression can make a pointer or a reference from bytes.
template <class Body>
inline constexpr bool holds_only_values = std::is_empty_v<Body> || requires {
  typename std::bool_constant<(
      static_cast<void>(std::bit_cast<Body>(std::array<unsigned char, sizeof(Body)>{})), true)>;
};

/// Refuses, at compile time, a callable that would mean something else on a device.
template <class Body, class... Recorded>
consteval bool is_pure() {
  static_assert(
      std::is_base_of_v<checks_itself, Body> || holds_only_values<Body>,
      "spanwise: capture by value, as in [=], and pass ranges as arguments, or wrap the "
      "body in sw::trusted: a device cannot follow a captured reference, pointer or this");
  if constexpr (!std::is_invocable_v<const Body&, Recorded...>) {
    constexpr bool is_mutable = std::is_invocable_v<Body&, Recorded...>;
    static_assert(!is_mutable,
                  "spanwise: remove mutable: indices run in no order and share no state");
    constexpr bool is_operator = requires { typename Body::is_transparent; };
    static_assert(!is_operator,
                  "spanwise: pass a generic lambda that compares or combines the fields: a "
                  "recorded struct has no operators");
    static_assert(is_mutable || is_operator,
                  "spanwise: give the body one auto parameter for each value that it receives: "
                  "for a device it is called with recorded values");
  }
  return std::is_invocable_v<const Body&, Recorded...>;
}

/// `std::plus<float>` and its kin, for recorded values.
template <class Transparent, class T, class Result>
struct typed_functor {
  template <class... Xs>
  constexpr auto operator()(const Xs&... xs) const {
    return cast<Result>(Transparent{}(cast<T>(xs)...));
  }
};

template <class F, class T>
concept standard_functor =
    std::same_as<F, std::plus<T>> || std::same_as<F, std::minus<T>> ||
    std::same_as<F, std::multiplies<T>> || std::same_as<F, std::divides<T>> ||
    std::same_as<F, std::modulus<T>> || std::same_as<F, std::negate<T>> ||
    std::same_as<F, std::bit_and<T>> || std::same_as<F, std::bit_or<T>> ||
    std::same_as<F, std::bit_xor<T>> || std::same_as<F, std::logical_and<T>> ||
    std::same_as<F, std::logical_or<T>>;

template <class F, class T>
concept standard_comparison =
    std::same_as<F, std::less<T>> || std::same_as<F, std::greater<T>> ||
    std::same_as<F, std::less_equal<T>> || std::same_as<F, std::greater_equal<T>> ||
    std::same_as<F, std::equal_to<T>> || std::same_as<F, std::not_equal_to<T>>;

/// The callable itself, or a generic twin of a standard functor that names its type.
template <class F>
constexpr auto generic(F callable) {
  // Asked now, and remembered: GCC 12 calls a lambda not trivially copyable once a tuple has held
  // it.
  [[maybe_unused]] constexpr bool asked = holds_only_values<F>;
  return callable;
}
template <template <class> class F, scalar T>
  requires standard_functor<F<T>, T> || standard_comparison<F<T>, T>
constexpr auto generic(F<T> /*callable*/) {
  return typed_functor<F<void>, T, std::conditional_t<standard_functor<F<T>, T>, T, bool>>{};
}

template <class F>
using generic_t = decltype(generic(std::declval<F>()));

}  // namespace detail
}  // namespace spanwise
