#pragma once

#include <concepts>
#include <utility>

#include "value.hpp"

namespace spanwise::detail {

/// Records `op` on both operands converted to Operand.
template <class Result, class Operand, class A, class B>
SPANWISE_INLINE value<Result> record_binary(operation op, const A& a, const B& b) {
  static_assert(scalar<Operand>, "spanwise: use double: devices have no long double");
  const node_id left = node_as<Operand>(a);
  const node_id right = node_as<Operand>(b);
  return record<Result>(op, left, right);
}

/// The type in which C++ compares an A with a B.
template <class A, class B, class Common = std::common_type_t<plain_t<A>, plain_t<B>>>
using compared_t = std::conditional_t<std::same_as<Common, bool>, int, Common>;

}  // namespace spanwise::detail

// `&&` and `||` are left to the language, which keeps their short circuits.
namespace spanwise::recording {

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are operators
#define SPANWISE_ARITHMETIC(symbol, assignment, name)                                        \
  template <number A, number B>                                                              \
    requires detail::any_recorded_scalar<A, B> &&                                            \
             requires(plain_t<A> a, plain_t<B> b) { a symbol b; }                            \
  SPANWISE_INLINE auto operator symbol(const A& a, const B& b) {                             \
    using R = decltype(std::declval<plain_t<A>>() symbol std::declval<plain_t<B>>());        \
    return detail::record_binary<R, R>(detail::operation::name, a, b);                       \
  }                                                                                          \
  template <class T, number B>                                                               \
  SPANWISE_INLINE value<T>& operator assignment(value<T>& a, const B & b) {                  \
    return a = a symbol b;                                                                   \
  }                                                                                          \
  template <detail::scalar A, class T>                                                       \
    requires(!std::same_as<T, bool>)                                                         \
  A& operator assignment(A & a, const value<T>&) {                                           \
    static_assert(detail::never<A>,                                                          \
                  "spanwise: declare this variable as auto x = sw::like(i, value): a plain " \
                  "variable cannot hold a recorded value");                                  \
    return a;                                                                                \
  }

#define SPANWISE_COMPARISON(symbol, name, left, right)                                          \
  template <number A, number B>                                                                 \
    requires detail::any_recorded_scalar<A, B>                                                  \
  SPANWISE_INLINE value<bool> operator symbol(const A & a, const B & b) {                       \
    return detail::record_binary<bool, detail::compared_t<A, B>>(detail::operation::name, left, \
                                                                 right);                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

SPANWISE_ARITHMETIC(+, +=, add)
SPANWISE_ARITHMETIC(-, -=, subtract)
SPANWISE_ARITHMETIC(*, *=, multiply)
SPANWISE_ARITHMETIC(/, /=, divide)
SPANWISE_ARITHMETIC(%, %=, remainder)
SPANWISE_ARITHMETIC(&, &=, bit_and)
SPANWISE_ARITHMETIC(|, |=, bit_or)
SPANWISE_ARITHMETIC(^, ^=, bit_xor)
SPANWISE_ARITHMETIC(<<, <<=, shift_left)
SPANWISE_ARITHMETIC(>>, >>=, shift_right)
SPANWISE_COMPARISON(<, less, a, b)
SPANWISE_COMPARISON(>, less, b, a)
SPANWISE_COMPARISON(<=, less_equal, a, b)
SPANWISE_COMPARISON(>=, less_equal, b, a)
SPANWISE_COMPARISON(==, equal, a, b)
SPANWISE_COMPARISON(!=, not_equal, a, b)

#undef SPANWISE_ARITHMETIC
#undef SPANWISE_COMPARISON

template <class T, class R = decltype(+T{})>
value<R> operator+(const value<T>& x) {
  return value<R>(x);
}

template <class T, class R = decltype(+T{})>
value<R> operator-(const value<T>& x) {
  return detail::record<R>(detail::operation::negate, detail::node_as<R>(x));
}

template <class T, std::integral R = decltype(+T{})>
value<R> operator~(const value<T>& x) {
  return detail::record<R>(detail::operation::bit_not, detail::node_as<R>(x));
}

template <class T>
value<bool> operator!(const value<T>& x) {
  return detail::record<bool>(detail::operation::logical_not, detail::node_as<bool>(x));
}

template <class T>
value<T>& operator++(value<T>& x) {
  return x += constant<1>;
}

template <class T>
value<T>& operator--(value<T>& x) {
  return x -= constant<1>;
}

template <class T>
value<T> operator++(value<T>& x, int) {
  const value<T> before = x;
  ++x;
  return before;
}

template <class T>
value<T> operator--(value<T>& x, int) {
  const value<T> before = x;
  --x;
  return before;
}

}  // namespace spanwise::recording
