#pragma once

// Each workload in plain C++: what the peers run, and what every result is checked against.

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "contest.hpp"

#ifdef __CUDACC__
#define PORTABLE __host__ __device__ static inline
#else
#define PORTABLE \
  static inline  // Static, so that a copy built with fast math stays in its own file.
#endif

inline constexpr float triad_scale = 3;
inline constexpr int escape_limit = 200;

PORTABLE float triad(float x, float y) { return x + triad_scale * y; }

PORTABLE float option_price(float x, float y) {
  const float spot = 50 + 100 * x;
  const float years = 0.25F + 2 * y;
  const float spread = 0.3F * std::sqrt(years);
  const float d1 = (std::log(spot / 100) + 0.065F * years) / spread;
  return 0.5F * (spot * std::erfc(-0.70710678F * d1) -
                 100 * std::exp(-0.02F * years) * std::erfc(-0.70710678F * (d1 - spread)));
}

PORTABLE float trigonometry(float x, float y) {
  return std::sin(9 * x) * std::exp(y) + std::cos(5 * y) * std::log(x + 1);
}

PORTABLE int escape_time(std::int64_t index, std::int64_t side) {
  const std::int64_t row = index / side;
  const float step = 3.F / static_cast<float>(side);
  const float cr = static_cast<float>(index % side) * step - 2;
  const float ci = static_cast<float>(row) * step - 1.5F;
  float zr = cr;
  float zi = ci;
  int steps = 0;
  for (; zr * zr + zi * zi < 4 && steps < escape_limit; ++steps) {
    const float t = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = t;
  }
  return steps;
}

/// `Rounds` dependent multiply-adds.
template <int Rounds>
PORTABLE float churn(float x) {
#if defined(__GNUC__) && !defined(__CUDACC__)
#pragma GCC unroll 1024
#endif
  for (int round = 0; round < Rounds; ++round) x = std::fma(x, 0.999F, 0.01F);
  return x;
}

/// Calls `action(std::integral_constant<int, rounds>)` for each step of the sweep.
template <class Action>
void for_each_intensity(Action action) {
  action(std::integral_constant<int, 1>{});
  action(std::integral_constant<int, 4>{});
  action(std::integral_constant<int, 16>{});
  action(std::integral_constant<int, 64>{});
  action(std::integral_constant<int, 256>{});
  action(std::integral_constant<int, 1024>{});
}

inline std::string sweep_name(int rounds) { return "sweep_" + std::to_string(rounds); }

inline constexpr std::int64_t compute_size = 1 << 22;
inline constexpr std::int64_t picture_side = 1 << 11;
inline constexpr std::int64_t bandwidth_size = 1 << 26;
inline constexpr std::int64_t streaming_size = 1 << 28;
inline constexpr std::int64_t sweep_size = 1 << 26;
inline constexpr std::int64_t launch_size = 1000;
inline const std::vector<std::int64_t> resident_sizes{1 << 20, 1 << 24, 1 << 28};
inline const std::vector<std::int64_t> heat_sides{2048, 5001, 16384};

inline constexpr std::int64_t segmented_size = 1 << 24;
inline const std::vector<std::int64_t> segment_counts{16, 1000, 10000, 100000, 1000000};
inline const std::vector<std::int64_t> kernel_sizes{1024, 1 << 24};

inline constexpr const char* triad_kernel = R"(
kernel void triad(global const float* x, global const float* y, global float* out, int n) {
  const int i = get_global_id(0);
  if (i < n) out[i] = x[i] + 3 * y[i];
})";

inline std::string segments_name(std::int64_t count, bool skewed) {
  return (skewed ? "skewed_" : "even_") + std::to_string(count);
}

/// Cuts `segmented_size` values into equal segments, or into ones whose lengths follow 1 / rank,
/// in a scattered order.
std::vector<int> segment_offsets(std::int64_t count, bool skewed);

bool are_segment_sums(const float* actual, const std::vector<int>& offsets);

template <class Range, class Function>
bool matches_map(const Range& actual, Function function) {
  const auto size = static_cast<std::int64_t>(actual.size());
  const auto& x = samples(size);
  if constexpr (std::is_invocable_v<Function, float>) {
    return matches(actual, [&](std::size_t i) { return function(x[i]); });
  } else {
    const auto& y = samples(size, 1);
    return matches(actual, [&](std::size_t i) { return function(x[i], y[i]); });
  }
}

/// Rounding moves a few points near the set's border, so the picture is checked as a whole.
bool is_mandelbrot(const std::vector<int>& picture);

/// Whether `actual` is the sum of `samples(size)`, or its dot product with `samples(size, 1)`.
bool is_sum(float actual, std::int64_t size, bool dot = false);

/// Whether `actual` is one step of diffusion from `samples(side * side)`, with clamped edges.
bool is_heat_step(const float* actual, std::int64_t side);

void enter_par_unseq();
void enter_par_unseq_fast_math();
void enter_boost_compute();
void enter_raw_opencl();
void enter_opencl_programs();
void enter_cuda();
void enter_cpu();
void enter_gpu();
void enter_kernels();
void enter_sharing(bool has_gpu);
void enter_programs(bool has_gpu);
