#pragma once

#include <array>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "../core/text.hpp"
#include "analysis.hpp"
#include "divergence.hpp"
#include "target.hpp"
#include "words.hpp"

namespace spanwise::detail {

/// The helpers that a program turns out to need.
struct definitions {
  std::set<std::string> macro_calls;
  bool scalar_math = false;
  bool vector_math = false;
};

/// Writes the values of one function in OpenCL C. A value that varies is a vector of `width`
/// lanes. A scalar bool is an int, 0 or 1; a vector of them is an int mask, 0 or -1.
class expression_writer {
 public:
  expression_writer(const analysis& program, const statements& code, const target& device,
                    int width, definitions& needed)
      : program_(program),
        ir_(program.code),
        device_(device),
        width_(width),
        needed_(needed),
        lanes_(ir_, code, width > 1) {}

  [[nodiscard]] bool has_lanes() const { return width_ > 1; }
  [[nodiscard]] bool varies(node_id id) const { return lanes_.varies(id); }

  [[nodiscard]] std::string type_name(scalar_type type, bool vector) const {
    const std::string_view name = type == scalar_type::boolean ? "int" : name_of(type);
    return vector ? text(name, width_) : text(name);
  }

  /// The value, spread over the lanes if a vector is wanted and it is not one.
  [[nodiscard]] std::string use(node_id id, bool vector = false) const {
    std::string name = ir_.is_constant(id) ? literal(ir_[id]) : text("v", id);
    if (!vector || varies(id)) return name;
    const scalar_type type = ir_[id].type;
    // NVIDIA's assembler may invert a condition that all work-items share, if it meets another as
    // a number.
    if (device_.has_ptx && !is_floating(type) && !is_input(ir_[id].op))
      name = text("(", name, " ^ SW_HIDDEN_ZERO)");
    return text("(", type_name(type, true), ")(", type == scalar_type::boolean ? "-" : "", name,
                ")");
  }

  [[nodiscard]] std::string convert(const std::string& x, scalar_type from, scalar_type to,
                                    bool vector) const {
    if (from == to) return x;
    if (to == scalar_type::boolean)
      return as_bool(text(x, " != ", zero(from, vector)), from, vector);
    if (!vector) return text("(", name_of(to), ")", x);
    return text("SW_CONVERT(", type_name(to, true), ", ", from == scalar_type::boolean ? "-" : "",
                x, ")");
  }

  /// `mask ? a : b` for each lane.
  [[nodiscard]] std::string blend(const std::string& mask, const std::string& a,
                                  const std::string& b, scalar_type type) const {
    const scalar_type fitting = mask_type(type);
    return text(convert(mask, scalar_type::i32, fitting, true), " ? ", a, " : ", b);
  }

  [[nodiscard]] std::string zero(scalar_type type, bool vector) const {
    return text("(", type_name(type, vector), ")(0)");
  }

  /// A pure operation or a host value. `mask` names the lanes that run.
  [[nodiscard]] std::string compute(node_id id, const std::string& mask) const {
    const node& n = ir_[id];
    const bool vector = varies(id);
    const auto operand = [&](std::size_t k) { return use(n.operands[k], vector); };
    switch (n.op) {
      case operation::uniform:
        return from_bits(n.type, text("SW_WORD(",
                                      word::uniforms(program_.parameters.size()) +
                                          program_.uniform_at[n.immediate],
                                      ")"));
      case operation::negate: return text("-", operand(0));
      case operation::bit_not: return text("~", operand(0));
      case operation::logical_not: return text(vector ? "~" : "!", operand(0));
      case operation::convert: return conversion(n, vector);
      case operation::reinterpret:

        if (width_ > 16)
          return text("__builtin_astype(", operand(0), ", ", type_name(n.type, vector), ")");
        return text("as_", type_name(n.type, vector), "(", operand(0), ")");
      case operation::select:
        if (varies(n.operands[0])) return blend(operand(0), operand(1), operand(2), n.type);
        return text(use(n.operands[0]), " ? ", operand(1), " : ", operand(2));
      case operation::call: return call(n, vector);
      default: return binary(n, vector, mask);
    }
  }

 private:
  static constexpr scalar_type mask_type(scalar_type type) {
    return type == scalar_type::boolean ? scalar_type::i32 : integer_of_size(size_of(type), true);
  }

  static std::string from_bits(scalar_type type, const std::string& bits) {
    if (type == scalar_type::f32) return text("as_float((uint)", bits, ")");
    if (type == scalar_type::f64) return text("as_double(", bits, ")");
    return text("((", type == scalar_type::boolean ? "int" : name_of(type), ")", bits, ")");
  }

