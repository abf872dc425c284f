#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir.hpp"

namespace spanwise::detail {

/// Code that runs to the end of a scope, and what it leaves in each variable that the scope
/// changes.
struct path {
  statements code;
  std::vector<node_id> results;
};

/// Joins the two paths of a native branch. Each was recorded to the end of its scope, so both end
/// with a copy of whatever follows the `if`. That common tail is emitted once, after the branch,
/// which turns 2^n paths back into n branches.
class path_joiner {
 public:
  path_joiner(ir& program, path taken, path other)
      : ir_(program),
        taken_(std::move(taken)),
        other_(std::move(other)),
        taken_distance_(distances(taken_.code)),
        other_distance_(distances(other_.code)) {}

  path join(node_id condition) && {
    tail_ = common_tail();
    const statements tail(taken_.code.end() - static_cast<std::ptrdiff_t>(tail_),
                          taken_.code.end());
    const statements twins(other_.code.end() - static_cast<std::ptrdiff_t>(tail_),
                           other_.code.end());
    taken_.code.resize(taken_.code.size() - tail_);
    other_.code.resize(other_.code.size() - tail_);
    condition_ = condition;
    flatten_ = is_cheap_and_safe(taken_.code) && is_cheap_and_safe(other_.code);

    for (std::size_t k = 0; k < tail_; ++k) {
      for (std::size_t operand = 0; operand < 3; ++operand) {
        const node_id either =
            choose(ir_[tail[k]].operands[operand], ir_[twins[k]].operands[operand]);
        ir_[tail[k]].operands[operand] = either;
      }
    }
    path joined;
    for (std::size_t k = 0; k < taken_.results.size(); ++k) {
      joined.results.push_back(choose(taken_.results[k], other_.results[k]));
    }

    joined.code = std::move(before_);
    if (!flatten_)
      joined.code.push_back(ir_.add(operation::begin_if, scalar_type::none, condition));
    append(joined.code, taken_.code);
    if (!flatten_) joined.code.push_back(ir_.add(operation::begin_else, scalar_type::none));
    append(joined.code, other_.code);
    if (!flatten_) joined.code.push_back(ir_.add(operation::end_if, scalar_type::none));
    append(joined.code, after_);
    append(joined.code, tail);
    return joined;
  }

 private:
  using distance_map = std::unordered_map<node_id, std::size_t>;
  static constexpr std::size_t outside = std::numeric_limits<std::size_t>::max();
  static constexpr int flatten_cost = 12;

  /// The last statement has distance 1.
  static distance_map distances(const statements& code) {
    distance_map from_end;
    for (std::size_t k = 0; k < code.size(); ++k) from_end[code[k]] = code.size() - k;
    return from_end;
  }

  static std::size_t distance(const distance_map& from_end, node_id id) {
    const auto found = from_end.find(id);
    return found == from_end.end() ? outside : found->second;
  }

  /// The length of the longest tail that is the same code in both paths, up to its inputs.
  [[nodiscard]] std::size_t common_tail() const {
    std::size_t shortest = 0;  // A tail that uses a variable must declare it.
    std::size_t too_long = std::min(taken_.code.size(), other_.code.size()) + 1;
    const auto pair_up = [&](node_id a, node_id b) {
      if (a == b) return true;
      if (a == no_node || b == no_node || ir_[a].type != ir_[b].type) return false;
      const std::size_t in_taken = distance(taken_distance_, a);
      const std::size_t in_other = distance(other_distance_, b);
      if (ir_[a].op == operation::variable) shortest = std::max(shortest, in_taken);
      if (in_taken != in_other) too_long = std::min({too_long, in_taken, in_other});
      return true;
    };
    for (std::size_t k = 0; k < taken_.results.size(); ++k)
      pair_up(taken_.results[k], other_.results[k]);

    std::size_t best = 0;
    int depth = 0;
    for (std::size_t length = 1; length < too_long; ++length) {
      const node& a = ir_[taken_.code[taken_.code.size() - length]];
      const node& b = ir_[other_.code[other_.code.size() - length]];
      if (a.op != b.op || a.type != b.type || a.argument != b.argument ||
          a.immediate != b.immediate || !std::ranges::equal(a.operands, b.operands, pair_up)) {
        break;
      }
      if (a.op == operation::end_if || a.op == operation::end_loop) ++depth;
      if (a.op == operation::begin_if || a.op == operation::begin_loop) --depth;
      if (depth == 0 && length >= shortest && length < too_long) best = length;
    }
    return best;
  }

  /// Whether it is better to run the code for every index than to branch around it.
  [[nodiscard]] bool is_cheap_and_safe(const statements& code) const {
    int cost = 0;
    for (const node_id id : code) {
      cost += cost_of(ir_[id]);
      if (!is_pure(ir_[id].op) || is_integer_division(ir_[id]) || cost > flatten_cost) return false;
    }
    return true;
  }

  /// The value that is `a` after the taken path and `b` after the other.
  node_id choose(node_id a, node_id b) {
    if (a == b || distance(taken_distance_, a) <= tail_) return a;
    const auto [entry, is_new] = choices_.try_emplace({a, b});
    if (!is_new) return entry->second;
    if (flatten_) {
      entry->second = ir_.add(operation::select, ir_[a].type, condition_, a, b);
    } else {
      const node_id variable = ir_.add_variable(ir_[a].type, variable_role::joined);
      before_.push_back(variable);
      taken_.code.push_back(ir_.add_assignment(variable, a));
      other_.code.push_back(ir_.add_assignment(variable, b));
      entry->second = ir_.add_read(variable);
    }
    after_.push_back(entry->second);
    return entry->second;
  }

  ir& ir_;
  path taken_;
  path other_;
  distance_map taken_distance_;
  distance_map other_distance_;
  std::size_t tail_ = 0;
  node_id condition_ = no_node;
  bool flatten_ = false;
  std::map<std::pair<node_id, node_id>, node_id> choices_;
  statements before_;
  statements after_;
};

}  // namespace spanwise::detail
