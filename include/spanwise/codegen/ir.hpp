#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../trace/math_function.hpp"
#include "../trace/tape.hpp"

namespace spanwise::detail {

/// Statements in order. `begin_if` and `begin_loop` nest within the list.
using statements = std::vector<node_id>;

/// How a variable gets its value, which decides whether a SIMD assignment needs a mask.
enum class variable_role : std::uint8_t {
  joined,   // From the arms of an `if`, or from the exits of a loop.
  carried,  // From one round of a loop to the next. Lanes that have left no longer care.
};

/// A recording with its paths merged: structured code over values that are assigned once.
struct ir {
  std::vector<node> nodes;
  std::vector<statements> functions;  // The body, a reduction's operator, and any further steps.

  node& operator[](node_id id) { return nodes[static_cast<std::size_t>(id)]; }
  const node& operator[](node_id id) const { return nodes[static_cast<std::size_t>(id)]; }

  node_id add(const node& added) {
    nodes.push_back(added);
    return static_cast<node_id>(nodes.size() - 1);
  }

  node_id add(operation op, scalar_type type, node_id a = no_node, node_id b = no_node,
              node_id c = no_node) {
    return add({.op = op, .type = type, .operands = {a, b, c}});
  }

  node_id add_variable(scalar_type type, variable_role role) {
    return add(
        {.op = operation::variable, .type = type, .immediate = static_cast<std::uint64_t>(role)});
  }

  node_id add_assignment(node_id variable, node_id held) {
    return add(operation::assign, (*this)[variable].type, variable, held);
  }

  node_id add_read(node_id variable) {
    return add(operation::read, (*this)[variable].type, variable);
  }

  [[nodiscard]] bool is_constant(node_id id) const { return (*this)[id].op == operation::constant; }
};

/// Whether the value is the same everywhere in a function.
constexpr bool is_input(operation op) { return op <= operation::operand; }

constexpr bool is_pure(operation op) { return op >= operation::add && op <= operation::inside; }

constexpr bool has_effect(operation op) {
  return op >= operation::store_own && op <= operation::end_loop;
}

constexpr bool is_integer_division(const node& n) {
  return (n.op == operation::divide || n.op == operation::remainder) && !is_floating(n.type);
}

/// Roughly how many instructions a statement takes.
constexpr int cost_of(const node& n) {
  if (n.op == operation::call && is_slow(static_cast<math_function>(n.immediate))) return 30;
  if (is_integer_division(n)) return 20;
  return is_input(n.op) ? 0 : 1;
}

inline void append(statements& list, const statements& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace spanwise::detail
