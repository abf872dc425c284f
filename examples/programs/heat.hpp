#pragma once

#include <bit>

#include "program.hpp"

/// Heat spreads over a square plate until no cell changes much. The size is the plate's side.
namespace heat {

constexpr int usual_size = 1024;
constexpr float settled = 0.1F;  // Of a cell's change in one step.

/// The number of steps, and a picture of the plate.
inline answer shown(std::span<const float> plate, std::int64_t side, int steps) {
  return {{static_cast<double>(steps)}, {side, side, {plate.begin(), plate.end()}}};
}

inline answer run(const sw::any_policy& policy, const std::vector<float>& start,
                  std::int64_t side) {
  sw::vector<float> now(start);
  sw::vector<float> next(start.size());
  int steps = 0;
  for (float change = 2 * settled; change > settled; ++steps) {
    change = sw::parallel_reduce(
        policy, sw::extent{side, side}, 0.F, sw::maximum{},
        [](auto, auto near, auto& cell) {
          const auto flow =
              0.2F * (near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1) - 4 * near(0, 0));
          cell = near(0, 0) + flow;
          return sw::abs(flow);
        },
        sw::window(now, 1, sw::clamp_edge), next);
    swap(now, next);
  }
  return shown(now.read(), side, steps);
}

inline answer plain(std::vector<float> now, std::int64_t side) {
  std::vector<float> next(now.size());
  int steps = 0;
  for (float change = 2 * settled; change > settled; ++steps) {
    change = 0;
#pragma omp parallel for reduction(max : change)
    for (std::int64_t row = 0; row < side; ++row) {
      const float* const own = now.data() + row * side;
      const float* const above = row > 0 ? own - side : own;
      const float* const below = row + 1 < side ? own + side : own;
      float* const out = next.data() + row * side;
      const auto step = [=](std::int64_t k, std::int64_t left, std::int64_t right) {
        const float flow = 0.2F * (above[k] + below[k] + own[left] + own[right] - 4 * own[k]);
        out[k] = own[k] + flow;
        return std::abs(flow);
      };
      change = std::max({change, step(0, 0, 1), step(side - 1, side - 2, side - 1)});
      // The bits of these floats order as they do, and GCC finds the greatest integer far faster.
      int most = 0;
      for (std::int64_t k = 1; k < side - 1; ++k)
        most = std::max(most, std::bit_cast<int>(step(k, k - 1, k + 1)));
      change = std::max(change, std::bit_cast<float>(most));
    }
    swap(now, next);
  }
  return shown(now, side, steps);
}

inline std::vector<float> striped_plate(std::int64_t side) {
  std::vector<float> start(static_cast<std::size_t>(side * side));
  for (std::int64_t k = 0; k < side * side; ++k)
    start[k] = (k / side / 40 + k % side / 64) % 3 == 0 ? 255 : 0;
  return start;
}

inline program make(const settings& given) {
  const std::int64_t side = std::max<std::int64_t>(given.size_or(usual_size), 2);
  const std::vector<float> start = striped_plate(side);
  return {[=](const sw::any_policy& policy) { return run(policy, start, side); },
          [=] { return plain(start, side); }, 0.01};
}

}  // namespace heat
