#include <span>

#include "support.hpp"

TEST_SUITE_BEGIN("arguments");

TEST_CASE("blocks and whole multiply a matrix by a vector") {
  for (const auto& size :
       {std::pair{33, 7}, std::pair{3, 0}, std::pair{5003, 40}, std::pair{20, 3000}}) {
    const std::int64_t rows = size.first;
    const std::int64_t columns = size.second;
    const auto matrix = random_values(rows * columns, -9, 9);
    const auto x = random_values(columns, -9, 9, 2);
    std::vector<int> expected;
    expected.reserve(static_cast<std::size_t>(rows));
    for (std::int64_t r = 0; r < rows; ++r)
      expected.push_back(std::inner_product(x.begin(), x.end(), matrix.begin() + r * columns, 0));
    for_each_policy(rows * columns, [&](const sw::any_policy& policy) {
      std::vector y(expected.size(), -1);
      sw::parallel_for(
          policy, rows,
          [](auto, auto row, auto column, auto& sum) {
            sum = 0;
            sw::for_(row.size(), [&](auto j) { sum += row[j] * column[j]; });
          },
          sw::blocks(matrix, columns), sw::whole(x), y);
      CHECK(y == expected);
    });
  }
}

TEST_CASE("auto copies an element of a view, and auto& aliases it") {
  const auto initial = random_values(4 * 257, 0, 99);
  const auto body = [](auto, auto& b) {
    auto copy = b[0];
    auto& alias = b[1];
    copy += 1000;
    alias += copy;
    if (b[1] % 2 == 0) std::swap(b[1], b[2]);
  };
  auto expected = initial;
  for (std::size_t i = 0; i < 257; ++i) {
    std::span<int> block(&expected[4 * i], 4);
    body(i, block);
  }
  for_each_policy(257, [&](const sw::any_policy& policy) {
    auto values = initial;
    sw::parallel_for(policy, 257, body, sw::blocks(values, sw::constant<4>));
    CHECK(values == expected);
  });
}

TEST_CASE("a guarded access does not happen for the indices that skip it") {
  const auto a = random_values(257, 1, 99);
  for_each_policy(257, [&](const sw::any_policy& policy) {
    for (const sw::any_policy& variant : {policy, policy.unchecked()}) {
      std::vector<int> out(257);
      sw::parallel_for(
          variant, 257, [](auto i, auto all, auto& y) { y = i > 0 ? all[i - 1] : -1; },
          sw::whole(a), out);
      CHECK(out[0] == -1);
      CHECK(std::equal(a.begin(), a.end() - 1, out.begin() + 1));
    }
  });
}

TEST_CASE("scattered writes from several engines are merged") {
  for (const std::int64_t n : {33, 4097, 100003}) {
    std::vector<int> targets(static_cast<std::size_t>(2 * n));
    std::iota(targets.begin(), targets.end(), 0);
    std::shuffle(targets.begin(), targets.end(), std::mt19937(1));
    targets.resize(static_cast<std::size_t>(n));
    const auto initial = random_values<std::uint8_t>(2 * n, 0, 255);
    auto expected = initial;
    for (const int target : targets) ++expected[static_cast<std::size_t>(target)];
    for_each_policy(n, [&](const sw::any_policy& policy) {
      const auto body = [](auto, auto target, auto all) { ++all[target]; };
      auto plain = initial;
      sw::vector resident(initial);
      sw::parallel_for(policy, n, body, targets, sw::whole(plain));
      sw::parallel_for(policy, n, body, targets, sw::whole(resident));
      CHECK(first_difference(plain, expected) == -1);
      CHECK(first_difference(resident.read(), expected) == -1);
    });
  }
}

