#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <vector>

#include "../core/access.hpp"
#include "../core/scalar.hpp"

namespace spanwise::detail {

using node_id = std::int32_t;
inline constexpr node_id no_node = -1;

/// Operands are a, b and c; `#` is the node's immediate. A leaf is one scalar of an element, and
/// is named by its byte offset.
enum class operation : std::uint8_t {
  // Values that need no statement.
  constant,    // The bits #.
  uniform,     // Host value number #, which is a kernel argument.
  index,       // The row-major index.
  coordinate,  // The index along axis #.
  own,         // Leaf # of the index's own element, on entry.
  operand,     // Leaf # of the reduction's left (argument 0) or right (1) operand.

  // Pure operations. Both operands of a binary one have the same type.
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  less,
  less_equal,
  equal,
  not_equal,
  negate,
  bit_not,
  logical_not,
  convert,
  reinterpret,
  select,  // a ? b : c
  call,    // Math function #.
  inside,  // Whether window offset (a, b, c) stays inside the extent.

  // Reads.
  load,       // Leaf # of element a.
  neighbour,  // Leaf # of the element at window offset (a, b, c).

  // Effects.
  store_own,   // Sets leaf # of the index's own element to a.
  store,       // Sets leaf # of element a to b.
  accumulate,  // Combines b into element a by accumulation #.
  result,      // Returns a as leaf #.
  require,     // Unless a holds, reports fault # with the details b and c.
  check_run,   // Reports a fault unless the device holds elements a to b.

  // Control.
  begin_if,
  begin_else,
  end_if,
  begin_loop,
  exit_unless,
  end_loop,

  // Only on a tape. A scope's branches nest, and each path runs to the end of the scope.
  end_function,
  begin_scope,  // # is the position of its end, as for begin_loop.
  end_scope,
  yield,    // Live variable # holds a, at the end of a path or at a loop's exit.
  carried,  // Live variable #, at the top of a loop. It held a before the loop.
  outcome,  // Live variable #, after a scope or loop that changed it from a.

  // Only after lowering.
  variable,
  read,    // The value of variable a.
  assign,  // Sets variable a to b.
};

struct node {
  operation op = operation::constant;
  scalar_type type = scalar_type::none;
  std::uint16_t argument = 0;
  std::array<node_id, 3> operands{no_node, no_node, no_node};
  std::uint64_t immediate = 0;

  friend bool operator==(const node& a, const node& b) {
    return std::memcmp(&a, &b, sizeof a) == 0;
  }
};

/// What a program needs to know about one of the call's ranges.
struct parameter {
  argument_kind kind = argument_kind::element;
  edge_rule edge = edge_rule::clamp;
  scalar_type offset_type = scalar_type::none;
  std::size_t element_size = 0;

  friend bool operator==(const parameter&, const parameter&) = default;
};

enum class skeleton_kind : std::uint8_t { map, reduce, segments, histogram, scan, merge };

/// The part of a recording that selects the program.
struct structure {
  std::vector<node> nodes;
  std::vector<parameter> parameters;
  skeleton_kind kind = skeleton_kind::map;
  std::size_t rank = 1;
  std::size_t result_size = 0;  // Of a reduction's or a scan's value, or of a key; 0 for a map.
  std::int64_t bins = 0;        // Of a histogram.
  bool counts = false;          // A scan's values are 0 or 1, and it adds them.

  friend bool operator==(const structure&, const structure&) = default;
};

/// One recording of a call's body and, for a reduction, of its operator.
struct tape : structure {
  std::vector<std::uint64_t> uniforms;         // Host values, which become kernel arguments.
  std::vector<std::exception_ptr> exceptions;  // What each throwing path threw.
};

}  // namespace spanwise::detail
