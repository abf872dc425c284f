#include <bit>
#include <cmath>
#include <limits>

#include "support.hpp"

TEST_SUITE_BEGIN("math");

namespace {

/// Checks each function's result against a long double one, within its bound in ulps.
template <class T, std::size_t N, class F>
void check_accuracy(F functions, const std::array<double, N>& ulps, const std::vector<T>& x,
                    const std::vector<T>& y) {
  for (const sw::device& device : devices_for(std::ssize(x))) {
    std::vector<std::array<T, N>> actual(x.size());
    sw::transform(sw::on(device), x, y, actual, functions);
    for (std::size_t k = 0; k < N; ++k) {
      long double worst = 0;
      std::size_t where = 0;
      for (std::size_t i = 0; i < x.size(); ++i) {
        const long double exact =
            functions(static_cast<long double>(x[i]), static_cast<long double>(y[i]))[k];
        const T rounded = std::abs(static_cast<T>(exact));
        const T ulp = std::nextafter(rounded, std::numeric_limits<T>::infinity()) - rounded;
        const bool agrees = actual[i][k] == static_cast<T>(exact) ||
                            (std::isnan(actual[i][k]) && std::isnan(exact));
        const long double error = agrees ? 0 : std::abs(actual[i][k] - exact) / ulp;
        if (!(error <= worst) && !std::isnan(worst)) std::tie(worst, where) = std::pair(error, i);
      }
      INFO(device.name(), ", function ", k, " at ", x[where], ", ", y[where], " gave ",
           actual[where][k]);
      CHECK(worst <= ulps[k]);
    }
  }
}

constexpr auto common_functions = [](auto x, auto y) {
  return std::array{sw::exp(x), sw::exp2(x), sw::log(x),  sw::log2(x), sw::log10(x), sw::sin(x),
                    sw::cos(x), sw::tan(x),  sw::tanh(x), sw::erf(x),  sw::erfc(x),  sw::pow(x, y)};
};
constexpr std::array<double, 12> common_ulps{3, 3, 3, 3, 3, 4, 4, 5, 5, 16, 16, 16};

}  // namespace

TEST_CASE_TEMPLATE("the common functions keep OpenCL's bounds over their whole range", T, float,
                   double) {
  using limits = std::numeric_limits<T>;
  auto x = random_values<T>(1200, -12, 12);
  auto y = random_values<T>(1200, -6, 6, 2);
  const auto exponents = random_values(600, limits::min_exponent - 20, limits::max_exponent - 5, 3);
  for (std::size_t i = 0; i < 300; ++i) x[i] = std::ldexp(x[i], exponents[i]);
  for (std::size_t i = 300; i < 600; ++i) x[i] = std::ldexp(x[i], exponents[i] % 16);
  for (std::size_t i = 600; i < 700; ++i) y[i] = std::round(y[i]);
  const std::array<T, 10> special{0,
                                  -T{0},
                                  1,
                                  -1,
                                  2,
                                  limits::infinity(),
                                  -limits::infinity(),
                                  limits::quiet_NaN(),
                                  limits::max(),
                                  limits::min()};
  for (const T a : special) {
    for (const T b : special) {
      x.push_back(a);
      y.push_back(b);
    }
  }
  check_accuracy(common_functions, common_ulps, x, y);
}

TEST_CASE("the common float functions on dense samples") {
  check_accuracy(common_functions, common_ulps, random_values(100003, -11.F, 11.F),
                 random_values(100003, -30.F, 30.F, 2));
  check_accuracy(common_functions, common_ulps, random_values(100003, 0.5F, 2.F),
                 random_values(100003, -120.F, 120.F, 2));
  check_accuracy(common_functions, common_ulps, random_values(100003, -130.F, 9000.F),
                 random_values(100003, -3.F, 3.F, 2));
}

TEST_CASE_TEMPLATE("an odd element leaves its neighbours alone", T, float, double) {
  using limits = std::numeric_limits<T>;
  const std::array<T, 7> odd{
      0, -1, limits::infinity(), limits::quiet_NaN(), limits::max(), limits::denorm_min(), 800};
  auto x = random_values<T>(605, 0, 2);
  auto y = random_values<T>(605, 0, 3, 2);
  for (std::size_t k = 0; k < 49; ++k) {
    x[11 * k] = odd[k % 7];
    y[11 * k + k % 2] = odd[k / 7];
  }
  check_accuracy(
      [](auto a, auto b) {
        return std::array{sw::pow(a, b), sw::fmod(a, b), sw::remainder(a, b), sw::sin(a)};
      },
      std::array<double, 4>{16, 0, 0, 4}, x, y);
}

