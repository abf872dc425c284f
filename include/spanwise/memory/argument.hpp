#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "../core/access.hpp"
#include "../core/extent.hpp"
#include "../trace/tape.hpp"
#include "accumulator.hpp"
#include "range.hpp"
#include "scalar_layout.hpp"

namespace spanwise::detail {

template <class T>
inline constexpr char type_tag = 0;

/// Where the elements of a strided view or a grid lie in their array.
struct spacing {
  std::int64_t count = 0;
  std::int64_t step = 0;  // 0 if the argument is no such view.
  std::int64_t skip = 0;
  std::int64_t columns = 1;
  std::int64_t pitch = 1;

  [[nodiscard]] std::int64_t position(std::int64_t index) const {
    const std::int64_t cell = skip + index * step;
    return cell / columns * pitch + cell % columns;
  }

  friend bool operator==(const spacing&, const spacing&) = default;
};

/// Where a job's extent lies along the first axis of a grid that several processes share. Bodies
/// and edge rules see the whole grid.
struct grid_place {
  std::int64_t rows_before = 0;
  std::int64_t all_rows = 0;  // 0 if the extent is all there is.

  [[nodiscard]] shape grid(shape part) const {
    if (all_rows > 0) part.sizes[0] = all_rows;
    return part;
  }
};

/// How an ordered job fills a `whole` output from its start.
enum class appending : std::uint8_t {
  none,
  counted,    // One element for each index that the job counts.
  compacted,  // The same, and the output may be the input.
  revised,    // The same, and the latest element may be written again.
  uncounted,  // One element for each of the other indices.
};

/// One range of a call, as engines see it.
struct argument : parameter {
  storage data;
  const void* type = nullptr;  // Identifies the element type.
  int number = 0;              // Among the user's arguments, from 1.
  bool is_bytes = true;        // Copying its bytes copies its value.
  std::size_t alignment = 1;
  std::int64_t block = 1;                       // For blocks.
  detail::spacing spacing;                      // For blocks that stand for such a view.
  std::array<std::int64_t, max_rank> radius{};  // For a window.
  std::size_t radius_count = 0;
  std::int64_t (*read_offset)(const std::byte*) = nullptr;  // For offsets.
  std::int64_t (*longest_run)(const std::byte*, std::int64_t count, std::int64_t values) = nullptr;
  const accumulation_rule* rule = nullptr;  // For accumulate.
  std::int64_t indices_per_block = 1;       // More when a work-group of a kernel shares one.
  appending appends = appending::none;
  bool overwritten = false;  // The user or the algorithm promises to set every element.
  const scalar_layout* layout = nullptr;  // Which bytes change together, if merge_unit cannot say.
  std::size_t merge_unit = 1;             // The bytes of a written `whole` that change together.

  // In part of a grid, a window's range has its halo too: `skipped` elements precede index 0.
  bool has_halo = false;
  std::int64_t skipped = 0;

  // Until the body is recorded, `use` is all that the types allow.
  usage use;
  bool surely_writes = false;
  std::size_t leader = 0;  // The first argument that is this same range, used the same way.

  host_copies* copies = nullptr;      // While a host engine accumulates.
  bool is_shared = false;             // Several engines write this `whole`.
  const std::byte* before = nullptr;  // What it held, once they have started.

  [[nodiscard]] std::int64_t bytes(std::int64_t elements) const {
    return elements * static_cast<std::int64_t>(element_size);
  }
  [[nodiscard]] interval bytes(interval elements) const {
    return {bytes(elements.first), bytes(elements.last)};
  }
  [[nodiscard]] interval all() const { return {0, data.size}; }

  /// A kernel's last work-items may lie past the end of its ranges.
  [[nodiscard]] interval clip(interval part) const {
    return {std::clamp<std::int64_t>(part.first, 0, data.size), std::min(part.last, data.size)};
  }

