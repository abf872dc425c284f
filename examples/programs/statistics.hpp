#pragma once

#include <limits>
#include <memory>

#include "program.hpp"

/// In one pass over a table: the mean, variance and range of a column, and its mean in each group.
/// The size is the number of rows.
namespace statistics {

constexpr int usual_size = 1 << 24;
constexpr int groups = 100;
constexpr float infinity = std::numeric_limits<float>::infinity();

struct moments {
  double sum, squares;
  float least, greatest;
};
SPANWISE_STRUCT(moments, sum, squares, least, greatest)

/// Each group has a sum and a count.
inline answer summary(const moments& all, std::size_t rows, const std::vector<double>& by_group) {
  const double mean = all.sum / static_cast<double>(rows);
  answer found{
      {mean, all.squares / static_cast<double>(rows) - mean * mean, all.least, all.greatest}};
  for (std::size_t k = 0; k < by_group.size(); k += 2)
    found.numbers.push_back(by_group[k] / std::max(by_group[k + 1], 1.0));
  return found;
}

inline answer run(const sw::any_policy& policy, const sw::vector<int>& keys,
                  const sw::vector<float>& values) {
  std::vector<double> by_group(2 * groups);
  const moments all = sw::parallel_reduce(
      policy, values.size(), moments{0, 0, infinity, -infinity},
      [](auto a, auto b) {
        return sw::make<moments>(a.sum + b.sum, a.squares + b.squares, sw::min(a.least, b.least),
                                 sw::max(a.greatest, b.greatest));
      },
      [](auto, auto key, auto x, auto totals) {
        totals.add(2 * key, x);
        totals.add(2 * key + 1, 1);
        return sw::make<moments>(x, sw::cast<double>(x) * x, x, x);
      },
      keys, values, sw::accumulate(by_group));
  return summary(all, values.size(), by_group);
}

inline answer plain(std::span<const int> keys, std::span<const float> values) {
  std::vector<double> by_group(2 * groups);
  double* const totals = by_group.data();
  double sum = 0, squares = 0;
  float least = infinity, greatest = -infinity;
#pragma omp parallel for reduction(+ : sum, squares, totals[ : 2 * groups]) reduction(min : least) \
    reduction(max : greatest)
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float x = values[i];
    totals[2 * keys[i]] += x;
    totals[2 * keys[i] + 1] += 1;
    sum += x;
    squares += static_cast<double>(x) * x;
    least = std::min(least, x);
    greatest = std::max(greatest, x);
  }
  return summary({sum, squares, least, greatest}, values.size(), by_group);
}

inline std::vector<int> random_keys(std::int64_t rows) {
  std::vector<int> keys;
  for (const float x : random_floats(rows, 2)) keys.push_back(static_cast<int>(x * (x * groups)));
  return keys;
}

inline program make(const settings& given) {
  const auto values =
      std::make_shared<const sw::vector<float>>(random_floats(given.size_or(usual_size), 1));
  const auto keys = std::make_shared<const sw::vector<int>>(random_keys(std::ssize(*values)));
  return {[=](const sw::any_policy& policy) { return run(policy, *keys, *values); },
          [=] { return plain(keys->read(), values->read()); }, 1e-9};
}

}  // namespace statistics
