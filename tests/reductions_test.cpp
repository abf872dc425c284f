#include <cmath>
#include <limits>
#include <span>
#include <stdexcept>

#include "support.hpp"

TEST_SUITE_BEGIN("reductions");

namespace {

/// x -> scale * x + shift, in wrapping arithmetic. Composition is associative and not commutative.
struct affine {
  std::uint32_t scale;
  std::uint64_t shift;
  bool operator==(const affine&) const = default;
};
SPANWISE_STRUCT(affine, scale, shift)

}  // namespace

TEST_CASE_TEMPLATE("a floating-point sum has the same bits under every policy", T, float, double) {
  std::vector<std::int64_t> lengths(awkward_lengths.begin() + 1, awkward_lengths.end());
  lengths.insert(lengths.end(), {16, 64, 65536, 1234567});
  for (const std::int64_t n : lengths) {
    const auto x = random_values<T>(n, -1, 3);
    const T expected = T{0.25} + pairwise<T>(x);
    const sw::vector resident(x);
    for_each_policy(n, [&](const sw::any_policy& policy) {
      CHECK(sw::reduce(policy, x, T{0.25}) == expected);
      CHECK(sw::reduce(policy, resident, T{0.25}) == expected);
    });
  }
}

TEST_CASE_TEMPLATE("the least and greatest follow that order too, among zeros and NaN", T, float,
                   double) {
  constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  unsigned seed = 0;
  for (const auto& [low, high] : {std::pair<T, T>{-3, 5}, {-3, -1}, {2, 4}, {0, 0}}) {
    for (const T special : {T{0}, -T{0}, nan, -nan, std::numeric_limits<T>::infinity()}) {
      auto x = random_values<T>(5003, low, high, ++seed);
      for (const int k : random_values(6, 1, 5002, seed)) x[k] = x[k / 64 * 64] = special;
      const auto check = [&](auto op, T init) {
        const T expected = op(init, pairwise<T>(x, op));
        for (const sw::any_policy& policy : std::array<sw::any_policy, 2>{sw::host, sw::cpu})
          CHECK(sw::detail::bits_of(sw::reduce(policy, x, init, op)) ==
                sw::detail::bits_of(expected));
      };
      check(sw::maximum{}, -9);
      check(sw::minimum{}, 9);
    }
  }
}

TEST_CASE("a dot product is not contracted, at any group size") {
  const auto a = random_values(4097, -1.F, 1.F);
  const auto b = random_values(4097, -1.F, 1.F, 2);
  std::vector<float> products(a.size());
  std::transform(a.begin(), a.end(), b.begin(), products.begin(), std::multiplies{});
  const float expected = pairwise<float>(products);
  for_each_policy(4097, [&](const sw::any_policy& policy) {
    CHECK(sw::transform_reduce(policy, a, b, 0.F) == expected);
    for (const int group : {12, 64})
      CHECK(sw::transform_reduce(policy.work_group(group), a, b, 0.F) == expected);
  });
}

TEST_CASE("a reduction that also accumulates keeps the order") {
  for (const std::int64_t n : {1, 2, 3, 7, 4097, 100003}) {
    const auto x = random_values(n, -1.F, 3.F);
    for_each_policy(n, [&](const sw::any_policy& policy) {
      std::vector<int> seen(1);
      const auto body = [](auto, auto each, auto counts) {
        counts.add(0, 1);
        return each;
      };
      CHECK(sw::parallel_reduce(policy, n, 0.F, std::plus{}, body, x, sw::accumulate(seen)) ==
            pairwise<float>(x));
      CHECK(seen[0] == n);
    });
  }
}

TEST_CASE("init is used once, and sets the type") {
  for_each_policy(3, [](const sw::any_policy& policy) {
    CHECK(sw::reduce(policy, std::vector<int>{}, 7) == 7);
    CHECK(sw::reduce(policy, std::vector<std::uint8_t>{200, 200, 200}, 0U) == 600);
  });
  for_each_policy(20000, [](const sw::any_policy& policy) {
    CHECK(sw::reduce(policy, std::vector(20000, 1), 5) == 20005);
  });
}

