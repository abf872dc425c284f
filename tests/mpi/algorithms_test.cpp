#include "support.hpp"

TEST_SUITE_BEGIN("algorithms");

TEST_CASE("bodies see global indices, and their own blocks, segments and tables") {
  for (const std::int64_t count : {0, 1, 2, 257, 20003}) {
    const std::vector<int> pairs = random_values(2 * count, 0, 3);
    const std::vector<std::int64_t> table{5, 70, 900, 11000};
    std::vector<std::int64_t> expected;
    for (std::size_t i = 0; std::cmp_less(i, count); ++i)
      expected.push_back(3 * std::ssize(expected) + table[pairs[2 * i]] + pairs[2 * i + 1]);
    for_each_layout(count, [&](const across_any& all, share own) {
      const std::vector<int> own_pairs = own.of(pairs, 2);
      std::vector<int> offsets;
      for (int k = 0; k <= own.size; ++k) offsets.push_back(2 * k);
      sw::vector<std::int64_t> out(own.size);
      sw::parallel_for(
          all, own.size,
          [](auto i, auto b, auto s, auto t, auto& y) { y = 3 * i + t[b[0]] + s[1]; },
          sw::blocks(own_pairs, 2), sw::segments(own_pairs, offsets), sw::mpi::replicated(table),
          out);
      CHECK(first_difference(out.read(), own.of(expected)) == -1);
    });
  }
}

TEST_CASE("reductions keep their operands' order, use init once, and reach every rank") {
  for (const std::int64_t count : {0, 1, 2, 33, 4097, 100003}) {
    const std::vector<affine> maps = random_maps(count);
    const affine expected = std::accumulate(maps.begin(), maps.end(), affine{3, 5}, then);
    for_each_layout(count, [&](const across_any& all, share own) {
      CHECK(sw::reduce(all, own.of(maps), affine{3, 5}, then) == expected);
    });
  }
}

TEST_CASE("each form of transform and of transform_reduce is distributed") {
  const std::vector<int> a = random_values(1000, -99, 99);
  const std::vector<int> b = random_values(1000, -99, 99, 2);
  const int dot = std::inner_product(a.begin(), a.end(), b.begin(), 7);
  for (const share own : shares_of(1000)) {
    std::vector<int> x = own.of(a);
    const std::vector<int> y = own.of(b);
    CHECK(sw::transform_reduce(on_threads(), x, y, 7) == dot);
    CHECK(sw::transform_reduce(on_threads(), x, y, 7, std::plus<>{}, std::multiplies<>{}) == dot);
    sw::transform(on_threads(), x, y, x, std::multiplies<>{});
    sw::transform(on_threads(), x, x, std::negate<>{});
    CHECK(sw::transform_reduce(on_threads(), x, 7, std::plus<>{}, std::negate<>{}) == dot);
  }
}

TEST_CASE("counts and tests cover all ranks, and views are views of each part") {
  for (const share own : shares_of(100)) {
    std::vector<int> numbers(static_cast<std::size_t>(own.size));
    sw::fill(on_threads(), numbers, 1);
    sw::for_each(on_threads(),
                 sw::views::zip(numbers, sw::views::iota(own.first, own.first + own.size)),
                 [](auto both) { std::get<0>(both) += static_cast<int>(std::get<1>(both)); });
    const auto above = [](int limit) { return [limit](int x) { return x > limit; }; };
    CHECK(sw::count(on_threads(), numbers, 100) == 1);
    CHECK(sw::count_if(on_threads(), numbers, above(30)) == 70);
    for (const int limit : {0, 1, 99, 100}) {
      CHECK(sw::all_of(on_threads(), numbers, above(limit)) == (limit == 0));
      CHECK(sw::any_of(on_threads(), numbers, above(limit)) == (limit < 100));
      CHECK(sw::none_of(on_threads(), numbers, above(limit)) == (limit == 100));
    }
  }
}

TEST_CASE("a float sum over equal parts of 2^k elements has the bits of one process") {
  const std::vector<float> values = random_values(4096 * rank_count(), -1.F, 1.F);
  const share own{4096 * own_rank(), 4096};
  CHECK(sw::reduce(on_threads(), own.of(values)) == sw::reduce(sw::host, values));
}

TEST_CASE("accumulate gives every rank the total, and counts what it held once") {
  for (const std::int64_t count : {0, 1, 50001}) {
    const std::vector<int> keys = random_values(count, 0, 199);
    std::vector<std::uint8_t> counts(200, 3);  // They wrap.
    std::vector<std::int64_t> firsts(200, 40);
    for (std::int64_t i = 0; const int key : keys) {
      ++counts[key];
      firsts[key] = std::min(firsts[key], i++);
    }
    for_each_layout(count, [&](const across_any& all, share own) {
      std::vector<std::uint8_t> counted(200, 3);
      sw::vector<std::int64_t> found(200, 40);
      const auto note = [](auto i, auto key, auto tally, auto first) {
        tally.add(key, 1);
        first.add(key, i);
        return i;
      };
      CHECK(sw::parallel_reduce(all, own.size, std::int64_t{0}, std::plus<>{}, note, own.of(keys),
                                sw::accumulate(counted),
                                sw::accumulate(found, sw::minimum{})) == count * (count - 1) / 2);
      CHECK(counted == counts);
      CHECK(first_difference(found.read(), firsts) == -1);
    });
  }
}

TEST_SUITE_END();
