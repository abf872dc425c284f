#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>

#include "math.hpp"

namespace spanwise {
namespace recording {

/// Stands for a `std::complex<T>` while a body is recorded.
template <std::floating_point T>
class complex {
 public:
  using spanwise_plain = std::complex<T>;
  using value_type = value<T>;

  complex() = default;
  complex(const value<T>& real, const value<T>& imag) : real_(real), imag_(imag) {}
  complex(const std::complex<T>& plain) { *this = plain; }

  template <detail::complex_number Z>
  complex& operator=(const Z& other) {
    if constexpr (std::same_as<Z, std::complex<T>>) {
      detail::plain_struct<Z>(other).assign_to(*this);
    } else {
      real_ = other.real();
      imag_ = other.imag();
    }
    return *this;
  }

  template <number X>
  complex& operator=(const X& real) {
    real_ = real;
    imag_ = constant<0>;
    return *this;
  }

  [[nodiscard]] value<T> real() const { return real_; }
  [[nodiscard]] value<T> imag() const { return imag_; }

  template <number X>
  void real(const X& part) {
    real_ = part;
  }
  template <number X>
  void imag(const X& part) {
    imag_ = part;
  }

  static constexpr std::array<std::size_t, 2> spanwise_offsets() { return {0, sizeof(T)}; }
  auto spanwise_fields() { return std::tie(real_, imag_); }
  [[nodiscard]] auto spanwise_fields() const { return std::tie(real_, imag_); }

