#include <bit>
#include <limits>
#include <stdexcept>

#include "support.hpp"

namespace {

template <std::size_t Bytes>
struct record {
  std::int32_t key;
  std::array<std::int32_t, Bytes / 4 - 1> rest;
  bool operator==(const record&) const = default;
};
SPANWISE_STRUCT(record<256>, key, rest)
SPANWISE_STRUCT(record<1024>, key, rest)

template <class T>
bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

template <class T, class Compare = std::less<>>
void check_sort(const sw::any_policy& policy, std::vector<T> values, Compare compare = {}) {
  std::vector<T> expected = values;
  std::stable_sort(expected.begin(), expected.end(), compare);
  sw::stable_sort(policy, values, compare);
  CHECK(same_bytes(values, expected));
}

template <class T, class Compare>
void check_permutation(const sw::any_policy& policy, std::vector<T> values, Compare compare) {
  const auto bits = [](const std::vector<T>& all) {
    std::vector<std::uint32_t> found(all.size());
    std::memcpy(found.data(), all.data(), 4 * all.size());
    std::ranges::sort(found);
    return found;
  };
  const auto before = bits(values);
  sw::sort(policy, values, compare);
  CHECK(bits(values) == before);
}

template <class Key, class Value, class Compare>
void check_pairs(const sw::any_policy& policy, const std::vector<Key>& keys,
                 const std::vector<Value>& values, Compare compare) {
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, compare, [&](std::size_t k) { return keys[k]; });
  sw::vector<Key> sorted_keys(keys);
  std::vector<Value> moved = values;
  sw::sort_by_key(policy, sorted_keys, moved, compare);
  const auto found = sorted_keys.read();
  std::size_t right = 0;
  for (std::size_t k = 0; k < order.size(); ++k)
    right += found[k] == keys[order[k]] && moved[k] == values[order[k]];
  CHECK(right == keys.size());
}

constexpr auto by_high_half = [](auto a, auto b) { return a >> 16 < b >> 16; };

}  // namespace

TEST_SUITE("sorts") {
  TEST_CASE("under each limit on the group size") {
    for (const sw::device& device : devices_for(50000)) {
      for (const int limit : {32, 256}) {
        check_sort(sw::on(device).work_group(limit), random_values(50000, 0U, ~0U));
        check_sort(sw::on(device).work_group(limit), random_values<std::uint8_t>(50000, 0, 255));
      }
    }
  }

  TEST_CASE("numbers of every width and sign") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      check_sort(policy, random_values(n, 0U, ~0U));
      check_sort(policy, random_values(n, 0U, 300U));
      check_sort(policy, random_values<std::int8_t>(n, -128, 127), std::greater<>{});
      auto reals = random_values(n, -1e3, 1e3);
      for (std::int64_t i = 0; i + 3 < n; i += 9) {
        reals[i] = i % 2 == 0 ? 0.0 : -0.0;
        reals[i + 1] *= std::numeric_limits<double>::infinity();
        reals[i + 2] *= std::numeric_limits<double>::denorm_min();
      }
      check_sort(policy, reals);
    });
  }

  TEST_CASE("values follow their keys, and equal keys keep their order") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      auto keys = random_values(n, -40.F, 40.F);
      for (float& key : keys) key = std::round(key);
      check_pairs(policy, keys, random_values(n, 0, 1 << 30), std::greater<>{});
      std::vector<std::array<std::int16_t, 3>> triples;
      for (const auto x : random_values<std::int16_t>(n, 0, 30000)) triples.push_back({x, 1, x});
      check_pairs(policy, random_values<std::int16_t>(n, -300, 300), triples, std::less<>{});
      check_pairs(policy, random_values(n, 0, 1 << 24), triples, by_high_half);
    });
  }

  TEST_CASE("any comparator sorts, and one that is no ordering loses nothing") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      check_sort(policy, random_values(n, 0, 1 << 24), by_high_half);
    });
    for (const std::int64_t n : {1000, 30000}) {
      for_each_policy(n, [&](const sw::any_policy& policy) {
        auto reals = random_values(n, 0.F, 1.F);
        check_permutation(policy, std::vector<float>(n, 1), std::less_equal<>{});
        for (std::int64_t i = 0; i < n; i += 3) reals[i] = std::numeric_limits<float>::quiet_NaN();
        check_permutation(policy, reals, std::less_equal<>{});
      });
    }
  }

  TEST_CASE("a slice is sorted where it is, and a zip by its tuples") {
    for_each_policy(500, [](const sw::any_policy& policy) {
      sw::vector<unsigned> few{9, 3, 2, 1, 9};
      sw::sort(policy, sw::views::slice(few, 1, 4));
      CHECK(first_difference(few.read(), std::vector<unsigned>{9, 1, 2, 3, 9}) == -1);

      auto major = random_values(500, 0, 9);
      auto minor = random_values(500, 0.F, 1.F);
      std::vector<std::pair<int, float>> expected(500);
      for (std::size_t k = 0; k < 500; ++k) expected[k] = {major[k], minor[k]};
      std::ranges::sort(expected);
      sw::sort(policy, sw::views::zip(major, minor));
      for (std::size_t k = 0; k < 500; ++k) REQUIRE(expected[k] == std::pair(major[k], minor[k]));
    });
  }

  TEST_CASE_TEMPLATE("large elements", T, record<256>, record<1024>) {
    std::vector<T> records(3000);
    const auto keys = random_values(3000, 0, 999);
    for (int k = 0; k < 3000; ++k) {
      records[k].key = keys[k];
      records[k].rest.fill(k);
    }
    for_each_policy(too_long_for_oclgrind, [&](const sw::any_policy& policy) {
      check_sort(policy, records, [](const auto& a, const auto& b) { return a.key < b.key; });
    });
  }

  TEST_CASE("merge takes equal elements from the first range first") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      for (const std::int64_t split : {n / 3, n}) {
        auto a = random_values(split, 0, 1 << 22);
        auto b = random_values(n - split, 0, 1 << 22, 2);
        std::ranges::sort(a);
        std::ranges::sort(b);
        std::vector<int> expected(n + 1, -1);
        std::vector<int> out = expected;
        std::merge(a.begin(), a.end(), b.begin(), b.end(), expected.begin(), by_high_half);
        CHECK(sw::merge(policy, a, sw::vector<int>(b), out, by_high_half) == n);
        CHECK(first_difference(out, expected) == -1);
      }
    });
  }

  TEST_CASE("the host sorts any type") {
    std::vector<std::string> words;
    for (const int x : random_values(5000, 0, 999))
      words.push_back(std::string(20, 'x') + std::to_string(x));
    std::vector<std::string> expected = words;
    std::ranges::sort(expected);
    sw::sort(sw::host.threads(3), words);
    CHECK(first_difference(words, expected) == -1);
  }

  TEST_CASE("keys and values that do not go together are refused") {
    std::vector<int> keys{2, 1};
    std::vector<int> one{0};
    check_throws<sw::argument_error>("1 values for 2 keys",
                                     [&] { sw::sort_by_key(sw::host, keys, one); });
    check_throws<sw::argument_error>("overlaps", [&] { sw::sort_by_key(sw::host, keys, keys); });
    CHECK(keys == std::vector{2, 1});
  }
}
