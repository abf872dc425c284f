#pragma once

#include "program.hpp"

/// Four steps of bodies under gravity, each pulled by all others. The size is their number.
namespace n_body {

constexpr int usual_size = 8192;
constexpr int steps = 4;
constexpr float step_time = 0.01F;
constexpr float softening = 0.01F;

struct body {
  float x, y, z, mass;
};
SPANWISE_STRUCT(body, x, y, z, mass)
using velocity = std::array<float, 3>;

inline answer listed(std::span<const body> bodies) {
  answer all;
  for (const body& each : bodies) all.numbers.insert(all.numbers.end(), {each.x, each.y, each.z});
  return all;
}

inline answer run(const sw::any_policy& policy, const std::vector<body>& start,
                  const settings& given) {
  sw::vector<body> now(start);
  sw::vector<body> next(start.size());
  sw::vector<velocity> velocities(start.size());
  for (int step = 0; step < steps; ++step) {
    sw::parallel_for(
        policy, now.size(),
        [](auto, auto own, auto all, auto& v, auto& moved) {
          sw::for_(all.size(), [&](auto j) {
            const auto other = all[j];
            const auto dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            const auto squared = dx * dx + dy * dy + dz * dz + softening;
            const auto pull = step_time * other.mass / (squared * sw::sqrt(squared));
            v = {v[0] + pull * dx, v[1] + pull * dy, v[2] + pull * dz};
          });
          moved = sw::make<body>(own.x + step_time * v[0], own.y + step_time * v[1],
                                 own.z + step_time * v[2], own.mass);
        },
        std::as_const(now), sw::whole(std::as_const(now)), velocities, next);
    swap(now, next);
    if (given.progress) given.progress(step + 1, steps);
  }
  return listed(now.read());
}

inline answer plain(std::vector<body> now) {
  std::vector<body> next(now.size());
  std::vector<velocity> velocities(now.size());
  for (int step = 0; step < steps; ++step) {
#pragma omp parallel for
    for (std::size_t i = 0; i < now.size(); ++i) {
      const body own = now[i];
      float vx = velocities[i][0], vy = velocities[i][1], vz = velocities[i][2];
#pragma omp simd reduction(+ : vx, vy, vz)
      for (std::size_t j = 0; j < now.size(); ++j) {  // NOLINT(modernize-loop-convert): for OpenMP
        const float dx = now[j].x - own.x, dy = now[j].y - own.y, dz = now[j].z - own.z;
        const float squared = dx * dx + dy * dy + dz * dz + softening;
        const float pull = step_time * now[j].mass / (squared * std::sqrt(squared));
        vx += pull * dx;
        vy += pull * dy;
        vz += pull * dz;
      }
      velocities[i] = {vx, vy, vz};
      next[i] = {own.x + step_time * vx, own.y + step_time * vy, own.z + step_time * vz, own.mass};
    }
    swap(now, next);
  }
  return listed(now);
}

inline std::vector<body> random_bodies(std::int64_t count) {
  const std::vector<float> places = random_floats(3 * count, 1);
  std::vector<body> start;
  for (std::size_t k = 0; k < places.size(); k += 3)
    start.push_back({places[k], places[k + 1], places[k + 2], 10.F / static_cast<float>(count)});
  return start;
}

inline program make(const settings& given) {
  const std::vector<body> start = random_bodies(given.size_or(usual_size));
  return {[=](const sw::any_policy& policy) { return run(policy, start, given); },
          [=] { return plain(start); }, 1e-4};
}

}  // namespace n_body
