#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <spanwise/core/scalar.hpp>
#include <vector>

// The syntax tree of a random body.

namespace differential {

using type = spanwise::detail::scalar_type;

enum class form : std::uint8_t {
  // Leaves. `detail` holds the bits of a value, or says which one.
  literal,
  capture,
  variable,
  input,
  field,
  index,
  hash,

  // Reads at the index in operand 0.
  gather,
  gather_field,
  slot,

  // One operand.
  cast,
  bit_cast,
  negate,
  logical_not,
  absolute,
  bit_not,
  popcount,
  leading_zeros,
  floor,
  ceil,
  trunc,
  rint,
  round,
  sqrt,
  isnan,
  isinf,

  // Two operands.
  add,
  subtract,
  multiply,
  divide,
  less,
  greater_equal,
  equal,
  not_equal,
  minimum,
  maximum,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,

  fma,
  select,
  merged_choice,  // sw::if_ with a value.
  native_choice,  // ?:
  native_and,
  native_or,
};

struct expression {
  form is;
  type result;
  std::uint64_t detail = 0;
  std::vector<expression> operands{};
};

enum class action : std::uint8_t {
  assign,        // Variable `detail` takes value 0.
  set_field,     // So does a field of the index's own struct.
  store,         // The slot at value 0 takes value 1.
  take_struct,   // If value 0 holds, the struct becomes the table's at value 1.
  make_struct,   // From four values.
  observe,       // Value 0 enters the hash.
  leave,         // Returns from the enclosing lambda. It ends a loop if `detail` is 0.
  native_if,     // On value 0.
  merged_if,     // sw::if_.
  counted_loop,  // Value 0 rounds, whose numbers enter the hash.
  while_loop,    // While value 0 holds, for at most `detail` rounds.
};

struct statement;
using block = std::vector<statement>;

struct statement {
  action does;
  std::size_t detail = 0;
  std::vector<expression> values{};
  block inner{};
  block otherwise{};
};

/// Its variables start with these values, and enter the hash at its end.
struct body {
  std::vector<expression> variables;
  block code;
};

/// Bodies that run one after the other, so that one OpenCL build serves them all.
using program = std::vector<body>;

inline constexpr std::array input_types{type::i32, type::f32, type::u8,
                                        type::i16, type::u64, type::f64};
inline constexpr std::array field_types{type::i8, type::f64, type::u16, type::f32};
inline constexpr int table_size = 512;
inline constexpr int slot_count = 4;

}  // namespace differential