  /// Whether a chunk touches only its own part of the range.
  [[nodiscard]] bool follows_chunk() const { return kind < argument_kind::whole; }
};

/// Whether nothing needs the values that argument k, or its aliases, held before the call.
inline bool is_overwritten(std::span<const argument> arguments, std::size_t k) {
  return std::ranges::all_of(
      arguments, [&](const argument& each) { return each.leader != k || each.overwritten; });
}

/// How far in memory a window reaches from its index.
inline std::int64_t halo_of(const argument& window, const shape& space) {
  std::int64_t halo = 0;
  for (std::size_t axis = 0; axis < space.rank; ++axis) {
    const std::int64_t size =
        axis == 0 && window.has_halo ? window.data.size / space.stride(0) : space.sizes[axis];
    const bool jumps = window.edge == edge_rule::wrap && axis > 0 && window.radius[axis] > 0;
    halo += (jumps ? size - 1 : std::min(window.radius[axis], size)) * space.stride(axis);
  }
  return halo;
}

/// Makes these elements current in host memory, however the call uses them.
inline void fetch_to_host(const storage& data, interval part, traffic& moved) {
  if (data.resident != nullptr) data.resident->fetch(nullptr, data.in_resident(part), moved);
}

inline std::int64_t offset_at(const argument& offsets, std::int64_t position, traffic& moved) {
  fetch_to_host(offsets.data, {position, position + 1}, moved);
  return offsets.read_offset(offsets.data.host() + offsets.bytes(position));
}

/// The elements of argument k that `chunk` may touch. Under the wrap rule they may reach past
/// either end of the range, and continue at the other.
inline interval footprint(std::span<const argument> arguments, std::size_t k, const shape& space,
                          interval chunk, traffic& moved) {
  const argument& of = arguments[k];
  switch (of.kind) {
    case argument_kind::element:
    case argument_kind::blocks:
      if (of.spacing.step != 0)
        return {of.spacing.position(chunk.first), of.spacing.position(chunk.last - 1) + 1};
      if (of.indices_per_block > 1)
        chunk = {chunk.first / of.indices_per_block, chunk.last / of.indices_per_block};
      return of.clip({chunk.first * of.block, chunk.last * of.block});
    case argument_kind::offsets: return {chunk.first, chunk.last + 1};
    case argument_kind::segments: {
      const interval run{offset_at(arguments[k - 1], chunk.first, moved),
                         offset_at(arguments[k - 1], chunk.last, moved)};
      if (run.first < 0 || run.last < run.first || run.last > of.data.size)
        throw_fault(fault::segment_bounds, run.first, run.last);
      return run;
    }
    case argument_kind::window: {
      const std::int64_t halo = halo_of(of, space);
      const interval reach{of.skipped + chunk.first - halo, of.skipped + chunk.last + halo};
      if (of.edge != edge_rule::wrap || of.has_halo) return of.clip(reach);
      return reach.size() < of.data.size ? reach : of.all();
    }
    default: return of.all();
  }
}

/// Calls `action(part, position)` for the parts of a footprint as they lie in the range, with
/// each part's position in the footprint.
template <class Action>
void for_each_part(const argument& of, interval touched, Action action) {
  for (const std::int64_t lap : {-of.data.size, std::int64_t{0}, of.data.size}) {
    const interval part = interval{touched.first - lap, touched.last - lap} & of.all();
    if (!part.empty()) action(part, part.first + lap - touched.first);
  }
}

/// Makes what a chunk will read of a `sw::vector` current in `where`.
inline void fetch(const argument& of, place where, interval touched, traffic& moved) {
  if (of.data.resident == nullptr || !of.use.needs_values) return;
  for_each_part(of, touched, [&](interval part, std::int64_t) {
    of.data.resident->fetch(where, of.data.in_resident(part), moved);
  });
}

inline void mark_written(const argument& of, place where, interval touched) {
  if (of.data.resident != nullptr && of.use.writes)
    of.data.resident->mark_written(where, of.data.in_resident(touched));
}

inline void distrust(const argument& of, place where, interval touched) {
  if (of.data.resident != nullptr && of.use.writes)
    of.data.resident->distrust(where, of.data.in_resident(touched));
}

}  // namespace spanwise::detail
