#pragma once

#include <cstddef>

#include "../core/extent.hpp"

namespace spanwise::detail::word {

// A kernel's scalars travel as one table of 64-bit words: these, three for each range, and then
// the recorded host values.

inline constexpr std::size_t first = 0;  // The launch runs indices [first, last).
inline constexpr std::size_t last = 1;
inline constexpr std::size_t tile = 2;  // Indices for each work-item (CPU) or group (GPU).
inline constexpr std::size_t aligned =
    3;  // 1 if packs start on vector boundaries, 2 if rows do too.
inline constexpr std::size_t streams = 4;    // Whether the launch's data outgrows a CPU's cache.
inline constexpr std::size_t ticket = 5;     // What the header's count holds at the start.
inline constexpr std::size_t signal = 6;     // 1 to signal the end, 2 if it wrote host memory too.
inline constexpr std::size_t part_bits = 7;  // For segments: log2 of a part's length,
inline constexpr std::size_t stretches = 8;  // how many parts would cover the values,
inline constexpr std::size_t arrivals = 9;   // and where the counts of delivered parts are.
inline constexpr std::size_t sizes = 10;     // Of the extent's axes.
// For each axis after the first: 2^64 / size, rounded up. All are 0 unless every index is below
// 2^32 and every such size above 1.
inline constexpr std::size_t reciprocals = sizes + max_rank - 1;
// For each axis: the coordinates at which a pack with windows is plain.
inline constexpr std::size_t interior_first = reciprocals + max_rank;
inline constexpr std::size_t interior_size = interior_first + max_rank;
inline constexpr std::size_t rows_before = interior_size + max_rank;  // See `grid_place`.
inline constexpr std::size_t mode = rows_before + 1;                  // Of a scan.
inline constexpr std::size_t ranges = mode + 1;

/// The byte in the buffer at which element 0 would be.
constexpr std::size_t shift(std::size_t range) { return ranges + 3 * range; }

/// The first element in the buffer; for `accumulate`, the number of private copies.
constexpr std::size_t held_first(std::size_t range) { return shift(range) + 1; }

constexpr std::size_t held_last(std::size_t range) { return shift(range) + 2; }

constexpr std::size_t uniforms(std::size_t range_count) { return shift(range_count); }

}  // namespace spanwise::detail::word
