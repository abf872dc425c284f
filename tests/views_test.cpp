#include <tuple>

#include "support.hpp"

namespace views = sw::views;

TEST_SUITE("views") {
  TEST_CASE("a chain of views is one kernel, and moves only its leaves") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      const auto a = random_values(2 * n + 5, -99, 99);
      const sw::vector<int> b(random_values(n, -99, 99, 2));
      const int scale = 3;
      const auto chain = views::transform(
          views::zip(views::strided(views::slice(a, 3, 3 + 2 * n), 2), b, views::iota(7, 7 + n)),
          [scale](auto all) {
            auto [x, y, i] = all;
            return x * y * scale + i;
          });
      std::int64_t expected = 0;
      {
        const auto y = b.read();
        for (std::int64_t i = 0; i < n; ++i) expected += a[3 + 2 * i] * y[i] * scale + 7 + i;
      }
      sw::report report;
      CHECK(sw::reduce(policy.report_to(report), chain) == expected);
      CHECK(total(report, &sw::engine_report::items) == n);
      CHECK(uploaded(report) <= 12 * n);
      CHECK(downloaded(report) == 0);
    });
  }

  TEST_CASE("zips, strides and slices are written in place, and nothing beside them") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      auto first = random_values(n + 2, -99, 99);
      auto second = random_values(3 * n, -9.F, 9.F);
      sw::vector<int> x(first);
      std::vector<float> y = second;
      sw::for_each(policy, views::zip(views::slice(x, 1, n + 1), views::strided(y, 3)),
                   [](auto pair) {
                     auto [whole, real] = pair;
                     if (whole > 0) real += sw::cast<float>(whole);
                     whole = -whole;
                   });
      for (std::int64_t i = 0; i < n; ++i) {
        if (first[i + 1] > 0) second[3 * i] += static_cast<float>(first[i + 1]);
        first[i + 1] = -first[i + 1];
      }
      CHECK(first_difference(x.read(), first) == -1);
      CHECK(first_difference(y, second) == -1);
    });
  }

  TEST_CASE("a rectangle of a grid with a pitch") {
    constexpr std::int64_t pitch = 41;
    const auto before = random_values(30 * pitch, 0, 999);
    for_each_policy(1000, [&](const sw::any_policy& policy) {
      sw::vector<int> cells(before);
      const auto part = views::grid(cells, sw::extent{30, 37}, pitch).sub(2, 5, sw::extent{21, 19});
      sw::parallel_for(
          policy, part.extent(), [](auto index, auto& cell) { cell += 1000 * index[0] + index[1]; },
          part);
      std::vector<int> expected = before;
      std::vector<int> flat;
      for (int row = 0; row < 21; ++row) {
        for (int column = 0; column < 19; ++column)
          flat.push_back(expected[(2 + row) * pitch + 5 + column] += 1000 * row + column);
      }
      std::vector<int> thirds(100);
      CHECK(sw::copy(policy, views::strided(views::slice(part, 50, 350), 3), thirds) == 100);
      for (int k = 0; k < 100; ++k) REQUIRE(thirds[k] == flat[50 + 3 * k]);
      CHECK(first_difference(cells.read(), expected) == -1);
    });
  }

  TEST_CASE("two slices of one vector are separate ranges") {
    for_each_policy(600, [](const sw::any_policy& policy) {
      auto expected = random_values(600, 0, 99);
      sw::vector<int> all(expected);
      sw::copy(policy, views::slice(all, 1, 300), views::slice(all, 300, 599));
      std::copy_n(expected.begin() + 1, 299, expected.begin() + 300);
      check_throws<sw::argument_error>("overlaps", [&] {
        sw::copy(policy, views::slice(all, 0, 300), views::slice(all, 1, 301));
      });
      CHECK(first_difference(all.read(), expected) == -1);
    });
  }

  TEST_CASE("fill, iota, reverse, gather, scatter and adjacent_difference") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      const auto in = random_values(n, -999, 999);
      std::vector<int> expected(n, 7);
      std::vector<int> out(n);
      sw::fill(policy, out, 7);
      CHECK(first_difference(out, expected) == -1);

      std::vector<int> map(n);
      sw::iota(policy, map);
      std::iota(expected.begin(), expected.end(), 0);
      REQUIRE(first_difference(map, expected) == -1);
      std::shuffle(map.begin(), map.end(), std::mt19937(1));
      sw::gather(policy, map, in, out);
      for (std::int64_t i = 0; i < n; ++i) expected[i] = in[map[i]];
      CHECK(first_difference(out, expected) == -1);
      sw::vector<int> back(n);
      sw::scatter(policy, out, map, back);
      sw::reverse(policy, back);
      std::reverse_copy(in.begin(), in.end(), expected.begin());
      CHECK(first_difference(back.read(), expected) == -1);

      CHECK(sw::adjacent_difference(policy, back, back) == n);
      std::adjacent_difference(expected.begin(), expected.end(), expected.begin());
      CHECK(first_difference(back.read(), expected) == -1);
    });
  }

  TEST_CASE("views that do not fit are refused") {
    std::vector<int> ten(10);
    std::vector<int> nine(9, 10);
    using sw::argument_error;
    check_throws<argument_error>("from 4 to 11", [&] { views::slice(ten, 4, 11); });
    check_throws<argument_error>("at least 1", [&] { views::strided(ten, 0); });
    check_throws<argument_error>("10 and 9", [&] { views::zip(ten, nine); });
    check_throws<argument_error>("from 3 up to 2", [&] { views::iota(3, 2); });
    check_throws<argument_error>("does not fit", [&] { views::grid(ten, sw::extent{3, 3}, 4); });
    check_throws<argument_error>("pitch", [&] { views::grid(ten, sw::extent{2, 3}, 2); });
    check_throws<argument_error>("at row 1", [&] {
      static_cast<void>(views::grid(ten, sw::extent{2, 5}).sub(1, 0, sw::extent{2, 2}));
    });
    check_throws<argument_error>("argument 2 has 5 elements", [&] {
      sw::parallel_for(
          sw::host, 9, [](auto, auto, auto) {}, views::zip(nine, nine), views::strided(ten, 2));
    });
    for_each_policy(10, [&](const sw::any_policy& policy) {
      check_throws<argument_error>("the output has 9", [&] { sw::copy(policy, ten, nine); });
      std::vector<int> out(9);
      check_throws<sw::index_error>("index 10", [&] { sw::gather(policy, nine, ten, out); });
      std::vector<std::int8_t> late(2000, 3);
      late[1500] = -1;
      out.resize(late.size());
      check_throws<sw::index_error>("index -1",
                                    [&] { sw::gather(policy, late, std::vector(300, 0), out); });
    });
    CHECK(nine == std::vector(9, 10));
  }
}
