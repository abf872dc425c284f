#pragma once

#include <cstddef>

#include "../core/extent.hpp"

namespace spanwise::detail::word {

// A kernel's scalars travel as one table of 64-bit words: these, three for each range, and then
// the recorded host values.

inline constexpr std::size_t first = 0;  // The launch runs indices [first, last).
inline constexpr std::size_t last = 1;
inline constexpr std::size_t tile = 2;     // Indices for each work-item (CPU) or group (GPU).
inline constexpr std::size_t aligned = 3;  // Whether packs start on vector boundaries.
inline constexpr std::size_t sizes = 4;    // Of the extent's axes.
inline constexpr std::size_t reach = sizes + max_rank;  // The widest window, for each axis.
inline constexpr std::size_t ranges = reach + max_rank;

/// The byte in the buffer at which element 0 would be.
constexpr std::size_t shift(std::size_t range) { return ranges + 3 * range; }

/// The first element in the buffer; for `accumulate`, the number of private copies.
constexpr std::size_t held_first(std::size_t range) { return shift(range) + 1; }

constexpr std::size_t held_last(std::size_t range) { return shift(range) + 2; }

constexpr std::size_t uniforms(std::size_t range_count) { return shift(range_count); }

}  // namespace spanwise::detail::word
