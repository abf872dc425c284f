#pragma once

#include <array>
#include <memory>

#include "program.hpp"

/// Ten rounds of k-means on points in a plane. The size is their number.
namespace k_means {

constexpr int usual_size = 1 << 20;
constexpr int clusters = 32;
constexpr int rounds = 10;
using point = std::array<float, 2>;

/// Each cluster has the sums of x and of y, and a count.
inline void move_centres(std::vector<point>& centres, const std::vector<double>& sums) {
  for (std::size_t k = 0; k < clusters; ++k) {
    if (const double count = sums[3 * k + 2]; count > 0)
      centres[k] = {static_cast<float>(sums[3 * k] / count),
                    static_cast<float>(sums[3 * k + 1] / count)};
  }
}

inline std::vector<point> first_centres() {
  const std::vector<float> x = random_floats(clusters, 3);
  const std::vector<float> y = random_floats(clusters, 4);
  std::vector<point> centres(clusters);
  std::ranges::transform(x, y, centres.begin(), [](float a, float b) { return point{a, b}; });
  return centres;
}

inline answer listed(const std::vector<point>& centres) {
  answer all;
  for (const point& each : centres) all.numbers.insert(all.numbers.end(), each.begin(), each.end());
  return all;
}

inline answer run(const sw::any_policy& policy, const sw::vector<float>& xs,
                  const sw::vector<float>& ys) {
  std::vector<point> centres = first_centres();
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> sums(3 * clusters);
    sw::parallel_for(
        policy, xs.size(),
        [](auto i, auto x, auto y, auto all, auto totals) {
          auto nearest = sw::like(i, 0);
          auto least = sw::like(i, 1e30F);
          sw::for_(sw::like(i, clusters), [&](auto k) {
            const auto [cx, cy] = all[k];
            const auto distance = (x - cx) * (x - cx) + (y - cy) * (y - cy);
            nearest = sw::select(distance < least, k, nearest);
            least = sw::min(least, distance);
          });
          totals.add(3 * nearest, x);
          totals.add(3 * nearest + 1, y);
          totals.add(3 * nearest + 2, 1);
        },
        xs, ys, sw::whole(std::as_const(centres)), sw::accumulate(sums));
    move_centres(centres, sums);
  }
  return listed(centres);
}

inline answer plain(std::span<const float> xs, std::span<const float> ys) {
  std::vector<point> centres = first_centres();
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> sums(3 * clusters);
    double* const totals = sums.data();
#pragma omp parallel for reduction(+ : totals[ : 3 * clusters])
    for (std::size_t i = 0; i < xs.size(); ++i) {
      std::size_t nearest = 0;
      float least = 1e30F;
      for (std::size_t k = 0; k < clusters; ++k) {
        const auto [cx, cy] = centres[k];
        const float distance = (xs[i] - cx) * (xs[i] - cx) + (ys[i] - cy) * (ys[i] - cy);
        nearest = distance < least ? k : nearest;
        least = std::min(least, distance);
      }
      totals[3 * nearest] += xs[i];
      totals[3 * nearest + 1] += ys[i];
      totals[3 * nearest + 2] += 1;
    }
    move_centres(centres, sums);
  }
  return listed(centres);
}

inline program make(const settings& given) {
  const auto xs =
      std::make_shared<const sw::vector<float>>(random_floats(given.size_or(usual_size), 1));
  const auto ys =
      std::make_shared<const sw::vector<float>>(random_floats(given.size_or(usual_size), 2));
  return {[=](const sw::any_policy& policy) { return run(policy, *xs, *ys); },
          [=] { return plain(xs->read(), ys->read()); }, 1e-3};
}

}  // namespace k_means