  // Bits keep every digit, and infinities, NaN and -0.0, whatever the locale.
  static std::string literal(const node& n) { return from_bits(n.type, text(n.immediate, "UL")); }

  /// A vector comparison's lanes are as wide as its operands.
  [[nodiscard]] std::string as_bool(const std::string& comparison, scalar_type compared,
                                    bool vector) const {
    if (!vector) return text("(", comparison, ")");
    return convert(text("(", comparison, ")"), mask_type(compared), scalar_type::i32, true);
  }

  [[nodiscard]] std::string conversion(const node& n, bool vector) const {
    const std::string x = use(n.operands[0], vector);
    const scalar_type from = ir_[n.operands[0]].type;
    std::string converted = convert(x, from, n.type, vector);
    if (!device_.truncates_to_minus_zero || !is_floating(n.type) || is_floating(from) ||
        from == scalar_type::boolean)
      return converted;
    const std::string not_zero = text("(", x, " | (", type_name(from, vector), ")(1))");
    return text("copysign(", converted, ", ", convert(not_zero, from, n.type, vector), ")");
  }

  [[nodiscard]] bool rounds_through_double(const node& n) const {
    return device_.divides_in_double && n.type == scalar_type::f32;
  }

  [[nodiscard]] std::string widened(node_id id, bool vector) const {
    return convert(use(id, vector), scalar_type::f32, scalar_type::f64, vector);
  }

  [[nodiscard]] std::string narrowed(const std::string& x, bool vector) const {
    return convert(text("(", x, ")"), scalar_type::f64, scalar_type::f32, vector);
  }

  [[nodiscard]] std::string binary(const node& n, bool vector, const std::string& mask) const {
    constexpr std::array symbols{"+", "-",  "*",  "/", "%",  "&",  "|",
                                 "^", "<<", ">>", "<", "<=", "==", "!="};
    const char* symbol =
        symbols[static_cast<std::size_t>(n.op) - static_cast<std::size_t>(operation::add)];
    const auto [a, b, unused] = n.operands;
    if (n.op == operation::divide && rounds_through_double(n)) {
      return narrowed(text(widened(a, vector), " / ", widened(b, vector)), vector);
    }
    std::string right = use(b, vector);
    if (is_integer_division(n) && varies(b)) {  // A lane that does not run must not trap.
      right =
          text("(", blend(mask, right, text("(", type_name(n.type, true), ")(1)"), n.type), ")");
    }
    const std::string applied = text(use(a, vector), " ", symbol, " ", right);
    return n.type == scalar_type::boolean ? as_bool(applied, ir_[a].type, vector) : applied;
  }

  /// The driver's functions take at most 16 lanes at a time.
  [[nodiscard]] std::string apply(const std::string& name, const node& n, scalar_type result,
                                  bool vector) const {
    const auto on_part = [&](const char* part) {
      std::string list;
      for (const node_id operand : n.operands) {
        if (operand != no_node)
          list += text(list.empty() ? "(" : ", (", use(operand, vector), ")", part);
      }
      return text(name, "(", list, ")");
    };
    if (!vector || width_ <= 16) return on_part("");
    std::string parts;
    for (int part = 0; part < width_ / 16; ++part) {
      std::string path;
      for (int half = width_ / 32; half > 0; half /= 2) path += (part & half) != 0 ? ".hi" : ".lo";
      parts += text(part > 0 ? ", " : "", on_part(path.c_str()));
    }
    return text("(", type_name(result, true), ")(", parts, ")");
  }

  [[nodiscard]] std::string call(const node& n, bool vector) const {
    const auto function = static_cast<math_function>(n.immediate);
    if (function == math_function::sqrt && rounds_through_double(n)) {
      return narrowed(text("sqrt(", widened(n.operands[0], vector), ")"), vector);
    }
    std::string name = text(name_of(function));
    if (has_own_version(function, n.type)) {
      name = text("SW_MATH(", name, ", ", type_name(n.type, vector), ")");
      (vector ? needed_.vector_math : needed_.scalar_math) = true;
    }
    const scalar_type result =
        n.type == scalar_type::boolean ? mask_type(ir_[n.operands[0]].type) : n.type;
    std::string called = apply(name, n, result, vector);
    if (n.type != scalar_type::boolean) return called;
    return as_bool(vector ? called : text(called, " != 0"), ir_[n.operands[0]].type, vector);
  }

  const analysis& program_;
  const ir& ir_;
  const target& device_;
  int width_;
  definitions& needed_;
  divergence lanes_;
};

}  // namespace spanwise::detail
