#include <limits>

#include "support.hpp"

namespace {

template <class Range, class Iterator>
std::int64_t index_of(const Range& range, Iterator found) {
  return found - range.begin();
}

}  // namespace

TEST_SUITE("searches") {
  TEST_CASE("counts and finds") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      const auto values = random_values<int>(n, 0, static_cast<int>(n));
      for (const int limit : {-1, 2, static_cast<int>(n / 2), static_cast<int>(n)}) {
        const auto is_low = [limit](auto x) { return x >= 0 && x <= limit; };
        CHECK(sw::count_if(policy, values, is_low) == std::ranges::count_if(values, is_low));
        CHECK(sw::find_if(policy, values, is_low) ==
              index_of(values, std::ranges::find_if(values, is_low)));
        CHECK(sw::any_of(policy, values, is_low) == std::ranges::any_of(values, is_low));
        CHECK(sw::none_of(policy, values, is_low) == std::ranges::none_of(values, is_low));
        CHECK(sw::all_of(policy, values, is_low) == std::ranges::all_of(values, is_low));
        CHECK(sw::count(policy, values, limit) == std::ranges::count(values, limit));
        CHECK(sw::find(policy, values, limit) ==
              index_of(values, std::ranges::find(values, limit)));
      }
    });
  }

  TEST_CASE("equal and is_sorted see one element out of place") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      auto sorted = random_values(n, 0, 999);
      std::ranges::sort(sorted);
      CHECK(sw::is_sorted(policy, sorted));
      CHECK(sw::equal(policy, sorted, sw::vector<int>(sorted)));
      CHECK_FALSE(sw::equal(policy, sorted, std::vector<int>(n + 1)));
      for (const std::int64_t place : {std::int64_t{1}, n / 2, n - 1}) {
        if (place < 1 || place >= n) continue;
        auto spoiled = sorted;
        spoiled[place] = -1;
        CHECK_FALSE(sw::is_sorted(policy, spoiled));
        CHECK_FALSE(sw::equal(policy, sorted, spoiled));
      }
    });
  }

  TEST_CASE("extremes break ties as std does") {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const auto check = [](const sw::any_policy& policy, const std::vector<float>& values) {
      CHECK(sw::min_element(policy, values) == index_of(values, std::ranges::min_element(values)));
      CHECK(sw::max_element(policy, values) == index_of(values, std::ranges::max_element(values)));
      const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
      CHECK(sw::minmax_element(policy, values) ==
            std::pair(index_of(values, least), index_of(values, greatest)));
    };
    for_each_policy_and_length([&](const sw::any_policy& policy, std::int64_t n) {
      std::vector<float> stairs;
      stairs.reserve(static_cast<std::size_t>(n));
      for (std::int64_t i = 0; i < n; ++i) stairs.push_back(std::floor(static_cast<float>(i) / 70));
      check(policy, stairs);
      check(policy, {stairs.rbegin(), stairs.rend()});
      auto values = random_values(n, -1.F, 1.F);
      for (float& value : values) value = std::round(value * static_cast<float>(n) / 8);
      check(policy, values);
    });
    for_each_policy(3, [&](const sw::any_policy& policy) {
      check(policy, {0, 5, 0});
      check(policy, {-infinity, -infinity});
      check(policy, {-2, -1});
    });
  }

  TEST_CASE("bounds of many keys") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      auto table = random_values<int>(n, 0, static_cast<int>(n));
      std::ranges::sort(table, std::greater<>{});
      const auto keys = random_values<int>(300, -2, static_cast<int>(n + 2), 2);
      std::vector<std::int64_t> lower(300);
      std::vector<int> upper(300);
      sw::lower_bound(policy, table, keys, lower, std::greater<>{});
      sw::upper_bound(policy, table, keys, upper, std::greater<>{});
      int wrong = 0;
      for (std::size_t k = 0; k < keys.size(); ++k) {
        const auto run = std::ranges::equal_range(table, keys[k], std::greater<>{});
        wrong += lower[k] != index_of(table, run.begin()) || upper[k] != index_of(table, run.end());
      }
      CHECK(wrong == 0);
    });
  }

  TEST_CASE("histograms leave out what is outside") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      const auto wholes = random_values(n, -1000, 6000);
      for (const int bins : {7, 5000}) {
        std::vector<int> expected(bins);
        for (const int x : wholes) {
          if (x >= -300 && x < 5011) ++expected[(x + 300) * bins / 5311];
        }
        sw::vector<int> counts(bins, 99);
        sw::histogram(policy, wholes, counts, -300, 5011);
        CHECK(first_difference(counts.read(), expected) == -1);
      }

      auto reals = random_values(n, -1.F, 5.F);
      if (n > 1) reals[1] = std::numeric_limits<float>::quiet_NaN();
      std::vector<std::int64_t> expected(256);
      for (const float x : reals) {
        if (x >= 0 && x < 4) ++expected[static_cast<std::size_t>(x * 64)];
      }
      std::vector<std::int64_t> counts(256, 99);
      sw::histogram(policy, reals, counts, 0, 4);
      CHECK(first_difference(counts, expected) == -1);

      const auto bytes = random_values<std::uint8_t>(n, 0, 255);
      std::ranges::fill(expected, 0);
      for (const std::uint8_t x : bytes) ++expected[x];
      sw::histogram(policy, bytes, counts);
      CHECK(first_difference(counts, expected) == -1);
    });
    std::vector<int> none;
    std::vector<int> one(1);
    check_throws<sw::argument_error>("not 0", [&] { sw::histogram(sw::host, one, none); });
    check_throws<sw::argument_error>("below the high",
                                     [&] { sw::histogram(sw::host, none, one, 2, 2); });
  }
}