TEST_CASE("the other transcendental functions") {
  check_accuracy(
      [](auto x, auto y) {
        return std::array{sw::cbrt(x),     sw::expm1(x),    sw::log1p(x),     sw::asin(x),
                          sw::acos(x),     sw::atan(x),     sw::sinh(x),      sw::cosh(x),
                          sw::asinh(x),    sw::acosh(y),    sw::atanh(x),     sw::tgamma(y),
                          sw::atan2(x, y), sw::hypot(x, y), sw::lgamma(y + 3)};
      },
      std::array<double, 15>{2, 3, 2, 4, 4, 5, 4, 4, 4, 4, 5, 16, 6, 4, 64},
      random_values(200, -0.99F, 0.99F), random_values(200, 1.F, 9.F, 2));
}

TEST_CASE("exact functions, with the result types of <cmath>") {
  static_assert(std::is_same_v<decltype(sw::sqrt(2)), double> &&
                std::is_same_v<decltype(sw::pow(2.F, 2)), double>);
  auto x = random_values(300, -50.F, 50.F);
  x.insert(x.end(), {0.5F, 1.5F, 2.5F, -2.5F, 0.F, -0.F});
  check_function(
      [](auto v, auto n) {
        auto exponent = sw::like(v, 0);
        auto whole = v;
        const auto mantissa = sw::frexp(v, &exponent);
        const auto fraction = sw::modf(v, &whole);
        return std::tuple(sw::floor(v), sw::ceil(v), sw::trunc(v), sw::round(v), sw::nearbyint(v),
                          sw::lround(v), sw::lrint(v), sw::fmod(v, 3.F), sw::remainder(v, 3.F),
                          sw::fmin(v, 1), sw::fmax(v, 1.F), sw::fdim(v, 2.F), sw::copysign(2.F, v),
                          sw::nextafter(v, 99.F), sw::ldexp(v, n), sw::ilogb(v), sw::signbit(v),
                          sw::isinf(1 / v), sw::isfinite(1 / v), sw::isnormal(v),
                          sw::isnan(sw::sqrt(n)), mantissa, exponent, whole, fraction);
      },
      x, random_values(306, -9, 9));
  int exponent = 0;
  CHECK(sw::frexp(48.F, &exponent) == 0.75F);
  CHECK(exponent == 6);
}

TEST_CASE("rounding works on values that a driver's compiler knows") {
  const auto rounded = [](auto x) {
    const auto each_way = [](auto v) {
      return sw::rint(v) + sw::round(v) + sw::floor(v) + sw::ceil(v) + sw::trunc(v);
    };
    const auto huge = sw::like(x, sw::constant<UINT64_MAX>);
    return std::pair(x + each_way(sw::cast<float>(huge)), x + each_way(sw::cast<double>(huge)));
  };
  check_function(rounded, std::vector(33, 1.F));
}

TEST_CASE("bit functions") {
  const auto bits = [](auto x, auto n) {
    const auto byte = sw::cast<std::uint8_t>(x);
    return std::tuple(sw::popcount(x), sw::countl_zero(x >> (n & 63)), sw::countr_zero(x),
                      sw::rotl(x, n), sw::rotr(byte, n), sw::countl_zero(byte),
                      sw::countr_zero(byte));
  };
  const auto x = random_values<std::uint64_t>(500, 0, UINT64_MAX);
  const auto n = random_values(500, -70, 70);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(x[i]);
    REQUIRE(bits(x[i], n[i]) ==
            std::tuple(std::popcount(x[i]), std::countl_zero(x[i] >> (n[i] & 63)),
                       std::countr_zero(x[i]), std::rotl(x[i], n[i]), std::rotr(byte, n[i]),
                       std::countl_zero(byte), std::countr_zero(byte)));
  }
  check_function(bits, x, n);
}

TEST_CASE("min and max treat NaN and infinities as std::min and std::max do") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> a{NAN, 1, -infinity, 0.F, infinity};
  const std::vector<float> b{1, NAN, -infinity, -0.F, 2};
  const auto extremes = [](auto x, auto y) {
    return std::pair(sw::bit_cast<int>(sw::min(x, y)), sw::bit_cast<int>(sw::max(x, y)));
  };
  for (std::size_t i = 0; i < a.size(); ++i) {
    CHECK(extremes(a[i], b[i]) == std::pair(std::bit_cast<int>(std::min(a[i], b[i])),
                                            std::bit_cast<int>(std::max(a[i], b[i]))));
  }
  check_function(extremes, a, b);
}
