#include "workloads.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <span>

#include "ours.hpp"

const std::vector<float>& samples(std::int64_t size, int seed) {
  static std::array<std::vector<float>, 2> cache;
  std::vector<float>& values = cache.at(static_cast<std::size_t>(seed));
  if (std::ssize(values) == size) return values;
  values = std::vector<float>(static_cast<std::size_t>(size));
  sw::parallel_for(
      sw::host, size,
      [seed](std::int64_t i, float& value) {
        auto bits = static_cast<std::uint64_t>(2 * i + seed + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 29)) * 0xD6E8FEB86659FD93U;
        value = static_cast<float>(bits >> 40) * 0x1p-24F;
      },
      values);
  return values;
}

bool is_mandelbrot(const std::vector<int>& picture) {
  int differing = 0;
  for (std::size_t i = 0; i < picture.size(); i += 1009)
    differing += picture[i] != escape_time(static_cast<std::int64_t>(i), picture_side) ? 1 : 0;
  return differing < 40;
}

bool is_sum(float actual, std::int64_t size, bool dot) {
  static std::map<std::pair<std::int64_t, bool>, double> known;
  double& exact = known[{size, dot}];
  const std::vector<float>& x = samples(size);
  if (exact == 0)
    exact = dot ? std::inner_product(x.begin(), x.end(), samples(size, 1).begin(), 0.0)
                : std::accumulate(x.begin(), x.end(), 0.0);
  return is_close(actual, exact, 1e-3);
}

bool is_heat_step(const float* actual, std::int64_t side) {
  const std::vector<float>& grid = samples(side * side);
  const auto at = [&](std::int64_t row, std::int64_t column) {
    return grid[static_cast<std::size_t>(std::clamp<std::int64_t>(row, 0, side - 1) * side +
                                         std::clamp<std::int64_t>(column, 0, side - 1))];
  };
  return matches(std::span(actual, grid.size()), [&](std::size_t i) {
    const auto [r, c] = std::div(static_cast<std::int64_t>(i), side);
    return at(r, c) +
           0.2F * (at(r - 1, c) + at(r + 1, c) + at(r, c - 1) + at(r, c + 1) - 4 * at(r, c));
  });
}

std::vector<int> segment_offsets(std::int64_t count, bool skewed) {
  std::vector<double> ends{0};
  for (std::int64_t k = 0; k < count; ++k)
    ends.push_back(ends.back() +
                   (skewed ? 1 / static_cast<double>(1 + (k + 5) * 7919 % count) : 1));
  std::vector<int> offsets;
  offsets.reserve(ends.size());
  for (const double end : ends)
    offsets.push_back(static_cast<int>(end / ends.back() * segmented_size));
  return offsets;
}

bool are_segment_sums(const float* actual, const std::vector<int>& offsets) {
  const auto values = samples(segmented_size).begin();
  return matches(
      std::span(actual, offsets.size() - 1),
      [&](std::size_t k) {
        return std::accumulate(values + offsets[k], values + offsets[k + 1], 0.0);
      },
      1e-3);
}
