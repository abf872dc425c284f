// The host's loops, built for this processor: with AVX-512 they take paths of their own.

#include "support.hpp"

TEST_CASE_TEMPLATE("a sum keeps its order", T, float, double) {
  for (const std::int64_t n : {255, 256, 4097, 1234567}) {
    const auto x = random_values<T>(n, -1, 3);
    CHECK(sw::reduce(sw::host, x) == pairwise<T>(x));
  }
}

TEST_CASE_TEMPLATE("scans and selections equal std::", T, std::uint8_t, int, std::int64_t) {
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
