#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "compiled_body.hpp"

namespace spanwise::detail {

/// The start of a lane's results, as kernels/faults.cl has it. The last eighth of the results is
/// counters that every launch leaves at zero.
struct results_header {
  std::int32_t fault;
  alignas(8) std::int64_t found;
  std::int64_t bound;
  std::uint32_t count;
  std::array<std::uint32_t, 9> unused;
};

/// How one launch spreads over the device.
struct launch_shape {
  std::int64_t tile = 1;
  std::int64_t tiles = 0;   // Including the stretches, on a CPU.
  std::int64_t values = 0;  // That it hands to the host.
  std::int64_t groups = 1;
  std::int64_t part = 0;  // For segments: the length of a part, and how many stretches that makes.
  std::int64_t stretches = 0;
};

/// Cuts pieces of a job into tiles and groups, as its skeleton expects.
class tiling {
 public:
  tiling(const analysis& facts, const compiled_body::variant& program, const context& device,
         std::int64_t group, std::int64_t count)
      : facts_(facts),
        source_(program.source),
        is_cpu_(program.shape.is_cpu),
        group_per_segment_(program.shape.group_per_segment),
        units_(device.device.compute_units),
        result_bytes_(device.lanes.result_bytes()),
        group_(group),
        count_(count) {
    if (4 * facts.bins > result_bytes_ / 8)
      throw device_error(text(device.device.device_name,
                              " has too little memory for a histogram of this many bins"));
    if (facts.result_size != 0 && facts.kind != skeleton_kind::merge &&
        4 * source_.value_bytes > room()) {
      throw argument_error(text("a reduction's value must have at most ", room() / 32,
                                " scalars on ", device.device.device_name));
    }
  }

  [[nodiscard]] std::int64_t arrivals_at() const { return result_bytes_ - result_bytes_ / 8; }

  [[nodiscard]] bool has_teams() const {
    return facts_.kind == skeleton_kind::segments && !group_per_segment_;
  }

  [[nodiscard]] std::int64_t longest(interval rest) const {
    if (facts_.kind == skeleton_kind::reduce)
      return std::min(rest.size(), most_tiles() * widest_tile(rest));
    return std::min(rest.size(),
                    is_cpu_ && facts_.bins == 0
                        ? max_count
                        : std::int64_t{1} << (facts_.kind == skeleton_kind::segments ? 25 : 31));
  }

  /// `values` is how many the piece's segments hold.
  [[nodiscard]] launch_shape shape(interval piece, std::int64_t values, int cores) const {
    if (group_per_segment_) return {.groups = std::max<std::int64_t>(piece.size(), 1)};
    if (facts_.kind == skeleton_kind::histogram)
      return {.tile = tile(piece),
              .values = facts_.bins,
              .groups = std::max<std::int64_t>(divide_up(piece.size(), tile(piece)), 1)};
    launch_shape made = facts_.kind == skeleton_kind::segments ? for_segments(piece, values)
                                                               : launch_shape{tile(piece)};
    made.tiles = divide_up(piece.size(), made.tile) + made.stretches;
    if (facts_.kind == skeleton_kind::reduce) made.values = made.tiles;
    if (is_cpu_) {
      made.groups = std::min<std::int64_t>(made.tiles, cores > 0 ? cores : units_);
    } else if (facts_.kind == skeleton_kind::segments) {
      made.groups = divide_up(made.stretches * source_.subgroup + piece.size() * made.tile, group_);
    } else {
      made.groups =
          facts_.kind == skeleton_kind::reduce ? made.tiles : divide_up(made.tiles, group_);
    }
    made.groups = std::max<std::int64_t>(made.groups, 1);
    return made;
  }

  [[nodiscard]] std::int64_t tile(interval piece) const {
    const std::int64_t width = source_.width;
    if (facts_.kind == skeleton_kind::histogram) {
      // Each group clears and hands over all the bins, so groups are few and long.
      const std::int64_t even =
          divide_up(piece.size(), units_ * (is_cpu_ ? 1 : divide_up(1536, group_)));
      return round_up(std::max(even, 4 * facts_.bins), 4 * group_ * width);
    }
    if (!is_cpu_ && facts_.kind == skeleton_kind::map) {
      // A second pack keeps more loads in flight, once there are work-items to spare.
      return width > 1 && !facts_.has(argument_kind::window) &&
                     piece.size() >= units_ * 1024 * width
                 ? 2 * width
                 : width;
    }
    // Enough tiles to even out the compute units, each long enough to be worth starting.
    const std::int64_t even = piece.size() / (units_ * (is_cpu_ ? 64 : 4));
    const std::int64_t packs =
        facts_.has_loop ? 1 : std::max<std::int64_t>(1, (is_cpu_ ? 2048 : 32) / (facts_.cost + 1));
    const std::int64_t least =
        width * (is_cpu_ ? packs : group_ * std::min<std::int64_t>(4, packs));
    const std::int64_t wanted = floor_power_of_two(std::max(even, least));
    if (facts_.kind == skeleton_kind::map) return wanted;
    return std::min(std::max(wanted, ceil_power_of_two(divide_up(piece.size(), most_tiles()))),
                    widest_tile(piece));
  }

 private:
  [[nodiscard]] std::int64_t room() const {
    return arrivals_at() - std::int64_t{sizeof(results_header)};
  }

  [[nodiscard]] std::int64_t most_tiles() const {
    return floor_power_of_two(room() / static_cast<std::int64_t>(facts_.result_size));
  }

  /// A tile must be a subtree of the reduction, so only the last one of the job may be partial.
  [[nodiscard]] std::int64_t widest_tile(interval piece) const {
    const std::int64_t widest = is_cpu_ ? std::int64_t{1} << 30 : source_.widest_tile();
    const std::int64_t limits = piece.first | widest | (piece.last != count_ ? piece.last : 0);
    return limits & -limits;
  }

  [[nodiscard]] launch_shape for_segments(interval piece, std::int64_t values) const {
    const std::int64_t most_stretches =
        std::min({room() / (2 * source_.value_bytes), result_bytes_ / 32,
                  is_cpu_ ? 64 * units_ : max_count});
    const std::int64_t shortest_part = is_cpu_ ? 1 << 15 : source_.subgroup > 1 ? 4096 : 256;
    launch_shape made{
        .part = ceil_power_of_two(std::max(shortest_part, divide_up(values, most_stretches)))};
    made.stretches = values > made.part ? divide_up(values, made.part) : 0;
    // A team is as wide as takes an average segment in two batches of rows.
    const std::int64_t team = ceil_power_of_two(
        divide_up(values, std::max<std::int64_t>(piece.size(), 1) * 8 * source_.width));
    made.tile =
        is_cpu_ ? piece.size() / (64 * units_) + 1
                : std::clamp(team, std::min<std::int64_t>(4, source_.subgroup), source_.subgroup);
    return made;
  }

  const analysis& facts_;
  const generated_source& source_;
  bool is_cpu_;
  bool group_per_segment_;
  std::int64_t units_;
  std::int64_t result_bytes_;
  std::int64_t group_;
  std::int64_t count_;
};

}  // namespace spanwise::detail
