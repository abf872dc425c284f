#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "conversion.hpp"
#include "math_function.hpp"
#include "operators.hpp"
#include "select.hpp"

// The functions of <cmath> and <bit>, with the same result types, for plain and recorded values.
// They are objects, so argument-dependent lookup never finds them.

namespace spanwise {
namespace detail {

template <class Result>
value<Result> record_call(math_function function, std::array<node_id, 3> operands) {
  return record<Result>(operation::call, operands[0], operands[1], operands[2],
                        static_cast<std::uint64_t>(function));
}

/// The floating-point type that <cmath> computes in.
template <class... Xs>
using real_t = std::common_type_t<
    std::conditional_t<std::floating_point<plain_t<Xs>>, plain_t<Xs>, double>...>;

/// A plain or recorded `std::complex`.
template <class Z>
concept complex_number = requires(const Z& z) { z.imag(); };

/// Has `of(z)` for the functions that take complex numbers.
template <math_function Function>
struct complex_version {};

template <math_function Function, class Native>
struct real_function {
  template <complex_number Z>
  SPANWISE_INLINE auto operator()(const Z& z) const {
    using version = std::conditional_t<never<Z>, Z, complex_version<Function>>;
    static_assert(
        requires { version::of(z); },
        "spanwise: write this function of a complex number with sw::exp, sw::log and sw::sqrt");
    return version::of(z);
  }