TEST_CASE("operands stay in order") {
  const auto compose = [](auto first, auto second) {
    return sw::make<affine>(first.scale * second.scale,
                            sw::cast<std::uint32_t>(first.shift * second.scale + second.shift));
  };
  for (const std::int64_t n : awkward_lengths) {
    std::vector<affine> steps;
    for (const std::uint32_t k : random_values<std::uint32_t>(n, 0, UINT32_MAX))
      steps.push_back({k | 1, k / 3});
    const affine expected = std::accumulate(steps.begin(), steps.end(), affine{3, 4}, compose);
    for_each_policy(n, [&](const sw::any_policy& policy) {
      CHECK((sw::reduce(policy, steps, affine{3, 4}, compose) == expected));
    });
  }
  std::vector<std::string> letters;
  std::string joined = ">";
  for (const char letter : random_values(5000, 'a', 'z')) joined += letters.emplace_back(1, letter);
  CHECK(sw::reduce(sw::host, letters, std::string(">")) == joined);
}

TEST_CASE("the operator sees only real values") {
  const auto strict = [](auto a, auto b) {
    if (a % 32 != 0 || b % 32 != 0 || a <= 0 || b <= 0) throw std::logic_error("garbage");
    return a + b;
  };
  for_each_policy(257, [&](const sw::any_policy& policy) {
    std::vector x(257, 32);
    CHECK(sw::reduce(policy, x, 32, strict) == 258 * 32);
    x[100] = 1;
    CHECK_THROWS_AS(static_cast<void>(sw::reduce(policy, x, 32, strict)), std::logic_error);
  });
}

TEST_CASE("ties and infinities") {
  constexpr float lowest = -std::numeric_limits<float>::infinity();
  const auto first_smallest = [](auto a, auto b) { return b.first < a.first ? b : a; };
  const auto with_index = [](auto i, auto x) { return std::pair(x, i); };
  const auto many = random_values(4097, 0, 50);
  for_each_policy(4097, [&](const sw::any_policy& policy) {
    CHECK(sw::reduce(policy, std::vector{lowest, lowest}, lowest, sw::maximum{}) == lowest);
    CHECK(sw::reduce(policy, std::vector{-2.F, -1.F}, lowest, sw::maximum{}) == -1);
    for (const std::vector<int>& x : {std::vector{0, 5, 0}, many}) {
      const auto found = sw::parallel_reduce(policy, x.size(), std::pair(99, std::int64_t{-1}),
                                             first_smallest, with_index, x);
      CHECK(found.second == std::ranges::min_element(x) - x.begin());
    }
  });
}

TEST_CASE("bools reduce, and a reducing body may also write and loop") {
  const auto x = random_values(33 * 9, 0, 20);
  for_each_policy(297, [&](const sw::any_policy& policy) {
    for (const int bound : {20, 21}) {
      CHECK(sw::transform_reduce(policy, x, true, std::logical_and{},
                                 [bound](auto v) { return v < bound; }) == (bound == 21));
    }
    std::vector<int> triangles(x.size());
    const std::int64_t rows = sw::parallel_reduce(
        policy, sw::extent{33, 9}, std::int64_t{0}, std::plus<std::int64_t>{},
        [](auto at, auto n, auto& out) {
          out = 0;
          sw::for_(n, [&](auto j) { out += j; });
          return at[0];
        },
        x, triangles);
    CHECK(rows == 9 * 33 * 32 / 2);
    for (std::size_t i = 0; i < x.size(); ++i) REQUIRE(triangles[i] == x[i] * (x[i] - 1) / 2);
  });
}

TEST_CASE("counts pass 32 bits") {
  constexpr std::int64_t n = (std::int64_t{1} << 32) + 5;
  const auto body = [](auto i) { return (i >> 32) * 1000 + 1; };
  for (const sw::any_policy& policy :
       {sw::any_policy(sw::cpu), sw::any_policy(sw::split(sw::host, sw::cpu, sw::gpu))}) {
    CHECK(sw::parallel_reduce(policy, n, std::int64_t{0}, std::plus{}, body) == n + 5000);
  }
}