TEST_CASE("segments multiply a CSR matrix, with empty and very long rows") {
  for (const std::int64_t rows : {1, 257, 6000}) {
    auto lengths = random_values(rows, 0, 6);
    if (rows > 5000) lengths[3000] = 150000;
    std::vector offsets{2};
    for (const int length : lengths) offsets.push_back(offsets.back() + length);
    const auto values = random_values(offsets.back() + 3, -9, 9);
    const auto columns = random_values<std::uint16_t>(offsets.back() + 3, 0, 49, 2);
    const auto x = random_values(50, -9, 9, 3);
    std::vector<int> expected(lengths.size());
    auto negated = values;
    for (std::size_t r = 0; r < lengths.size(); ++r) {
      for (auto j = static_cast<std::size_t>(offsets[r]);
           j < static_cast<std::size_t>(offsets[r + 1]); ++j) {
        expected[r] += values[j] * x[columns[j]];
        negated[j] = -values[j];
      }
    }
    const auto body = [](auto, auto v, auto c, auto all, auto& y) {
      y = 0;
      sw::for_(v.size(), [&](auto j) {
        y += v[j] * all[c[j]];
        v[j] = -v[j];
      });
    };
    for_each_policy(rows, [&](const sw::any_policy& policy) {
      std::vector<int> y(lengths.size());
      auto plain = values;
      sw::parallel_for(policy, rows, body, sw::segments(plain, offsets),
                       sw::segments(columns, offsets), sw::whole(x), y);
      CHECK(y == expected);
      CHECK(first_difference(plain, negated) == -1);

      sw::vector resident(values);
      const sw::vector bounds(offsets);
      sw::parallel_for(policy, rows, body, sw::segments(resident, bounds),
                       sw::segments(columns, offsets), sw::whole(x), y);
      CHECK(y == expected);
      CHECK(first_difference(resident.read(), negated) == -1);
    });
  }
}

TEST_CASE("accumulate combines with what the range held") {
  for (const auto& size : {std::pair{999, 7}, std::pair{100003, 5}, std::pair{6000, 100000}}) {
    const std::int64_t n = size.first;
    const auto bins = static_cast<std::size_t>(size.second);
    const auto keys = random_values(n, 0, size.second - 1);
    const auto amounts = random_values(n, -100, 100, 2);
    const std::tuple initial{
        std::vector<int>(bins, 5),           std::vector<float>(bins, 0.5F),
        std::vector<double>(bins, 0),        std::vector<std::int16_t>(bins, 7),
        std::vector<std::uint64_t>(bins, 1), std::vector<std::uint8_t>(bins, 3)};
    auto expected = initial;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      auto& [counts, sums, lows, highs, wide, parity] = expected;
      const auto k = static_cast<std::size_t>(keys[i]);
      ++counts[k];
      sums[k] += static_cast<float>(amounts[i]);
      lows[k] = std::min<double>(lows[k], amounts[i]);
      highs[k] = std::max(highs[k], static_cast<std::int16_t>(amounts[i]));
      if (amounts[i] > 0) wide[k] += std::uint64_t{1} << 40;
      parity[k] ^= static_cast<std::uint8_t>(amounts[i]);
    }
    for_each_policy(n, [&](const sw::any_policy& policy) {
      auto actual = initial;
      sw::parallel_for(
          policy, n,
          [](auto, auto key, auto amount, auto counts, auto sums, auto lows, auto highs, auto wide,
             auto parity) {
            counts.add(key, 1);
            sums.add(key, amount);
            lows.add(key, amount);
            highs.add(key, amount);
            if (amount > 0) wide.add(key, std::uint64_t{1} << 40);
            parity.add(key, amount);
          },
          keys, amounts, sw::accumulate(std::get<0>(actual)), sw::accumulate(std::get<1>(actual)),
          sw::accumulate(std::get<2>(actual), sw::minimum{}),
          sw::accumulate(std::get<3>(actual), sw::maximum{}), sw::accumulate(std::get<4>(actual)),
          sw::accumulate(std::get<5>(actual), std::bit_xor{}));
      CHECK((actual == expected));
    });
  }
}

