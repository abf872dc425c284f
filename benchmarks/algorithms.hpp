#pragma once

// What the contests of scans, selections and sorts share. This header is C++17, for nvcc.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "contest.hpp"

using word = std::uint32_t;

inline constexpr std::array<std::int64_t, 4> algorithm_sizes{1 << 16, 1 << 20, 1 << 24, 1 << 28};
inline constexpr int histogram_bins = 256;
inline constexpr word chosen_bit = 256;  // Half of all words have it.

/// Reproducible random words.
const std::vector<word>& words(std::int64_t size);

/// Ascending keys, in runs of 1 to 100.
const std::vector<word>& run_keys(std::int64_t size);

/// Reads `count` results from `first`, wherever they are.
using result_reader = std::function<std::vector<word>(std::int64_t first, std::int64_t count)>;

/// `run` returns the number of results, or for `gpu_min_element` the index. `reset` counts if
/// `resets`.
trial resident_trial(const std::string& work, std::int64_t size,
                     const std::function<std::int64_t()>& run, const result_reader& read,
                     const std::function<void()>& reset, bool resets);

void enter_boost_algorithms();
void enter_cuda_algorithms();
void enter_algorithms();
void enter_matrix();