 private:
  value<T> real_;
  value<T> imag_;
};

}  // namespace recording

namespace detail {

template <std::floating_point T>
struct recorded_of<std::complex<T>> {
  using type = recording::complex<T>;
};

template <class X>
struct part_of {
  using type = plain_t<X>;
};
template <complex_number Z>
struct part_of<Z> {
  using type = typename plain_t<Z>::value_type;
};

/// Operands as `std::complex` takes them: both have parts of one type, and one is recorded.
template <class A, class B>
concept complex_operands = any_recorded<A, B> && (complex_number<A> || complex_number<B>) &&
                           std::same_as<typename part_of<A>::type, typename part_of<B>::type>;

template <class T, class Real, class Imag>
SPANWISE_INLINE auto make_complex(const Real& real, const Imag& imag) {
  if constexpr (any_recorded<Real, Imag>) {
    return recording::complex<T>(lift<T>(real), lift<T>(imag));
  } else {
    return std::complex<T>(static_cast<T>(real), static_cast<T>(imag));
  }
}

template <class Real, class Imag>
SPANWISE_INLINE auto complex_of(const Real& real, const Imag& imag) {
  return make_complex<real_t<Real, Imag>>(real, imag);
}

}  // namespace detail

namespace recording {

template <class A, class B>
  requires detail::complex_operands<A, B>
auto operator+(const A& a, const B& b) {
  if constexpr (number<A>) {
    return b + a;
  } else if constexpr (number<B>) {
    return detail::complex_of(a.real() + b, a.imag());
  } else {
    return detail::complex_of(a.real() + b.real(), a.imag() + b.imag());
  }
}

template <class T>
complex<T> operator-(const complex<T>& z) {
  return {-z.real(), -z.imag()};
}

template <class T>
complex<T> operator+(const complex<T>& z) {
  return z;
}

template <class A, class B>
  requires detail::complex_operands<A, B>
auto operator-(const A& a, const B& b) {
  return a + -b;
}

template <class A, class B>
  requires detail::complex_operands<A, B>
auto operator*(const A& a, const B& b) {
  if constexpr (number<A>) {
    return b * a;
  } else if constexpr (number<B>) {
    return detail::complex_of(a.real() * b, a.imag() * b);
  } else {
    return detail::complex_of(a.real() * b.real() - a.imag() * b.imag(),
                              a.real() * b.imag() + a.imag() * b.real());
  }
}

template <class A, class B>
  requires detail::complex_operands<A, B>
auto operator/(const A& a, const B& b) {
  if constexpr (number<B>) {
    return detail::complex_of(a.real() / b, a.imag() / b);
  } else {
    // Scaled first, so that the divisor's norm neither overflows nor vanishes.
    const auto scale = like(a, spanwise::fmax(spanwise::fabs(b.real()), spanwise::fabs(b.imag())));
    const auto real = b.real() / scale;
    const auto imag = b.imag() / scale;
    return a / scale * detail::complex_of(real, -imag) / (real * real + imag * imag);
  }
}

template <class A, class B>
  requires detail::complex_operands<A, B>
value<bool> operator==(const A& a, const B& b) {
  if constexpr (number<A>) {
    return b == a;
  } else if constexpr (number<B>) {
    return cast<bool>((a.real() == b) & (a.imag() == 0));
  } else {
    return cast<bool>((a.real() == b.real()) & (a.imag() == b.imag()));
  }
}

template <class A, class B>
  requires detail::complex_operands<A, B>
value<bool> operator!=(const A& a, const B& b) {
  return !(a == b);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are operators
#define SPANWISE_COMPLEX_ASSIGNMENT(symbol, assignment)         \
  template <class T, class B>                                   \
  complex<T>& operator assignment(complex<T>& a, const B & b) { \
    if constexpr (number<B>) {                                  \
      return a = a symbol detail::lift<T>(b);                   \
    } else {                                                    \
      return a = a symbol detail::lift<std::complex<T>>(b);     \
    }                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)
SPANWISE_COMPLEX_ASSIGNMENT(+, +=)
SPANWISE_COMPLEX_ASSIGNMENT(-, -=)
SPANWISE_COMPLEX_ASSIGNMENT(*, *=)
SPANWISE_COMPLEX_ASSIGNMENT(/, /=)
#undef SPANWISE_COMPLEX_ASSIGNMENT

}  // namespace recording

/// `sw::make<std::complex<float>>(real, imag)`, which is recorded if either part is.
template <detail::complex_number Z, number Real, number Imag>
auto make(const Real& real, const Imag& imag) {
  return detail::make_complex<typename detail::part_of<Z>::type>(real, imag);
}

inline constexpr auto real = []<detail::complex_number Z>(const Z& z) { return z.real(); };
inline constexpr auto imag = []<detail::complex_number Z>(const Z& z) { return z.imag(); };
inline constexpr auto arg = []<detail::complex_number Z>(const Z& z) {
  return atan2(z.imag(), z.real());
};
inline constexpr auto conj = []<detail::complex_number Z>(const Z& z) {
  return detail::complex_of(z.real(), -z.imag());
};
inline constexpr auto norm = []<detail::complex_number Z>(const Z& z) {
  return z.real() * z.real() + z.imag() * z.imag();
};
inline constexpr auto polar = []<number Radius, number Angle>(const Radius& radius,
                                                              const Angle& angle) {
  return detail::complex_of(radius * cos(angle), radius * sin(angle));
};

namespace detail {

template <>
struct complex_version<math_function::exp> {
  template <class Z>
  static auto of(const Z& z) {
    return polar(spanwise::exp(z.real()), z.imag());
  }
};

template <>
struct complex_version<math_function::log> {
  template <class Z>
  static auto of(const Z& z) {
    return complex_of(spanwise::log(spanwise::abs(z)), arg(z));
  }
};

template <>
struct complex_version<math_function::sqrt> {
  template <class Z>
  static auto of(const Z& z) {
    const auto larger = spanwise::sqrt(spanwise::abs(z) / 2 + spanwise::fabs(z.real()) / 2);
    const auto smaller =
        spanwise::select(larger == 0, larger, spanwise::fabs(z.imag()) / (2 * larger));
    return complex_of(
        spanwise::select(z.real() >= 0, larger, smaller),
        spanwise::copysign(spanwise::select(z.real() >= 0, smaller, larger), z.imag()));
  }
};

}  // namespace detail
}  // namespace spanwise
