#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <random>
#include <spanwise/spanwise.hpp>
#include <string>
#include <vector>

#include "../png.hpp"

namespace sw = spanwise;

/// What a program computes.
struct answer {
  std::vector<double> numbers;
  picture image{};
};

/// One problem, solved with Spanwise and in plain C++ with OpenMP.
struct program {
  std::function<answer(const sw::any_policy&)> run;
  std::function<answer()> plain;
  double tolerance;  // Relative, for each number.

  [[nodiscard]] bool agree(const answer& a, const answer& b) const {
    const auto is_close = [&](double x, double y) {
      return std::abs(x - y) <= tolerance * (1 + std::abs(y));
    };
    return std::ranges::equal(a.numbers, b.numbers, is_close) &&
           std::ranges::equal(a.image.levels, b.image.levels,
                              [](int x, int y) { return std::abs(x - y) <= 1; });
  }
};

struct settings {
  std::int64_t size = 0;  // 0 for the program's own.
  std::string file{};
  std::function<void(std::int64_t done, std::int64_t total)> progress{};

  [[nodiscard]] std::int64_t size_or(std::int64_t usual) const { return size > 0 ? size : usual; }
};

inline std::vector<float> random_floats(std::int64_t count, unsigned seed) {
  std::vector<float> values(static_cast<std::size_t>(count));
  std::ranges::generate(values, [engine = std::mt19937(seed)]() mutable {
    return static_cast<float>(engine() >> 8) * 0x1p-24F;
  });
  return values;
}
