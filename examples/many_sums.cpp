// Can I sum ten or more vectors, each in parallel, all at once? In three ways.

#include <algorithm>
#include <iostream>
#include <spanwise/spanwise.hpp>
#include <vector>

namespace sw = spanwise;

int main() {
  const bool has_gpu = std::ranges::any_of(sw::devices(), &sw::device::is_gpu);
  const sw::any_policy policy = has_gpu ? sw::any_policy(sw::gpu) : sw::automatic;
  std::vector<std::vector<int>> vectors;
  std::vector<int> expected;
  for (int k = 1; k <= 12; ++k) {
    vectors.emplace_back(10'000 * k, k);
    expected.push_back(10'000 * k * k);
  }

  // Twelve calls in flight.
  std::vector<sw::future<int>> futures;
  futures.reserve(vectors.size());
  for (const std::vector<int>& each : vectors)
    futures.push_back(sw::reduce(sw::async(policy), each));
  std::vector<int> from_calls(vectors.size());
  std::ranges::transform(futures, from_calls.begin(), &sw::future<int>::get);

  // One launch over separate vectors.
  std::vector<int> from_each(vectors.size());
  sw::reduce_each(policy, vectors, from_each, 0, std::plus{});

  // One launch over one array, which saves gathering them.
  std::vector<int> values;
  std::vector<std::size_t> offsets{0};
  for (const std::vector<int>& each : vectors) {
    values.insert(values.end(), each.begin(), each.end());
    offsets.push_back(values.size());
  }
  std::vector<int> from_segments(vectors.size());
  sw::reduce_segments(policy, values, offsets, from_segments, 0, std::plus{});

  for (const int sum : from_segments) std::cout << sum << '\n';
  return from_calls == expected && from_each == expected && from_segments == expected ? 0 : 1;
}
