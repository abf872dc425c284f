#include <span>

#include "support.hpp"

TEST_SUITE_BEGIN("segments");

namespace {

std::vector<int> offsets_of(const std::vector<int>& lengths, int start) {
  std::vector offsets{start};
  for (const int length : lengths) offsets.push_back(offsets.back() + length);
  return offsets;
}

template <class T>
std::span<const T> segment_of(const std::vector<T>& values, const std::vector<int>& offsets,
                              std::size_t k) {
  return {values.begin() + offsets[k], values.begin() + offsets[k + 1]};
}

std::vector<std::vector<int>> segment_shapes() {
  std::vector<int> skewed = random_values(3000, 0, 9);
  skewed[0] = 70001;
  skewed[1500] = 2049;
  skewed[1501] = 4096;
  skewed[2999] = 600000;
  return {{},
          {0, 0},
          {1},
          {0, 700, 1, 0, 256, 257, 1500, 33},
          random_values(300, 0, 17),
          random_values(500, 100, 3000),
          random_values(300, 1000, 4096),
          {2500, 0, 4096, 2048, 1, 4000, 4095, 3333},
          std::vector(16, 1 << 15),
          skewed};
}

}  // namespace

TEST_CASE("each segment's sum has the bits of a reduce of it") {
  for (const std::vector<int>& lengths : segment_shapes()) {
    const auto offsets = offsets_of(lengths, lengths.size() == 16 ? 0 : 3);
    const auto values = random_values(offsets.back() + 2, -1.F, 3.F);
    std::vector<float> expected;
    expected.reserve(lengths.size());
    for (std::size_t k = 0; k < lengths.size(); ++k)
      expected.push_back(sw::reduce(sw::host, segment_of(values, offsets, k), 0.5F));
    const sw::vector resident(values);
    const sw::vector bounds(offsets);
    for_each_policy(offsets.back(), [&](const sw::any_policy& policy) {
      std::vector out(lengths.size(), -1.F);
      sw::reduce_segments(policy, values, offsets, out, 0.5F);
      CHECK(first_difference(out, expected) == -1);
      sw::vector<float> kept(lengths.size());
      sw::reduce_segments(policy, resident, bounds, kept, 0.5F, std::plus<float>{});
      CHECK(first_difference(kept.read(), expected) == -1);
    });
  }
}

TEST_CASE("operands stay in order, and types convert") {
  using step = std::pair<std::uint32_t, std::uint32_t>;
  const auto compose = [](auto a, auto b) {
    return std::pair(a.first * b.first, a.second * b.first + b.second);
  };
  for (const std::vector<int>& lengths : segment_shapes()) {
    const auto offsets = offsets_of(lengths, 0);
    const auto bytes = random_values<std::uint8_t>(offsets.back(), 0, 255);
    std::vector<step> steps;
    steps.reserve(bytes.size());
    for (const std::uint8_t byte : bytes) steps.emplace_back(byte | 1, byte / 3);
    std::vector<step> composed;
    std::vector<double> sums;
    for (std::size_t k = 0; k < lengths.size(); ++k) {
      composed.push_back(std::accumulate(steps.begin() + offsets[k], steps.begin() + offsets[k + 1],
                                         step{3, 4}, compose));
      sums.push_back(
          std::accumulate(bytes.begin() + offsets[k], bytes.begin() + offsets[k + 1], 0.0));
    }
    for_each_policy(offsets.back(), [&](const sw::any_policy& policy) {
      std::vector<step> out(lengths.size());
      sw::reduce_segments(policy, steps, offsets, out, step{3, 4}, compose);
      CHECK(first_difference(out, composed) == -1);
      std::vector<double> wide(lengths.size());
      sw::reduce_segments(policy, bytes, offsets, wide, 0U);
      CHECK(wide == sums);
    });
  }
}

TEST_CASE("bad offsets throw, and the next call works") {
  const std::vector values(3000, 1);
  for_each_policy(3000, [&](const sw::any_policy& policy) {
    std::vector<int> out(3);
    for (const std::vector<int>& offsets :
         {std::vector{0, 2900, 100, 3000}, std::vector{0, 1, 2, 3001},
          std::vector{0, -9, 2, 3000}}) {
      check_throws<sw::index_error>("offsets must ascend",
                                    [&] { sw::reduce_segments(policy, values, offsets, out); });
    }
    check_throws<sw::argument_error>(
        "3 offsets", [&] { sw::reduce_segments(policy, values, std::vector{0, 1, 2}, out); });
    sw::reduce_segments(policy, values, std::vector{0, 2900, 2900, 3000}, out);
    CHECK(out == std::vector{2900, 0, 100});
  });
}

TEST_CASE("reduce_each takes separate ranges of either kind") {
  for (const int longest : {300, 200000}) {
    std::vector<std::vector<float>> plain;
    std::vector<sw::vector<float>> resident;
    std::vector<float> expected;
    for (const int length : {longest, 0, 1, 33, longest / 2, 257, 2, 9, 100, 64, 5}) {
      resident.emplace_back(
          plain.emplace_back(random_values(length, -1.F, 2.F, static_cast<unsigned>(length))));
      expected.push_back(sw::reduce(sw::host, plain.back(), 1.F));
    }
    for_each_policy(longest, [&](const sw::any_policy& policy) {
      std::vector<float> out(plain.size());
      sw::reduce_each(policy, plain, out, 1.F, std::plus{});
      CHECK(out == expected);
      sw::vector<float> kept(plain.size());
      sw::reduce_each(sw::async(policy), resident, kept, 1.F).get();
      CHECK(first_difference(kept.read(), expected) == -1);
      check_throws<sw::argument_error>(
          "11 ranges", [&] { sw::reduce_each(policy, plain, std::span(out).first(3)); });
    });
  }
  const std::vector<std::vector<std::string>> words{{"a", "b", "c"}, {}};
  std::vector<std::string> joined(2);
  sw::reduce_each(sw::host, words, joined, std::string(">"));
  CHECK(joined == std::vector<std::string>{">abc", ">"});
}
