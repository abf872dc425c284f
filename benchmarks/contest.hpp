#pragma once

// A contest is one piece of work at one size, run by Spanwise and by its peers. This header is
// C++17, for nvcc.

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

/// One contender, set up and ready. `run` is timed, and must return with its results in place.
struct trial {
  std::function<void()> run;
  std::function<bool()> is_right;
  double warm_up_seconds = 0;
  std::function<void()> reset{};  // Restores what `run` changes, and is not timed.
};

/// Contenders whose names start with "sw" are ours. `set_up` runs only if the benchmark is
/// selected.
void enter(const std::string& work, std::int64_t size, const std::string& contender,
           std::function<trial()> set_up);

/// Reproducible values in [0, 1). Two seeds at one size stay cached.
const std::vector<float>& samples(std::int64_t size, int seed = 0);

inline bool is_close(double actual, double expected, double tolerance = 1e-4) {
  return std::abs(actual - expected) <= tolerance * (1 + std::abs(expected));
}

/// Compares about a thousand elements, the last included, with `expected(i)`.
template <class Range, class Expected>
bool matches(const Range& actual, Expected expected, double tolerance = 1e-4) {
  const std::size_t step = actual.size() / 997 + 1;
  for (std::size_t i = (actual.size() - 1) % step; i < actual.size(); i += step) {
    if (!is_close(actual[i], expected(i), tolerance)) return false;
  }
  return true;
}
