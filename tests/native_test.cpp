// The host's loops, built for this processor: with AVX2 or AVX-512 they take paths of their own.

#include "support.hpp"

TEST_CASE_TEMPLATE("a sum keeps its order", T, float, double) {
  for (const std::int64_t n : {255, 256, 4097, 1234567}) {
    const auto x = random_values<T>(n, -1, 3);
    CHECK(sw::reduce(sw::host, x) == pairwise<T>(x));
    CHECK(sw::transform_reduce(sw::host, x, T{}, std::plus{}, [](T v) { return v; }) ==
          pairwise<T>(x));
  }
  CHECK(std::signbit(sw::reduce(sw::host, std::vector(777, -T{}), -T{})));
}

TEST_CASE_TEMPLATE("an extreme keeps its order among NaN and zeros", T, float, double) {
  using limits = std::numeric_limits<T>;
  const auto is_same = [](T a, T b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  };
  const auto check = [&](const std::vector<T>& x, auto op, T init) {
    const T expected = op(init, pairwise<T>(x, op));
    const auto middle = [](auto, auto near) { return near(0); };
    CHECK(is_same(sw::reduce(sw::host, x, init, op), expected));
    CHECK(is_same(sw::transform_reduce(sw::host, x, init, op, [](T v) { return v; }), expected));
    CHECK(is_same(sw::parallel_reduce(sw::host, x.size(), init, op, middle, sw::window(x, 1)),
                  expected));
  };
  for (const T odd : {limits::quiet_NaN(), T{}, -T{}, limits::infinity(), limits::max(), T{1}}) {
    for (const int n : {1, 31, 128, 5000}) {
      for (int place = 0; place < n; place += 1 + place / 40) {
        auto x = random_values<T>(n, -9, -1);
        x[(place * 7 + 3) % n] = T{};
        x[(place + 1) % n] /= -4;  // A NaN before it can hide the greatest value.
        x[place] = odd;
        for (const bool ends_at_zero : {false, true}) {
          if (ends_at_zero) x[(place + 1) % n] = -T{};
          check(x, sw::maximum{}, -limits::infinity());
          for (T& each : x) each = -each;
          check(x, sw::minimum{}, limits::infinity());
          for (T& each : x) each = -each;
        }
      }
    }
    check(std::vector(300, -odd), sw::maximum{}, -limits::infinity());
    check(std::vector(300, odd), sw::minimum{}, limits::infinity());
  }
}

TEST_CASE_TEMPLATE("a segment of each length keeps its order", T, float, double) {
  std::vector offsets{0};
  for (int length = 1; length < 1100; ++length) offsets.push_back(offsets.back() + length);
  const auto x = random_values<T>(offsets.back(), -1, 3);
  std::vector<T> expected;
  for (std::size_t k = 1; k < offsets.size(); ++k)
    expected.push_back(pairwise<T>({x.begin() + offsets[k - 1], x.begin() + offsets[k]}));
  std::vector<T> sums(expected.size());
  sw::reduce_segments(sw::host, x, offsets, sums);
  CHECK(first_difference(sums, expected) == -1);
  sw::reduce_segments(sw::host, x, offsets, sums, T{}, [](T a, T b) { return a + b; });
  CHECK(first_difference(sums, expected) == -1);
}

TEST_CASE_TEMPLATE("selections move whole structs", T, std::array<int, 3>, std::array<int, 4>) {
  const auto is_low = [](const T& x) { return x[1] < 40; };
  for (const std::int64_t n : awkward_lengths) {
    const auto fields = random_values(4 * n, 0, 99);
    std::vector<T> actual(fields.size() / 4);
    for (std::size_t k = 0; k < actual.size(); ++k)
      std::copy_n(&fields[4 * k], T{}.size(), actual[k].begin());
    auto expected = actual;
    sw::stable_partition(sw::host, actual, is_low);
    std::stable_partition(expected.begin(), expected.end(), is_low);
    CHECK(first_difference(actual, expected) == -1);
  }
}

TEST_CASE_TEMPLATE("a sort of each short length is stable", T, std::int8_t, unsigned, double) {
  for (int n = 0; n < 150; ++n) {
    std::vector<T> keys;
    for (const int key : random_values(n, -20, 20)) keys.push_back(static_cast<T>(key));
    std::vector<int> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    auto expected = order;
    std::ranges::stable_sort(expected, {}, [&](int k) { return keys[k]; });
    sw::sort_by_key(sw::host, keys, order);
    CHECK((order == expected && std::ranges::is_sorted(keys)));
  }
}

