#pragma once

#include "program.hpp"

/// The price of an Asian call option, from random paths. The size is their number.
namespace monte_carlo {

constexpr int usual_size = 1 << 20;
constexpr int steps = 16;
constexpr float spot = 100, strike = 100, rate = 0.03F, volatility = 0.25F,
                step_years = 1.F / steps;
constexpr float drift = (rate - volatility * volatility / 2) * step_years;
constexpr float shock = volatility * 0.25F;  // The root of a step's years.

inline answer priced(double payoffs, std::int64_t paths) {
  return {{std::exp(-rate) * payoffs / static_cast<double>(paths)}};
}

inline answer run(const sw::any_policy& policy, std::int64_t paths) {
  const double payoffs = sw::parallel_reduce(policy, paths, 0.0, std::plus{}, [](auto path) {
    sw::random stream{1, path};
    auto price = sw::like(path, spot);
    auto sum = sw::like(path, 0.F);
    sw::for_(sw::like(path, steps), [&](auto) {
      price *= sw::exp(drift + shock * stream.normal());
      sum += price;
    });
    return sw::max(sum / steps - strike, 0.F);
  });
  return priced(payoffs, paths);
}

inline answer plain(std::int64_t paths) {
  double payoffs = 0;
#pragma omp parallel for reduction(+ : payoffs)
  for (std::int64_t path = 0; path < paths; ++path) {
    sw::random stream{1, path};
    float price = spot;
    float sum = 0;
    for (int step = 0; step < steps; ++step)
      sum += price *= std::exp(drift + shock * stream.normal());
    payoffs += std::max(sum / steps - strike, 0.F);
  }
  return priced(payoffs, paths);
}

inline program make(const settings& given) {
  const std::int64_t paths = given.size_or(usual_size);
  return {
      [=](const sw::any_policy& policy) { return run(policy.on_progress(given.progress), paths); },
      [=] { return plain(paths); }, 1e-4};
}

}  // namespace monte_carlo
