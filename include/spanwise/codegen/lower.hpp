#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "ir.hpp"
#include "join.hpp"

namespace spanwise::detail {

/// Turns a tape into IR.
class lowering {
 public:
  explicit lowering(const structure& recorded)
      : tape_(recorded.nodes), lowered_(tape_.size(), no_node) {}

  ir run() && {
    while (position_ < tape_.size()) {
      ir_.functions.push_back(lower_path({}, {}).code);
      ++position_;  // end_function
    }
    return std::move(ir_);
  }

 private:
  using outcomes = std::span<const node>;

  /// The variables that the scope or loop at the current position changes.
  [[nodiscard]] outcomes outcomes_ahead() const {
    const outcomes rest = tape_.subspan(tape_[position_].immediate + 1);
    return {rest.begin(),
            std::ranges::find_if(rest, [](const node& n) { return n.op != operation::outcome; })};
  }

  /// Where a yielded or carried variable stands among the outcomes, or their count if it is absent.
  static std::size_t find(outcomes changed, const node& variable) {
    const auto found = std::ranges::lower_bound(changed, variable.immediate, {}, &node::immediate);
    const bool present = found != changed.end() && found->immediate == variable.immediate;
    return present ? static_cast<std::size_t>(found - changed.begin()) : changed.size();
  }

  [[nodiscard]] node_id operand(const node& n, std::size_t k = 0) const {
    return n.operands[k] == no_node ? no_node : lowered_[static_cast<std::size_t>(n.operands[k])];
  }

  [[nodiscard]] std::vector<node_id> values_before(outcomes changed) const {
    std::vector<node_id> values;
    for (const node& outcome : changed) values.push_back(operand(outcome));
    return values;
  }

  /// Lowers up to the next node that closes the current path.
  path lower_path(outcomes changed, const std::vector<node_id>& unchanged) {
    path lowered{{}, unchanged};
    while (position_ < tape_.size()) {
      const node& next = tape_[position_];
      switch (next.op) {
        case operation::end_function:
        case operation::begin_else:
        case operation::end_if:
        case operation::end_scope:
        case operation::exit_unless: return lowered;
        case operation::begin_scope: lower_scope(lowered.code); break;
        case operation::begin_loop: lower_loop(lowered.code); break;
        case operation::begin_if: lower_branch(lowered, changed, unchanged); return lowered;
        case operation::yield:
          lowered.results[find(changed, next)] = operand(next);
          ++position_;
          break;
        default: lower_operation(lowered.code);
      }
    }
    return lowered;
  }

  void lower_branch(path& lowered, outcomes changed, const std::vector<node_id>& unchanged) {
    const node_id condition = operand(tape_[position_++]);
    path taken = lower_path(changed, unchanged);
    ++position_;
    path other = lower_path(changed, unchanged);
    ++position_;
    path joined = path_joiner(ir_, std::move(taken), std::move(other)).join(condition);
    append(lowered.code, joined.code);
    lowered.results = std::move(joined.results);
  }

  void lower_scope(statements& code) {
    const outcomes changed = outcomes_ahead();
    ++position_;
    const path inner = lower_path(changed, values_before(changed));
    append(code, inner.code);
    ++position_;
    for (const node_id result : inner.results) lowered_[position_++] = result;
  }

  void lower_loop(statements& code) {
    const outcomes changed = outcomes_ahead();
    std::vector<node_id> carried;
    std::vector<node_id> at_exit;
    for (const node_id before : values_before(changed)) {
      carried.push_back(ir_.add_variable(ir_[before].type, variable_role::carried));
      at_exit.push_back(ir_.add_variable(ir_[before].type, variable_role::joined));
      append(code, {carried.back(), at_exit.back(), ir_.add_assignment(carried.back(), before)});
    }
    code.push_back(ir_.add(operation::begin_loop, scalar_type::none));

    std::vector<node_id> at_top;
    for (++position_; tape_[position_].op == operation::carried; ++position_) {
      const std::size_t k = find(changed, tape_[position_]);
      if (k < changed.size()) at_top.push_back(ir_.add_read(carried[k]));
      lowered_[position_] = k < changed.size() ? at_top.back() : operand(tape_[position_]);
    }
    append(code, at_top);

    path step;
    while (tape_[position_].op != operation::end_loop) {
      step = lower_path(changed, at_top);
      append(code, step.code);
      const node_id proceed = operand(tape_[position_++]);
      if (ir_.is_constant(proceed) && ir_[proceed].immediate != 0) continue;
      assign_all(code, at_exit, step.results);
      code.push_back(ir_.add(operation::exit_unless, scalar_type::none, proceed));
    }
    assign_all(code, carried, step.results);
    code.push_back(ir_.add(operation::end_loop, scalar_type::none));
    ++position_;
    for (const node_id variable : at_exit)
      code.push_back(lowered_[position_++] = ir_.add_read(variable));
  }

  void assign_all(statements& code, const std::vector<node_id>& variables,
                  const std::vector<node_id>& values) {
    for (std::size_t k = 0; k < variables.size(); ++k)
      code.push_back(ir_.add_assignment(variables[k], values[k]));
  }

  void lower_operation(statements& code) {
    node next = tape_[position_];
    next.operands = {operand(next, 0), operand(next, 1), operand(next, 2)};
    node_id& id = lowered_[position_++];
    if (is_input(next.op)) {
      const auto [entry, is_new] =
          inputs_.try_emplace({next.op, next.type, next.argument, next.immediate});
      if (is_new) entry->second = ir_.add(next);
      id = entry->second;
    } else {
      id = ir_.add(next);
      code.push_back(id);
    }
  }

  std::span<const node> tape_;
  std::vector<node_id> lowered_;  // By position on the tape.
  std::size_t position_ = 0;
  std::map<std::tuple<operation, scalar_type, std::uint16_t, std::uint64_t>, node_id> inputs_;
  ir ir_;
};

/// Drops what no effect depends on, and puts the inputs that remain at the top of the function.
inline statements prune(const ir& program, const statements& code) {
  std::vector<bool> live(program.nodes.size());
  std::multimap<node_id, node_id> assignments;
  std::vector<node_id> pending;
  for (const node_id id : code) {
    if (program[id].op == operation::assign) assignments.emplace(program[id].operands[0], id);
    if (has_effect(program[id].op)) pending.push_back(id);
  }
  statements kept;
  while (!pending.empty()) {
    const node_id id = pending.back();
    pending.pop_back();
    if (id == no_node || live[static_cast<std::size_t>(id)]) continue;
    live[static_cast<std::size_t>(id)] = true;
    if (is_input(program[id].op)) kept.push_back(id);
    pending.insert(pending.end(), program[id].operands.begin(), program[id].operands.end());
    for (auto [each, end] = assignments.equal_range(id); each != end; ++each)
      pending.push_back(each->second);
  }
  std::ranges::sort(kept);
  for (const node_id id : code) {
    if (live[static_cast<std::size_t>(id)]) kept.push_back(id);
  }
  return kept;
}

inline ir lower(const structure& recorded) {
  ir program = lowering(recorded).run();
  for (statements& code : program.functions) code = prune(program, code);
  return program;
}

}  // namespace spanwise::detail