TEST_CASE_TEMPLATE("scans and selections equal std::", T, std::uint8_t, std::int16_t, int,
                   std::int64_t) {
  const auto is_low = [](auto x) { return x < 40; };
  for (const std::int64_t n : awkward_lengths) {
    auto actual = random_values<T>(n, 0, 99);
    auto expected = actual;
    sw::stable_partition(sw::host, actual, is_low);
    std::stable_partition(expected.begin(), expected.end(), is_low);
    CHECK(first_difference(actual, expected) == -1);
    sw::inclusive_scan(sw::host, actual, actual);
    std::inclusive_scan(expected.begin(), expected.end(), expected.begin());
    CHECK(first_difference(actual, expected) == -1);
  }
}

TEST_CASE("bytes are gathered from a table of any size") {
  for (const int entries : {1, 100, 256, 300}) {
    const auto table = random_values<std::uint8_t>(entries, 0, 255);
    for (const std::int64_t n : awkward_lengths) {
      auto actual = random_values<std::uint8_t>(n, 0, std::min(entries - 1, 255));
      auto expected = actual;
      for (std::uint8_t& each : expected) each = table[each];
      sw::gather(sw::host, actual, table, actual);
      CHECK(first_difference(actual, expected) == -1);
    }
  }
  std::vector<std::uint8_t> positions(5000);
  positions[3000] = 100;
  CHECK_THROWS_AS(sw::gather(sw::host, positions, std::vector<std::uint8_t>(100), positions),
                  sw::index_error);
}

TEST_CASE_TEMPLATE("fill sets a part of an array and no more", T, std::uint8_t, int, double) {
  for (const T value : {T(0), T(-0.0), T(-1), T(0x01010101), T(7)}) {
    for (const std::int64_t n : awkward_lengths) {
      auto actual = random_values<T>(n + 2, 1, 100);
      auto expected = actual;
      std::fill_n(expected.begin() + 1, n, value);
      sw::fill(sw::host, std::span(actual).subspan(1, static_cast<std::size_t>(n)), value);
      CHECK(
          std::ranges::equal(std::as_bytes(std::span(actual)), std::as_bytes(std::span(expected))));
    }
  }
}

struct line {
  float slope, x, y;
  bool operator==(const line&) const = default;
};
SPANWISE_STRUCT(line, slope, x, y)

TEST_CASE("no loop contracts a body or an operator") {
  const auto then = [](const auto& f, const auto& g) {
    return sw::make<line>(f.slope * g.slope, f.x * g.slope + g.x, f.y * g.slope + g.y);
  };
  const auto rounding_twice = [](const line& f, const line& g) {
    const volatile float second = f.x * g.slope;
    const volatile float third = f.y * g.slope;
    return line{f.slope * g.slope, second + g.x, third + g.y};
  };
  const auto x = random_values<float>(3000, 0, 2);
  std::vector<line> lines;
  for (std::size_t k = 0; k < x.size(); k += 3)
    lines.push_back({1 + x[k] / 99, x[k + 1], x[k + 2]});
  const line init{1, 0, 0};
  std::vector<line> out(1);
  for (std::size_t n = 1; n <= lines.size(); n += 1 + n / 4) {
    const std::span<const line> run = std::span(lines).first(n);
    const line expected = rounding_twice(init, pairwise(run, rounding_twice));
    CHECK(sw::reduce(sw::host, run, init, then) == expected);
    sw::reduce_each(sw::host, std::array{run}, out, init, then);
    CHECK(out[0] == expected);
    sw::reduce_segments(sw::host, run, std::array<std::size_t, 2>{0, n}, out, init, then);
    CHECK(out[0] == expected);
  }

  auto expected = lines;
  for (line& f : expected) f = rounding_twice(rounding_twice(f, f), rounding_twice(f, f));
  sw::for_each(sw::host, sw::views::strided(lines, 1),
               [then](auto& f) { sw::for_(2, [&](auto) { f = then(f, f); }); });
  CHECK(lines == expected);
}
