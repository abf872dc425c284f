#include <cmath>
#include <limits>
#include <locale>

#include "support.hpp"

TEST_SUITE_BEGIN("expressions");

TEST_CASE("saxpy at every awkward length") {
  for (const std::int64_t n : awkward_lengths) {
    const auto x = random_values(n, -1.F, 9.F);
    const auto initial = random_values(n, -5.F, 5.F, 2);
    const auto body = [a = 3.3F](auto, auto xi, auto& y) {
      if (xi > 0) y += a * sw::sqrt(xi);
    };
    auto expected = initial;
    for (std::size_t i = 0; i < x.size(); ++i) body(i, x[i], expected[i]);
    for_each_policy(n, [&](const sw::any_policy& policy) {
      auto y = initial;
      sw::parallel_for(policy, n, body, x, y);
      CHECK(first_difference(y, expected) == -1);
    });
  }
}

TEST_CASE("narrow integers promote") {
  check_function(
      [](auto a, auto b) {
        auto wrapped = a;
        wrapped += b;
        wrapped <<= 1;
        auto stepped = b;
        const auto before = stepped++;
        return std::tuple(a + b, a * b, -a, ~b, a >> 1, a / (b | 1), a % (b | 1), a ^ b, a < b, !a,
                          wrapped, before, stepped, sw::abs(b), (a > 100) + (b > 0),
                          (a > 9) < (b > 9));
      },
      random_values<std::uint8_t>(999, 0, 255), random_values<std::int8_t>(999, -128, 127, 2));
}

TEST_CASE("mixed widths and signs convert as in C++") {
  check_function(
      [](auto a, auto b) {
        const auto narrow = sw::cast<unsigned>(a);
        return std::tuple(a + narrow, narrow - b, a / (b | 1), narrow % 7, a >> (b & 63),
                          narrow << (b & 31), sw::cast<short>(a), sw::cast<float>(a),
                          sw::cast<double>(narrow), a * 0.5F, sw::cast<bool>(b & 256),
                          sw::cast<unsigned long long>(b), sw::min(a, b), sw::max(b, 0.5),
                          sw::clamp(a, -5, 1e9F));
      },
      random_values<long long>(999, -(1LL << 50), 1LL << 50),
      random_values<int>(999, -70000, 70000, 2));
}

TEST_CASE("floating-point arithmetic has the same bits everywhere") {
  check_function(
      [](auto a, auto b) {
        const auto c = sw::cast<float>(b);
        return std::tuple(a * c + a, a / c, sw::sqrt(sw::abs(a)), sw::fma(a, c, a), a * b - b,
                          a / b, sw::sqrt(b), sw::fma(a, b, 1), sw::cast<int>(a),
                          sw::cast<std::uint8_t>(b), a * 1e-42F, sw::bit_cast<std::uint32_t>(-a),
                          sw::bit_cast<double>(sw::bit_cast<std::int64_t>(b) + 1));
      },
      random_values(4097, -1000.F, 1000.F), random_values(4097, 0.001, 255.0, 2));
}

TEST_CASE("a fraction that goes through an integer comes back as a positive zero") {
  check_function(
      [](auto x) { return sw::bit_cast<std::uint64_t>(sw::cast<double>(sw::cast<int>(x))); },
      random_values(99, -2.0, 2.0));
}

TEST_CASE("constants keep every bit, as captures and as literals") {
  using limits = std::numeric_limits<float>;
  const auto body = [after_one = std::nextafter(1.F, 2.F), infinity = limits::infinity(),
                     zero = -0.F, lowest = INT64_MIN](auto x) {
    using real = std::numeric_limits<decltype(x)>;
    const auto bits = sw::bit_cast<std::uint32_t>;
    return std::tuple(bits(x * after_one), bits(x * 1.00000012F), bits(x * infinity),
                      bits(x * real::infinity()), bits(x * zero), bits(x * -0.F),
                      sw::isnan(x * real::quiet_NaN()), sw::cast<std::int64_t>(x) * lowest,
                      sw::cast<std::int64_t>(x) + INT64_MIN);
  };
  CHECK(std::get<0>(body(1.F)) == 0x3F800001U);
  check_function(body, std::vector(33, 1.F));
}

TEST_CASE("the global locale does not reach the source") {
  struct grouping_comma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before =
      std::locale::global(std::locale(std::locale::classic(), new grouping_comma));
  check_function([](auto x) { return x * 1234.5F + sw::constant<1000000>; },
                 random_values(33, 0.F, 1.F));
  std::locale::global(before);
}

