#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "ir.hpp"

namespace spanwise::detail {

/// Finds what differs between the lanes of a SIMD function; everything else stays scalar.
/// An `if` or a loop varies when lanes may take different ways through it.
class divergence {
 public:
  divergence(const ir& program, const statements& code, bool has_lanes)
      : ir_(program), varies_(program.nodes.size()) {
    while (has_lanes && spread(code)) {
    }
  }

  [[nodiscard]] bool varies(node_id id) const {
    return id != no_node && varies_[static_cast<std::size_t>(id)];
  }

 private:
  bool mark(node_id id) {
    const bool is_new = !varies(id);
    varies_[static_cast<std::size_t>(id)] = true;
    return is_new;
  }

  bool spread(const statements& code) {
    bool changed = false;
    std::vector<node_id> open;
    for (const node_id id : code) {
      const node& n = ir_[id];
      const bool by_operand = std::ranges::any_of(n.operands, [&](node_id o) { return varies(o); });
      if (by_operand || depends_on_lane(n.op)) changed |= mark(id);

      if (n.op == operation::begin_if || n.op == operation::begin_loop) open.push_back(id);
      if (n.op == operation::end_if || n.op == operation::end_loop) open.pop_back();
      if (n.op == operation::exit_unless && by_operand) changed |= mark(open.back());
      if (n.op == operation::assign) {
        const bool joins =
            ir_[n.operands[0]].immediate == static_cast<std::uint64_t>(variable_role::joined);
        if (by_operand || (joins && varies(open.back()))) changed |= mark(n.operands[0]);
      }
    }
    return changed;
  }

  static constexpr bool depends_on_lane(operation op) {
    return (op >= operation::index && op <= operation::operand) || op == operation::neighbour ||
           op == operation::inside;
  }

  const ir& ir_;
  std::vector<bool> varies_;
};

}  // namespace spanwise::detail
