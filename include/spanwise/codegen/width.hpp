#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis.hpp"
#include "target.hpp"

// How many indices one call of the body should run.

namespace spanwise::detail {

/// Whether memory traffic, not arithmetic, sets the body's speed.
inline bool is_light(const analysis& program) {
  return !program.has_loop && !program.has_indexing && program.cost <= 160;
}

/// The widest scalar among the body's own elements; 0 if there is none, and -1 if one is a struct.
inline int widest_element(const analysis& program) {
  int widest = 0;
  for (const node_id id : program.code.functions[0]) {
    const node& n = program.code[id];
    if (n.op != operation::own && n.op != operation::store_own && n.op != operation::neighbour)
      continue;
    if (size_of(n.type) != program.parameters[n.argument].element_size) return -1;
    widest = std::max(widest, static_cast<int>(size_of(n.type)));
  }
  return widest;
}

/// How many copies of the body a core should run side by side. One chain of dependent arithmetic
/// leaves it idle, but each copy takes registers. Loops count for more than the code around them.
inline int strands_for(const analysis& program) {
  constexpr std::int64_t loop_weight = 64;
  std::vector<std::int64_t> depth(program.code.nodes.size());
  std::int64_t weight = 1;
  std::int64_t work = 0;
  std::int64_t chain = 0;
  for (const node_id id : program.code.functions[0]) {
    const node& n = program.code[id];
    if (cost_of(n) > 1 || n.op == operation::neighbour) return 1;
    if (n.op == operation::begin_loop) weight = loop_weight;
    std::int64_t& own = depth[static_cast<std::size_t>(id)];
    for (const node_id operand : n.operands)
      own = std::max(own, operand == no_node ? 0 : depth[static_cast<std::size_t>(operand)]);
    if (!is_pure(n.op)) continue;
    work += weight;
    chain = std::max(chain, own += weight);
  }
  if (chain < 12 || work > 4 * chain || program.cost > 2048) return 1;
  if (program.has_branch || work >= 3 * chain) return 2;
  return (2 * work < 3 * chain ? 8 : 4) / (program.has_double ? 2 : 1);
}

/// A CPU wants full vectors. A GPU wants 16-byte accesses while the body is light, and otherwise as
/// many work-items as there are indices.
inline int pack_width(const analysis& program, const target& device) {
  const int widest = widest_element(program);
  if (device.is_cpu) {
    const bool widens = device.has_wide_vectors && program.kind == skeleton_kind::map &&
                        !program.has_indexing && widest >= 0;
    return 16 * (widens ? std::min(strands_for(program), device.has_wide_registers ? 8 : 4) : 1);
  }
  if (!is_light(program) || program.has_branch || widest < 0) return 1;
  return widest == 0 ? 4 : 16 / widest;
}

}  // namespace spanwise::detail
