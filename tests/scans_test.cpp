#include <stdexcept>

#include "support.hpp"

namespace {

/// x -> scale * x + shift. Composing them is associative, and not commutative.
struct linear_map {
  std::uint8_t tag;
  std::uint64_t scale;
  std::uint32_t shift;
  bool operator==(const linear_map&) const = default;
};
SPANWISE_STRUCT(linear_map, tag, scale, shift)

constexpr auto then = [](auto f, auto g) {
  return sw::make<linear_map>(f.tag, f.scale * g.scale,
                              f.shift * sw::cast<std::uint32_t>(g.scale) + g.shift);
};

template <std::size_t Words>
void check_large_scan() {
  using large = std::array<std::uint64_t, Words>;
  const auto add = [](auto a, auto b) {
    for (std::size_t k = 0; k < Words; ++k) a[k] += b[k];
    return a;
  };
  std::vector<large> in(70);
  std::mt19937_64 engine(1);
  for (large& each : in) std::ranges::generate(each, std::ref(engine));
  std::vector<large> expected(in.size());
  std::inclusive_scan(in.begin(), in.end(), expected.begin(), add);
  for_each_policy(too_long_for_oclgrind, [&](const sw::any_policy& policy) {
    std::vector<large> out(in.size());
    sw::inclusive_scan(policy, in, out, add);
    CHECK(first_difference(out, expected) == -1);
  });
}

}  // namespace

TEST_SUITE("scans") {
  TEST_CASE("sums, apart and in place, from any start") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      const auto in = random_values(n + 1, -99, 99);
      std::vector<int> expected(n + 1, -7);
      std::vector<int> out = expected;
      std::inclusive_scan(in.begin(), in.end() - 1, expected.begin());
      CHECK(sw::inclusive_scan(policy, sw::views::slice(in, 0, n), out) == n);
      CHECK(first_difference(out, expected) == -1);

      for (const int first : {0, 1}) {
        sw::vector<int> resident(in);
        const auto part = sw::views::slice(resident, first, first + n);
        sw::exclusive_scan(policy, part, part, 5);
        expected = in;
        std::exclusive_scan(in.begin() + first, in.begin() + first + n, expected.begin() + first,
                            5);
        CHECK(first_difference(resident.read(), expected) == -1);
      }
    });
  }

  TEST_CASE("operands keep their order, in a padded struct") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      std::vector<linear_map> in;
      for (const std::uint32_t x : random_values(n, 0U, ~0U))
        in.push_back({static_cast<std::uint8_t>(x), 2 * std::uint64_t{x} + 1, x / 3});
      std::vector<linear_map> expected(n);
      std::inclusive_scan(in.begin(), in.end(), expected.begin(), then);
      sw::inclusive_scan(policy, in, in, then);
      CHECK(first_difference(in, expected) == -1);
    });
  }

  TEST_CASE("values are summed in the type of init, and through a function") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      const auto bytes = random_values<std::uint8_t>(n, 200, 255);
      const auto twice = [](auto x) { return 2 * x; };
      std::vector<double> expected(n);
      std::vector<double> out(n);
      std::transform_exclusive_scan(bytes.begin(), bytes.end(), expected.begin(), 0.5,
                                    std::plus<>{}, twice);
      sw::transform_exclusive_scan(policy, bytes, out, 0.5, std::plus<>{}, twice);
      CHECK(first_difference(out, expected) == -1);
      std::transform_inclusive_scan(bytes.begin(), bytes.end(), expected.begin(), std::plus<>{},
                                    twice, 0.5);
      sw::transform_inclusive_scan(policy, bytes, out, std::plus<>{}, twice, 0.5);
      CHECK(first_difference(out, expected) == -1);
    });
  }

  TEST_CASE("the operator sees only real values, and its exception arrives") {
    const auto strict = [](auto a, auto b) {
      if (a % 32 != 0 || b % 32 != 0 || b == 0 || a == 0) throw std::domain_error("garbage");
      return a + b;
    };
    for_each_policy(257, [&](const sw::any_policy& policy) {
      std::vector<int> values(257, 32);
      sw::inclusive_scan(policy, values, values, strict);
      CHECK(values.back() == 257 * 32);
      values[100] = 5;
      check_throws<std::domain_error>("garbage",
                                      [&] { sw::inclusive_scan(policy, values, values, strict); });
    });
  }

  TEST_CASE("runs of keys") {
    const auto add = [](auto a, auto b) { return a + b; };
    for_each_policy_and_length([&](const sw::any_policy& policy, std::int64_t n) {
      // Runs are short at first, and then long. Keys in a run differ in their last bit.
      std::vector<int> keys = random_values(n, 0, 999);
      for (std::int64_t i = 0, run = 0; i < n; ++i) {
        run += keys[i] < (i < n / 2 ? 400 : i % 50000 < 25000 ? 2 : 0) ? 1 : 0;
        keys[i] = static_cast<int>(2 * (run % 3)) + keys[i] % 2;
      }
      const auto same = [](auto a, auto b) { return a / 2 == b / 2; };
      const auto values = random_values(n, -9, 9, 2);
      std::vector<int> inclusive;
      std::vector<int> exclusive;
      std::vector<int> run_keys;
      std::vector<int> sums;
      for (std::int64_t i = 0; i < n; ++i) {
        if (i == 0 || !same(keys[i - 1], keys[i])) {
          run_keys.push_back(keys[i]);
          sums.push_back(0);
        }
        exclusive.push_back(3 + sums.back());
        inclusive.push_back(sums.back() += values[i]);
      }
      std::vector<int> out = values;
      sw::inclusive_scan_by_key(policy, keys, out, out, same, add);
      CHECK(first_difference(out, inclusive) == -1);
      sw::exclusive_scan_by_key(policy, keys, values, out, 3, same);
      CHECK(first_difference(out, exclusive) == -1);

      sw::vector<int> keys_out(sums.size() + 1, -1);
      const std::int64_t runs = std::ssize(sums);
      out.assign(sums.size() + 1, -1);
      CHECK(sw::reduce_by_key(policy, keys, values, keys_out, out, same) == runs);
      run_keys.push_back(-1);
      sums.push_back(-1);
      CHECK(first_difference(keys_out.read(), run_keys) == -1);
      CHECK(first_difference(out, sums) == -1);

      // Nothing is written before the first run's value either.
      sums.insert(sums.begin(), -1);
      sw::vector<int> resident(sums.size(), -1);
      CHECK(sw::reduce_by_key(policy, keys, values, keys_out,
                              sw::views::slice(resident, 1, runs + 2), same) == runs);
      CHECK(first_difference(resident.read(), sums) == -1);
    });
  }

  TEST_CASE("large elements") {
    check_large_scan<32>();
    check_large_scan<128>();
  }

  TEST_CASE("a split scans on one engine, and says so") {
    const sw::device device = devices_for(too_long_for_oclgrind).front();
    sw::report report;
    std::vector<int> ones(9, 1);
    sw::inclusive_scan(sw::split(sw::host, device, device).report_to(report), ones, ones);
    CHECK(ones == std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9});
    CHECK(report.engines.size() == 3);
    CHECK(total(report, &sw::engine_report::items) == 9);
    REQUIRE(report.notes.size() == 1);
    CHECK(report.notes[0].find("alone") != std::string::npos);
  }

  TEST_CASE("the host scans any type") {
    std::vector<std::string> words{"a", "b", "c", "d", "e", "f"};
    sw::inclusive_scan(sw::host, words, words);
    CHECK(words == std::vector<std::string>{"a", "ab", "abc", "abcd", "abcde", "abcdef"});
  }
}
