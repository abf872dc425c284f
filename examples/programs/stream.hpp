#pragma once

#include <memory>

#include "program.hpp"

/// The five kernels of the BabelStream benchmark, five times over. The size is an array's length.
namespace stream {

constexpr int usual_size = 1 << 24;
constexpr int rounds = 5;
constexpr double scalar = 0.4;

template <class Vector>
struct arrays {
  explicit arrays(std::int64_t size)
      : a(static_cast<std::size_t>(size)), b(a.size()), c(a.size()) {}
  Vector a, b, c;
};

inline answer run(const sw::any_policy& policy, arrays<sw::vector<double>>& held) {
  auto& [a, b, c] = held;
  sw::fill(policy, a, 0.1);
  answer dots;
  for (int round = 0; round < rounds; ++round) {
    sw::copy(policy, a, c);
    sw::transform(policy, c, b, [](auto z) { return scalar * z; });
    sw::transform(policy, a, b, c, std::plus{});
    sw::transform(policy, b, c, a, [](auto y, auto z) { return y + scalar * z; });
    dots.numbers.push_back(sw::transform_reduce(policy, a, b, 0.0));
  }
  return dots;
}

inline answer plain(std::vector<double>& a, std::vector<double>& b, std::vector<double>& c) {
  const auto each = [n = a.size()](auto set) {
#pragma omp parallel for simd
    for (std::size_t i = 0; i < n; ++i) set(i);
  };
  each([&](std::size_t i) { a[i] = 0.1; });
  answer dots;
  for (int round = 0; round < rounds; ++round) {
    each([&](std::size_t i) { c[i] = a[i]; });
    each([&](std::size_t i) { b[i] = scalar * c[i]; });
    each([&](std::size_t i) { c[i] = a[i] + b[i]; });
    each([&](std::size_t i) { a[i] = b[i] + scalar * c[i]; });
    double dot = 0;
#pragma omp parallel for simd reduction(+ : dot)
    for (std::size_t i = 0; i < a.size(); ++i) dot += a[i] * b[i];
    dots.numbers.push_back(dot);
  }
  return dots;
}

inline program make(const settings& given) {
  const auto ours = std::make_shared<arrays<sw::vector<double>>>(given.size_or(usual_size));
  const auto own = std::make_shared<arrays<std::vector<double>>>(given.size_or(usual_size));
  return {[=](const sw::any_policy& policy) { return run(policy, *ours); },
          [=] { return plain(own->a, own->b, own->c); }, 1e-8};
}

}  // namespace stream
