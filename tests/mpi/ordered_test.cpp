#include <bit>
#include <limits>
#include <set>
#include <stdexcept>

#include "support.hpp"

TEST_SUITE_BEGIN("ordered");

namespace {

/// All ranks' parts, joined.
template <class T>
std::vector<T> joined(const std::vector<T>& own) {
  std::vector<T> all;
  for (int rank = 0; rank < rank_count(); ++rank) {
    std::vector<T> part = own;
    auto size = static_cast<int>(own.size());
    MPI_Bcast(&size, 1, MPI_INT, rank, MPI_COMM_WORLD);
    part.resize(static_cast<std::size_t>(size));
    MPI_Bcast(part.data(), size * static_cast<int>(sizeof(T)), MPI_BYTE, rank, MPI_COMM_WORLD);
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace

TEST_CASE("scans keep their operands' order across ranks, in place too") {
  for (const std::int64_t count : {0, 1, 2, 257, 20003}) {
    const std::vector<affine> maps = random_maps(count);
    std::vector<affine> plain(maps.size());
    std::vector<affine> seeded(maps.size());
    std::inclusive_scan(maps.begin(), maps.end(), plain.begin(), then);
    std::inclusive_scan(maps.begin(), maps.end(), seeded.begin(), then, affine{3, 5});
    for_each_layout(count, [&](const across_any& all, share own) {
      std::vector<affine> in = own.of(maps);
      std::vector<affine> out(in.size());
      CHECK(sw::inclusive_scan(all, in, out, then, affine{3, 5}) == own.size);
      CHECK(first_difference(out, own.of(seeded)) == -1);
      sw::inclusive_scan(all, in, in, then);
      CHECK(first_difference(in, own.of(plain)) == -1);
    });
  }
}

TEST_CASE("exclusive scans and the transform forms use init once, and its type") {
  const std::vector<std::uint8_t> bytes = random_values<std::uint8_t>(5001, 0, 255);
  const auto twice = [](auto x) { return 2 * x; };
  std::vector<int> before(bytes.size());
  std::vector<int> through(bytes.size());
  std::transform_exclusive_scan(bytes.begin(), bytes.end(), before.begin(), 5, std::plus{}, twice);
  std::transform_inclusive_scan(bytes.begin(), bytes.end(), through.begin(), std::plus{}, twice, 5);
  for (const share own : shares_of(5001)) {
    const std::vector<std::uint8_t> in = own.of(bytes);
    std::vector<int> out(in.size());
    sw::transform_exclusive_scan(on_threads(), in, out, 5, std::plus{}, twice);
    CHECK(out == own.of(before));
    sw::transform_inclusive_scan(on_threads(), in, out, std::plus{}, twice, 5);
    CHECK(out == own.of(through));
  }
  std::vector<int> out(is_last_rank() ? 0 : bytes.size());
  check_throws<sw::argument_error>("the output has 0", [&] {
    sw::transform_exclusive_scan(on_threads(), bytes, out, 5, std::plus{}, twice);
  });
  CHECK(std::ranges::count(out, 0) == std::ssize(out));
}

TEST_CASE(
    "a sort gives each rank its part of the joined order, with NaN where one process puts it") {
  for (const std::int64_t count : {0, 1, 2, 33, 4097}) {
    std::vector<float> keys = random_values(count, -9.F, 9.F);
    for (std::size_t k = 5; k < keys.size(); k += 3) keys[k] = k % 2 == 0 ? 0.F : -0.F;
    const std::multiset ordered(keys.begin(), keys.end());  // Equal keys keep their order.
    std::vector expected(ordered.begin(), ordered.end());
    if (count > 2) {
      keys.insert(keys.begin() + 2, 9, std::numeric_limits<float>::quiet_NaN());
      expected.insert(expected.end(), 9, keys[2]);
    }
    for_each_layout(std::ssize(keys), [&](const across_any& all, share own) {
      sw::vector<float> part(own.of(keys));
      sw::sort(all, part);
      const auto bits = [](float x) { return std::bit_cast<std::uint32_t>(x); };
      CHECK(std::ranges::equal(part.read(), own.of(expected), {}, bits, bits));
    });
  }
}

TEST_CASE("a sort with a comparator is stable, and loses nothing whatever the comparator does") {
  enum class habit : std::uint8_t { sound, lax, erratic, throws_on_meeting };
  const auto comparator = [](habit its, share own) {
    return [=](const affine& a, const affine& b) {
      const auto is_foreign = [&](affine x) {
        return x.second < own.first || x.second >= own.first + own.size;
      };
      if (its == habit::throws_on_meeting && (is_foreign(a) || is_foreign(b)))
        throw std::domain_error("met");
      if (its == habit::erratic) return (a.second * 7 + b.second * b.second) % 3 == 0;
      return its == habit::lax ? a.first >= b.first : a.first > b.first;
    };
  };
  for (const std::uint32_t largest : {0U, 5U, 99999U}) {
    std::vector<affine> items;
    for (const std::uint32_t key : random_values(3001, 0U, largest))
      items.emplace_back(key, items.size());
    std::vector<affine> expected = items;
    std::ranges::sort(expected, {}, [](const affine& x) { return std::pair(~x.first, x.second); });
    for (const share own : shares_of(3001)) {
      for (const habit its : {habit::sound, habit::lax, habit::erratic, habit::throws_on_meeting}) {
        std::vector<affine> part = own.of(items);
        const auto sort = [&] { sw::stable_sort(on_threads(), part, comparator(its, own)); };
        const bool meets = std::ranges::max(joined(std::vector{own.size})) < 3001;
        its == habit::throws_on_meeting&& meets ? check_throws<std::exception>("met", sort)
                                                : sort();
        if (its == habit::sound) CHECK(part == own.of(expected));
        std::vector<affine> all = joined(part);
        std::ranges::sort(all, {}, &affine::second);
        CHECK(all == items);
      }
    }
  }
}

TEST_SUITE_END();