TEST_CASE("one range may be passed twice, and read-only ranges may overlap") {
  const auto initial = random_values(301, 0, 99);
  for_each_policy(300, [&](const sw::any_policy& policy) {
    auto x = initial;
    sw::parallel_for(
        policy, 301,
        [](auto, const auto& a, auto& b) {
          b += 1;
          b += a;
        },
        std::as_const(x), x);
    for (std::size_t i = 0; i < x.size(); ++i) REQUIRE(x[i] == 2 * (initial[i] + 1));

    // These start one element past an aligned address, too.
    std::vector steps(302, -1);
    const std::span all(x);
    sw::parallel_for(
        policy, 300, [](auto, auto a, auto b, auto& step) { step = b - a; }, all.first(300),
        all.last(300), std::span(steps).subspan(1, 300));
    for (std::size_t i = 0; i < 300; ++i) REQUIRE(steps[i + 1] == x[i + 1] - x[i]);
    CHECK(steps.front() + steps.back() == -2);
  });
}

TEST_CASE("an index out of range throws, and the next call works") {
  const std::vector table{10, 20, 30};
  const auto lookup = [](auto, auto key, auto all, auto& y) { y = all[key]; };
  for_each_policy(257, [&](const sw::any_policy& policy) {
    std::vector keys(257, 1);
    std::vector<int> y(257);
    for (const int bad : {3, -1}) {
      keys[130] = bad;
      check_throws<sw::index_error>(
          "index " + std::to_string(bad) + " is out of range for a view of 3",
          [&] { sw::parallel_for(policy, 257, lookup, keys, sw::whole(table), y); });
    }
    check_throws<sw::index_error>("view of 0", [&] {
      sw::parallel_for(policy, 257, lookup, keys, sw::whole(std::span(table).first(0)), y);
    });
    keys[130] = 1;
    sw::parallel_for(policy, 257, lookup, keys, sw::whole(table), y);
    CHECK(y == std::vector(257, 20));

    const auto count = [](auto, auto run, auto& size) { size = run.size(); };
    for (const std::vector<int>& offsets :
         {std::vector{0, 2, 1, 3}, std::vector{0, 1, 2, 4}, std::vector{-1, 0, 1, 2}}) {
      check_throws<sw::index_error>("offsets must ascend", [&] {
        sw::parallel_for(policy, 3, count, sw::segments(table, offsets), std::span(y).first(3));
      });
    }
  });
}

TEST_CASE("wrong lengths and overlaps are refused, and nothing changes") {
  const auto initial = random_values(34, 0, 99);
  const auto copy = [](auto, auto from, auto& to) { to = from; };
  for_each_policy(33, [&](const sw::any_policy& policy) {
    auto x = initial;
    const std::span all(x);
    check_throws<sw::argument_error>("argument 2 has 34 elements, but an extent of 33", [&] {
      sw::parallel_for(policy, 33, copy, all.first(33), all);
    });
    check_throws<sw::argument_error>("argument 2 is written, and overlaps argument 1", [&] {
      sw::parallel_for(policy, 33, copy, all.first(33), all.last(33));
    });
    check_throws<sw::argument_error>("overlaps", [&] {
      sw::parallel_for(policy, 34, [](auto i, auto w, auto v) { w[33 - i] = v; }, sw::whole(x), x);
    });
    check_throws<sw::argument_error>(
        "8 blocks of 4", [&] { sw::parallel_for(policy, 8, [](auto, auto) {}, sw::blocks(x, 4)); });
    CHECK(x == initial);
  });
  auto x = initial;
  check_throws<sw::argument_error>("overlaps", [&] {
    sw::parallel_for(sw::host, 33, copy, std::span(x).first(33), std::span(x).last(33));
  });
  check_throws<sw::argument_error>("overlaps", [&] {
    sw::parallel_for(
        sw::host.threads(1), 34, [](auto i, auto w, auto v) { w[33 - i] = v; }, sw::whole(x), x);
  });
  CHECK(x == initial);
  check_throws<sw::argument_error>("but is -1",
                                   [] { sw::parallel_for(sw::host, -1, [](auto) {}); });
  check_throws<sw::argument_error>(
      "2^62", [] { sw::parallel_for(sw::host, sw::extent{1LL << 40, 1LL << 40}, [](auto) {}); });
}
