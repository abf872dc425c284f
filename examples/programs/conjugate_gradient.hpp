#pragma once

#include <memory>
#include <numeric>

#include "program.hpp"

/// Solves A x = 1 for a sparse matrix in CSR form: that of a damped grid, whose side is the size.
namespace conjugate_gradient {

constexpr int usual_size = 1000;
constexpr double tolerance = 1e-8;

struct matrix {
  sw::vector<int> offsets;
  sw::vector<int> columns;
  sw::vector<double> values;
};

/// Returns the sum of x, and the number of iterations.
inline answer run(const sw::any_policy& policy, const matrix& a) {
  const std::size_t n = a.offsets.size() - 1;
  sw::vector<double> x(n), r(n, 1), p(n, 1), q(n);
  auto squares = static_cast<double>(n);
  double iterations = 0;
  for (; squares > tolerance * tolerance * static_cast<double>(n); ++iterations) {
    const double pq = sw::parallel_reduce(
        policy, n, 0.0, std::plus{},
        [](auto i, auto columns, auto values, auto all, auto& product) {
          auto sum = sw::like(i, 0.0);
          sw::for_(values.size(), [&](auto k) { sum += values[k] * all[columns[k]]; });
          product = sum;
          return sum * all[i];
        },
        sw::segments(a.columns, a.offsets), sw::segments(a.values, a.offsets),
        sw::whole(std::as_const(p)), q);
    const double before = squares;
    squares = sw::parallel_reduce(
        policy, n, 0.0, std::plus{},
        [step = before / pq](auto, auto direction, auto product, auto& guess, auto& residual) {
          guess += step * direction;
          residual -= step * product;
          return residual * residual;
        },
        std::as_const(p), std::as_const(q), x, r);
    sw::transform(policy, r, p, p, [turn = squares / before](auto residual, auto direction) {
      return residual + turn * direction;
    });
  }
  return {{sw::reduce(policy, x), iterations}};
}

inline answer plain(std::span<const int> offsets, std::span<const int> columns,
                    std::span<const double> values) {
  const std::size_t n = offsets.size() - 1;
  std::vector<double> x(n), r(n, 1), p(n, 1), q(n);
  auto squares = static_cast<double>(n);
  double iterations = 0;
  for (; squares > tolerance * tolerance * static_cast<double>(n); ++iterations) {
    double pq = 0;
#pragma omp parallel for reduction(+ : pq)
    for (std::size_t i = 0; i < n; ++i) {
      double sum = 0;
      for (int k = offsets[i]; k < offsets[i + 1]; ++k) sum += values[k] * p[columns[k]];
      pq += (q[i] = sum) * p[i];
    }
    const double before = std::exchange(squares, 0);
    const double step = before / pq;
#pragma omp parallel for simd reduction(+ : squares)
    for (std::size_t i = 0; i < n; ++i) {
      x[i] += step * p[i];
      r[i] -= step * q[i];
      squares += r[i] * r[i];
    }
    const double turn = squares / before;
#pragma omp parallel for simd
    for (std::size_t i = 0; i < n; ++i) p[i] = r[i] + turn * p[i];
  }
  return {{std::accumulate(x.begin(), x.end(), 0.0), iterations}};
}

inline matrix damped_grid(int side) {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int i = 0; i < side * side; ++i) {
    for (const int j :
         {i - side, i % side > 0 ? i - 1 : -1, i, (i + 1) % side > 0 ? i + 1 : -1, i + side}) {
      if (j < 0 || j >= side * side) continue;
      columns.push_back(j);
      values.push_back(j == i ? 4.5 : -1);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  return {sw::vector(offsets), sw::vector(columns), sw::vector(values)};
}

inline program make(const settings& given) {
  const auto side = static_cast<int>(std::min<std::int64_t>(given.size_or(usual_size), 20000));
  const auto a = std::make_shared<const matrix>(damped_grid(side));
  return {[=](const sw::any_policy& policy) { return run(policy, *a); },
          [=] { return plain(a->offsets.read(), a->columns.read(), a->values.read()); }, 1e-6};
}

}  // namespace conjugate_gradient
