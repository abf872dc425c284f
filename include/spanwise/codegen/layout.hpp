#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../core/error.hpp"
#include "../core/interval.hpp"
#include "width.hpp"
#include "words.hpp"

// How a program divides its work among lanes, work-items and groups.

namespace spanwise::detail {

/// A whole program, and what a launch of it must know.
struct generated_source {
  std::string text;
  int width = 1;                 // Indices in a pack, which one call of the body runs.
  std::int64_t subgroup = 1;     // Work-items that exchange values without local memory.
  std::int64_t value_bytes = 8;  // At most, for a reduction's value in the device's own layout.
  std::int64_t max_rows = 1;     // Rows whose values fit in local memory.
  std::int64_t group = 0;        // The work-items of a group, if the source fixes them.
  std::int64_t rows = 1;         // The packs that a work-item of a scan or a merge holds.
  int registers = 0;          // The most that a work-item should have on NVIDIA; 0 for any number.
  std::size_t words = 0;      // In the table of scalars.
  bool is_coalesced = true;   // Neighbouring indices touch neighbouring scalars.
  bool spills_words = false;  // The table is too large for an argument, and is a buffer.
  std::int64_t post_words = 0;  // The 8-byte words that a group of a scan has for its total.
  bool parks = false;           // A scan keeps elements in local memory.
  bool looks_back = false;      // Its groups wait for those before them.

  /// The most indices that one group of a GPU can reduce.
  [[nodiscard]] std::int64_t widest_tile() const { return subgroup * width * max_rows; }

  /// The indices that one group scans or merges at a time.
  [[nodiscard]] std::int64_t group_tile() const { return group * rows * width; }
};

/// The leaves that the body returns, or those of a key that a comparator reads.
inline std::vector<node> fields_of(const analysis& program) {
  const operation wanted =
      program.kind == skeleton_kind::merge ? operation::operand : operation::result;
  std::vector<node> fields;
  for (const node_id id : program.code.functions[0]) {
    const node& n = program.code[id];
    if (n.op == wanted && std::ranges::count(fields, n.immediate, &node::immediate) == 0)
      fields.push_back(n);
  }
  return fields;
}

/// The size of an OpenCL C struct of these fields.
inline std::int64_t struct_bytes(const std::vector<node>& fields) {
  std::int64_t bytes = 0;
  std::int64_t alignment = 1;
  for (const node& field : fields) {
    const auto size = static_cast<std::int64_t>(size_of(field.type));
    bytes = round_up(bytes, size) + size;
    alignment = std::max(alignment, size);
  }
  return std::max(round_up(bytes, alignment), alignment);
}

inline void lay_out_scan(const analysis& program, const target& device, generated_source& made) {
  std::int64_t registers = program.counts ? -1 : 0;  // For one index. Flags share one.
  std::int64_t value_leaves = 0;
  std::int64_t kept_bytes = 0;
  for (const node& field : fields_of(program)) {
    registers += size_of(field.type) > 4 ? 2 : 1;
    if (field.immediate < program.result_size) {
      ++value_leaves;
    } else {
      kept_bytes += static_cast<std::int64_t>(size_of(field.type));
    }
  }
  made.value_bytes = 8 * value_leaves;
  made.looks_back = device.has_shuffles && device.max_group >= 32 && value_leaves <= 8;
  made.subgroup = made.looks_back ? 32 : 1;
  const std::int64_t fitting =
      floor_power_of_two(static_cast<std::int64_t>(device.local_memory) / 2 / made.value_bytes);
  made.group =
      device.is_cpu
          ? 1
          : std::min({device.max_group, fitting, std::int64_t{made.looks_back ? 256 : 64}});
  // Votes take one index from each work-item, and then their stores are adjacent.
  if (!device.is_cpu) made.width = program.counts ? 1 : std::min(made.width, 4);
  // A CPU scans one lane at a time, so vectors pay only for a heavy body.
  if (device.is_cpu && (program.cost < 24 || registers > 8)) made.width = 1;
  // More rows mean fewer tiles to look back over, but each takes registers and is a copy of the
  // body.
  const std::int64_t each = std::max<std::int64_t>(registers * made.width, 1);
  const std::int64_t held = (made.looks_back && !program.counts ? 48 : 32) / device.tile_divisor;
  const std::int64_t copies = made.looks_back ? 2048 / (program.cost + 1) : held;
  made.rows = device.is_cpu ? 1
                            : std::clamp<std::int64_t>(std::min(held / each, copies), 1,
                                                       program.counts ? 32 : 16);
  // Groups that post to one cache line hold each other up. The padding is under 2% of the input.
  made.post_words = std::max(2 * value_leaves, std::min<std::int64_t>(made.group_tile() / 512, 16));
  if (!made.looks_back || made.rows == 1 || !is_light(program)) return;
  made.parks = !program.counts && kept_bytes > 0 && kept_bytes * made.group_tile() <= 24 << 10;
  // Or the rare partial tile would decide how many groups run at once.
  made.registers = program.counts || made.parks ? 64 : 80;
}

inline void lay_out_merge(const analysis& program, const target& device, generated_source& made) {
  const std::int64_t each = struct_bytes(fields_of(program)) + 2;
  const std::int64_t fitting =
      std::min<std::int64_t>(static_cast<std::int64_t>(device.local_memory) / 2, 24 << 10) / each;
  if (fitting == 0)
    throw body_error(
        "compare fewer fields, or sort under sw::host: one key outgrows the device's local memory");
  made.width = 1;
  made.group = device.is_cpu ? 1
                             : std::min({device.max_group, floor_power_of_two(fitting / 3),
                                         std::int64_t{device.has_ptx ? 256 : 64}});
  // An odd number keeps work-items on different banks.
  made.rows = (std::min<std::int64_t>(fitting / made.group, made.group == 1 ? 31 : 11) - 1) | 1;
}

inline generated_source lay_out(const analysis& program, const target& device) {
  generated_source made;
  made.is_coalesced = widest_element(program) >= 0;
  made.width = pack_width(program, device);
  made.words = word::uniforms(program.parameters.size()) + program.uniforms.size();
  // The table goes beside one pointer for each range, two for the results, and a merge's own.
  const std::size_t others =
      program.parameters.size() + (program.kind == skeleton_kind::merge ? 24 : 3);
  made.spills_words = 8 * (made.words + others) > device.parameter_bytes;
  made.subgroup = device.has_shuffles ? 32 : 1;
  made.value_bytes = 8 * std::max<std::int64_t>(std::ssize(fields_of(program)), 1);
  made.max_rows = std::min<std::int64_t>(
      1024,
      floor_power_of_two(static_cast<std::int64_t>(device.local_memory) / 2 / made.value_bytes));
  if (program.kind == skeleton_kind::histogram)
    made.group =
        device.is_cpu ? 1 : std::min<std::int64_t>(device.max_group, device.has_ptx ? 1024 : 256);
  if (program.kind == skeleton_kind::scan) lay_out_scan(program, device, made);
  if (program.kind == skeleton_kind::merge) lay_out_merge(program, device, made);
  return made;
}

}  // namespace spanwise::detail