TEST_CASE("new captured values do not compile again") {
  for (const sw::device& device : sw::devices()) {
    const std::vector<int> x{1, -1};
    std::vector<int> y(2);
    sw::report report;
    int builds = 0;
    for (int k = 0; k < 100; ++k) {
      // The two captures start out equal, which must not shape the program.
      sw::transform(sw::on(device).report_to(report), x, y,
                    [k, m = 2 * k](auto v) { return v > 0 ? v + k : v + m; });
      CHECK(y == std::vector{1 + k, 2 * k - 1});
      builds += report.builds;
    }
    CHECK(builds == 1);
    CHECK(report.sources.size() == 1);
  }
}

TEST_CASE("more captures than a kernel has arguments") {
  std::array<double, 300> terms{};
  terms.fill(1);
  const auto sum = [terms](auto x) {
    for (const double term : terms) x += term;
    return x;
  };
  CHECK(sum(0.0) == 300);
  check_function(sum, random_values(33, 0.0, 1.0));
}

TEST_CASE("one body on device A, B and A again") {
  std::vector<sw::device> order = sw::devices();
  order.push_back(order.front());
  for (const sw::device& device : order) {
    std::vector<int> y(3);
    sw::parallel_for(sw::on(device), 3, [](auto i, auto& out) { out = i * 7; }, y);
    CHECK(y == std::vector{0, 7, 14});
  }
}

TEST_CASE("two and three dimensions are row-major") {
  for (const auto& sizes :
       {std::array{3, 5, 7}, std::array{40, 1, 1}, std::array{2, 3, 100}, std::array{4, 0, 2}}) {
    const auto [planes, rows, columns] = sizes;
    std::vector<std::int64_t> in_space;
    std::vector<std::int64_t> in_plane;
    for (int p = 0; p < planes; ++p) {
      for (int r = 0; r < rows; ++r) {
        for (int c = 0; c < columns; ++c) {
          in_space.push_back(p * 1000000 + r * 1000 + c);
          in_plane.push_back((p * rows + r) * 1000 + c);
        }
      }
    }
    for_each_policy(std::ssize(in_space), [&](const sw::any_policy& policy) {
      std::vector<std::int64_t> out(in_space.size());
      sw::parallel_for(
          policy, sw::extent{sizes[0], sizes[1], sizes[2]},
          [](auto at, auto& y) { y = at[0] * 1000000 + at[1] * 1000 + at[2]; }, out);
      CHECK(out == in_space);
      sw::parallel_for(
          policy, sw::extent{sizes[0] * sizes[1], sizes[2]},
          [](auto at, auto& y) {
            auto [row, column] = at;
            y = row * 1000 + column;
          },
          out);
      CHECK(out == in_plane);
    });
  }
}

TEST_CASE("bools, standard functors and fast math") {
  const auto x = random_values(257, 1.F, 2.F);
  for_each_policy(257, [&](const sw::any_policy& policy) {
    std::array<bool, 257> flags{};
    std::vector<float> y(257);
    sw::transform(policy, x, flags, [](auto v) -> bool { return v > 1.5F; });
    sw::transform(policy, x, flags, y, std::multiplies<float>{});
    for (std::size_t i = 0; i < x.size(); ++i) REQUIRE(y[i] == (x[i] > 1.5F ? x[i] : 0));
    sw::transform(policy.fast_math(), x, y, [](auto v) { return 1 / v; });
    for (std::size_t i = 0; i < x.size(); ++i) REQUIRE(y[i] == doctest::Approx(1 / x[i]));
  });
}

TEST_CASE("host takes any callable, and calls nest in it") {
  const std::vector<std::string> words{"a", "bb", "ccc"};
  std::vector<std::string> doubled(3);
  const std::string glue = "-";
  sw::transform(sw::host, words, doubled,
                [&glue](const std::string& word) { return word + glue + word; });
  CHECK(doubled == std::vector<std::string>{"a-a", "bb-bb", "ccc-ccc"});

  const std::vector ones(1000, 1);
  std::vector<int> sums(64);
  sw::parallel_for(
      sw::host, 64,
      [&](std::int64_t i, int& sum) { sum = sw::reduce(sw::host, ones, static_cast<int>(i)); },
      sums);
  for (int i = 0; i < 64; ++i) CHECK(sums[static_cast<std::size_t>(i)] == 1000 + i);
}
