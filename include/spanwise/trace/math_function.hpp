#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "../core/scalar.hpp"

// The functions of <cmath> that OpenCL C has under the same name, by signature.

// clang-format off
/// One instruction, or nearly.
#define SPANWISE_QUICK_FUNCTIONS(X) \
  X(fabs) X(floor) X(ceil) X(trunc) X(rint) X(round) X(sqrt) X(fmin) X(fmax) X(copysign) X(fma)

#define SPANWISE_PREDICATES(X) X(isnan) X(isinf) X(isfinite) X(isnormal) X(signbit)

#define SPANWISE_SLOW_FUNCTIONS(X)                                                              \
  X(cbrt) X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p) X(logb) X(sin) X(cos) X(tan) \
  X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc)     \
  X(tgamma) X(lgamma) X(pow) X(atan2) X(fmod) X(remainder) X(hypot) X(fdim) X(nextafter)

#define SPANWISE_ALL_FUNCTIONS(X)                                       \
  SPANWISE_PREDICATES(X) SPANWISE_QUICK_FUNCTIONS(X) X(popcount) X(clz) \
  SPANWISE_SLOW_FUNCTIONS(X) X(ldexp) X(ilogb)
// clang-format on

namespace spanwise::detail {

#define SPANWISE_ENUMERATOR(name) name,
enum class math_function : std::uint8_t { SPANWISE_ALL_FUNCTIONS(SPANWISE_ENUMERATOR) };
#undef SPANWISE_ENUMERATOR

constexpr std::string_view name_of(math_function function) {
#define SPANWISE_NAME(name) #name,
  constexpr std::array names{SPANWISE_ALL_FUNCTIONS(SPANWISE_NAME)};
#undef SPANWISE_NAME
  return names[static_cast<std::size_t>(function)];
}

/// Whether kernels/math.cl has the function.
constexpr bool has_own_version(math_function function, scalar_type type) {
  using enum math_function;
  constexpr std::array own{exp, exp2, log, log2, log10, sin, cos, tan, tanh, erf, erfc};
  return function == pow || (type == scalar_type::f32 ? std::ranges::count(own, function) > 0
                                                      : function == fmod || function == remainder);
}

constexpr bool is_slow(math_function function) { return function >= math_function::cbrt; }

}  // namespace spanwise::detail