  template <number... Xs, class Result = std::invoke_result_t<Native, plain_t<Xs>...>>
  SPANWISE_INLINE auto operator()(const Xs&... xs) const {
    if constexpr (any_recorded<Xs...>) {
      std::array<node_id, 3> operands{no_node, no_node, no_node};
      std::size_t next = 0;
      ((operands[next++] = node_as<real_t<Xs...>>(xs)), ...);
      return record_call<Result>(Function, operands);
    } else {
      return Native{}(static_cast<plain_t<Xs>>(xs)...);
    }
  }
};

template <class X>
concept unsigned_number = std::unsigned_integral<plain_t<X>> && !std::same_as<plain_t<X>, bool>;

template <class X>
auto count_bits(math_function function, const X& x) {
  return cast<int>(record_call<plain_t<X>>(function, {x.id(), no_node, no_node}));
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the parameter is a name
#define SPANWISE_REAL_FUNCTION(name)                                \
  namespace detail {                                                \
  struct native_##name {                                            \
    template <class... Ts>                                          \
    auto operator()(Ts... xs) const -> decltype(std::name(xs...)) { \
      return std::name(xs...);                                      \
    }                                                               \
  };                                                                \
  }                                                                 \
  inline constexpr detail::real_function<detail::math_function::name, detail::native_##name> name{};
SPANWISE_QUICK_FUNCTIONS(SPANWISE_REAL_FUNCTION)
SPANWISE_PREDICATES(SPANWISE_REAL_FUNCTION)
SPANWISE_SLOW_FUNCTIONS(SPANWISE_REAL_FUNCTION)
#undef SPANWISE_REAL_FUNCTION
// NOLINTEND(bugprone-macro-parentheses)

inline constexpr auto nearbyint = rint;
inline constexpr auto lrint = []<number X>(const X& x) { return cast<long>(rint(x)); };
inline constexpr auto llrint = []<number X>(const X& x) { return cast<long long>(rint(x)); };
inline constexpr auto lround = []<number X>(const X& x) { return cast<long>(round(x)); };
inline constexpr auto llround = []<number X>(const X& x) { return cast<long long>(round(x)); };

inline constexpr auto abs = []<class X>
  requires number<X> || detail::complex_number<X>
(const X& x) {
  if constexpr (detail::complex_number<X>) {
    return hypot(x.real(), x.imag());
  } else if constexpr (std::floating_point<plain_t<X>>) {
    return fabs(x);
  } else if constexpr (std::is_unsigned_v<plain_t<X>>) {
    return +x;
  } else {
    return select(x < 0, -x, +x);
  }
};

inline constexpr auto ldexp = []<number X, number Exponent>(const X& x, const Exponent& exponent) {
  using real = detail::real_t<X>;
  if constexpr (detail::any_recorded<X, Exponent>) {
    return detail::record_call<real>(
        detail::math_function::ldexp,
        {detail::node_as<real>(x), detail::node_as<int>(exponent), detail::no_node});
  } else {
    return std::ldexp(cast<real>(x), cast<int>(exponent));
  }
};
inline constexpr auto scalbn = ldexp;

inline constexpr auto ilogb = []<number X>(const X& x) {
  if constexpr (detail::any_recorded<X>) {
    // Each C library and driver has its own answers for zero and NaN.
    const auto exponent = detail::record_call<int>(
        detail::math_function::ilogb,
        {detail::node_as<detail::real_t<X>>(x), detail::no_node, detail::no_node});
    return select(isnan(x), FP_ILOGBNAN, select(x == 0, FP_ILOGB0, exponent));
  } else {
    return std::ilogb(x);
  }
};

inline constexpr auto frexp = []<number X, number Exponent>(const X& x, Exponent* exponent) {
  *exponent = select(isfinite(x) & (x != 0), ilogb(select(isfinite(x) & (x != 0), x, 1)) + 1, 0);
  return ldexp(x, -*exponent);
};

inline constexpr auto modf = []<number X, number Whole>(const X& x, Whole* whole) {
  const auto real = cast<detail::real_t<X>>(x);
  *whole = trunc(real);
  return copysign(select(isinf(real), 0, real - trunc(real)), real);
};

inline constexpr auto popcount = []<detail::unsigned_number X>(const X& x) {
  if constexpr (detail::any_recorded<X>) {
    return detail::count_bits(detail::math_function::popcount, x);
  } else {
    return std::popcount(x);
  }
};

inline constexpr auto countl_zero = []<detail::unsigned_number X>(const X& x) {
  if constexpr (detail::any_recorded<X>) {
    return detail::count_bits(detail::math_function::clz, x);
  } else {
    return std::countl_zero(x);
  }
};

inline constexpr auto countr_zero = []<detail::unsigned_number X>(const X& x) {
  return popcount(cast<X>(~x & (x - 1)));
};

inline constexpr auto rotl = []<detail::unsigned_number X, number Steps>(const X& x,
                                                                         const Steps& steps) {
  constexpr auto last_bit = constant<std::numeric_limits<plain_t<X>>::digits - 1U>;
  const auto left = cast<unsigned>(steps);
  return cast<X>((x << (left & last_bit)) | (x >> (-left & last_bit)));
};

inline constexpr auto rotr = []<detail::unsigned_number X, number Steps>(const X& x,
                                                                         const Steps& steps) {
  return rotl(x, -cast<unsigned>(steps));
};

namespace recording {

// With plain values an unqualified call may find C's int or double version, so it is refused.
#define SPANWISE_REFUSE_UNQUALIFIED(name)                                                  \
  template <class X, class... Rest>                                                        \
    requires detail::any_recorded_scalar<X, Rest...>                                       \
  X name(const X& x, const Rest&...) {                                                     \
    static_assert(detail::never<X>, "spanwise: write sw::" #name ": an unqualified " #name \
                                    " may mean another function on the host");             \
    return x;                                                                              \
  }
SPANWISE_QUICK_FUNCTIONS(SPANWISE_REFUSE_UNQUALIFIED)
SPANWISE_PREDICATES(SPANWISE_REFUSE_UNQUALIFIED)
SPANWISE_SLOW_FUNCTIONS(SPANWISE_REFUSE_UNQUALIFIED)
SPANWISE_REFUSE_UNQUALIFIED(abs)
#undef SPANWISE_REFUSE_UNQUALIFIED

}  // namespace recording
}  // namespace spanwise
