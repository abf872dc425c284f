#include <stdexcept>

#include "support.hpp"

TEST_SUITE_BEGIN("control");

TEST_CASE("native branches, short circuits and early returns") {
  check_function(
      [](auto x, auto y) {
        int plain = 1;
        if (x > 3 && y < 0) plain = 5;
        if (x == 0 || 12 / x > y) plain *= 3;
        auto sum = (x != 0 ? 12 / x : -1) + plain;
        if (y > 5) return sum * 2;
        const bool odd = (y & 1) != 0;
        return odd ? sum - y : std::max(sum, y);
      },
      random_values(999, -6, 6), random_values(999, -9, 9, 2));
}

TEST_CASE("?: picks the common type") {
  check_function([](auto x, auto y) { return (x > 0 ? x : y) + (x > 2 ? 1 : y); },
                 random_values(99, -5, 5), random_values(99, 0.0, 1.0));
}

TEST_CASE("256 paths merge back into short code") {
  const auto body = [scale = 3, bits = std::array{1, 2, 4, 8, 16, 32, 64, 128}](auto x) {
    auto y = x;
    for (const int& bit : bits) {
      if (x & bit) y = y * scale + bit / (x | sw::constant<1>);
    }
    return y;
  };
  const auto x = random_values(600, 0, 255);
  check_function(body, x);

  sw::report report;
  std::vector<int> y(x.size());
  sw::transform(sw::cpu.report_to(report), x, y, body);
  CHECK(report.sources.at(0).size() < 40000);
}

TEST_CASE("if_ merges, nests and returns values") {
  check_function(
      [](auto x) {
        auto steps = sw::like(x, 0);
        for (int round = 0; round < 20; ++round) {
          sw::if_(
              x % 2 == 0, [&] { x /= 2; },
              [&] {
                if (x != 1) x = 3 * x + 1;
                sw::if_(x > 50, [&] { ++steps; });
              });
        }
        return std::pair(sw::if_(x > 4, [&] { return x; }, [] { return 0.5; }), steps);
      },
      random_values(333, 1, 500));
}

TEST_CASE("while_ runs each index its own number of rounds") {
  check_function(
      [limit = 40](auto cr, auto ci) {
        auto zr = cr;
        auto zi = ci;
        auto steps = sw::like(cr, 0);
        sw::while_([&] { return zr * zr + zi * zi < 4.F && steps < limit; },
                   [&] {
                     auto t = zr * zr - zi * zi + cr;
                     zi = 2.F * zr * zi + ci;
                     zr = t;
                     ++steps;
                   });
        return std::tuple(steps, zr, zi);
      },
      random_values(777, -2.F, 1.F), random_values(777, -1.F, 1.F, 2));
}

TEST_CASE("loops nest, break, swap and change their condition's variables") {
  check_function(
      [](auto n, auto m) {
        auto a = n;
        auto b = m;
        sw::while_([&] { return b != 0; },
                   [&] {
                     a %= b;
                     std::swap(a, b);
                   });
        auto pairs = sw::like(n, std::int64_t{0});
        sw::for_(n, [&](auto i) {
          sw::for_(i, m, [&](auto j) {
            if (j % 3 == 0 || i == 2) pairs += i * j;
            return pairs < 200;
          });
        });
        auto counter = m;
        sw::while_([&] { return --counter > 3; }, [] {});
        auto root = sw::like(n, 0);
        sw::while_([] { return true; }, [&] { return ++root, root * root < n; });
        return std::tuple(a, pairs, counter, root);
      },
      random_values(300, 0, 14), random_values(300, 0, 12, 2));
}

TEST_CASE("a loop whose bound is the same for all indices, under a branch") {
  for (const int rounds : {0, 1, 7}) {
    check_function(
        [rounds](auto x) {
          auto last = sw::like(x, -1);
          if (x > 0.5F) {
            sw::for_(sw::like(x, rounds), [&](auto j) {
              sw::if_(j % 2 == 0, [&] { x = x * 0.5F + sw::cast<float>(100 / (j + 1)); });
              last = j;
            });
          }
          sw::for_(3, [&](auto j) { x += sw::cast<float>(j); });
          return std::pair(x, last);
        },
        random_values(100, 0.F, 1.F));
  }
}

TEST_CASE("long chains of arithmetic, which a CPU runs several vectors at a time") {
  for (const std::int64_t n : {1, 127, 1000}) {
    check_function(
        [](auto x, auto k) {
          for (int round = 0; round < 10; ++round) x = sw::fma(sw::abs(x), 0.9F, -0.3F);
          for (int round = 0; round < 8; ++round) k = sw::bit_cast<int>(x + sw::cast<float>(k & 7));
          return sw::select(sw::isnan(x), 0, k);
        },
        random_values(n, -4.F, 4.F), random_values(n, 0, 99));
  }
}

TEST_CASE("a throw reaches the caller only if some index takes its path") {
  const auto body = [](auto, auto x, auto& y) {
    if (x < 0) throw std::domain_error("negative");
    sw::for_(x, [&](auto j) {
      if (j == 50) throw std::length_error("long");
      y += j;
    });
  };
  for_each_policy(257, [&](const sw::any_policy& policy) {
    std::vector x(257, 4);
    std::vector y(257, 0);
    x[200] = -1;
    CHECK_THROWS_AS(sw::parallel_for(policy, 257, body, x, y), std::domain_error);
    x[200] = 51;
    CHECK_THROWS_AS(sw::parallel_for(policy, 257, body, x, y), std::length_error);
    x[200] = 4;
    y.assign(257, 1);
    sw::parallel_for(policy, 257, body, x, y);
    CHECK(y == std::vector(257, 7));
  });
}
