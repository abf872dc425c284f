#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "../core/error.hpp"
#include "expression.hpp"
#include "memory_access.hpp"

namespace spanwise::detail {

/// Writes the statements of one function. With a width of 1 that is ordinary scalar code. With
/// more, branches and loops that vary run under masks, and only while some lane is in them, so
/// scalar code inside them is as safe as it is for that lane.
class function_writer {
 public:
  function_writer(const analysis& program, const statements& code, const target& device, int width,
                  definitions& needed)
      : ir_(program.code),
        code_(code),
        values_(program, code, device, width, needed),
        memory_(program, values_, device, needed) {}

  /// The function's text, which expects `mask` and `result` in scope.
  std::string write() && {
    for (const node_id id : code_) write_statement(id);
    return std::move(text_);
  }

 private:
  struct construct {
    node_id id;
    std::string mask;
  };

  template <class... Parts>
  void line(const Parts&... parts) {
    text_ += text(std::string(2 * std::min<std::size_t>(open_.size(), 16), ' '), parts..., "\n");
  }

  [[nodiscard]] const std::string& mask() const { return open_.back().mask; }

  void define(node_id id, const std::string& expression) {
    line("const ", values_.type_name(ir_[id].type, values_.varies(id)), " v", id, " = ", expression,
         ";");
  }

  void write_statement(node_id id) {
    const node& n = ir_[id];
    const bool vector = values_.varies(id);
    switch (n.op) {
      case operation::constant: return;
      case operation::index: return define(id, values_.has_lanes() ? "SW_INDEX" : "first");
      case operation::coordinate: return define(id, text("at.axis[", n.immediate, "]"));
      case operation::operand:
        return define(id,
                      memory_.from_memory(text(n.argument == 0 ? "left.f" : "right.f", n.immediate),
                                          n.type, vector));
      case operation::inside: return define(id, memory_.inside(n));
      case operation::own:
      case operation::load:
      case operation::neighbour: return define(id, memory_.read(id, mask()));
      case operation::store_own:
      case operation::store:
      case operation::accumulate: return line(memory_.write(id, mask()));
      case operation::result:
        return line("result.f", n.immediate, " = ",
                    memory_.to_memory(n.operands[0], values_.has_lanes()), ";");
      case operation::require:
      case operation::check_run: return write_check(id);
      case operation::variable:
        return line(values_.type_name(n.type, vector), " v", id, " = ",
                    values_.zero(n.type, vector), ";");
      case operation::read: return define(id, values_.use(n.operands[0]));
      case operation::assign: return write_assignment(n);
      case operation::begin_if: return open_arm(id, true);
      case operation::begin_else: return open_arm(close(), false);
      case operation::begin_loop: return open_loop(id);
      case operation::exit_unless: return write_exit(n.operands[0]);
      case operation::end_if:
      case operation::end_loop: close(); return;
      default: return define(id, values_.compute(id, mask()));
    }
  }

  void write_assignment(const node& n) {
    const auto [variable, held, unused] = n.operands;
    const std::string name = values_.use(variable);
    const std::string assigned = values_.use(held, values_.varies(variable));
    const bool masked =
        ir_[variable].immediate == static_cast<std::uint64_t>(variable_role::joined) &&
        values_.varies(open_.back().id);
    line(name, " = ", masked ? values_.blend(mask(), assigned, name, n.type) : assigned, ";");
  }

  void open_arm(node_id branch, bool taken) {
    const std::string condition = values_.use(ir_[branch].operands[0]);
    std::string arm = mask();
    if (values_.varies(branch)) {
      arm = text(taken ? "then" : "else", branch);
      line("const SW_VECTOR(int) ", arm, " = ", mask(), taken ? " & " : " & ~", condition, ";");
      line("if (sw_any(", arm, ")) {");
    } else if (taken) {
      line("if (", condition, ") {");
    } else {
      line("else {");
    }
    open_.push_back({branch, arm});
  }

  void open_loop(node_id loop) {
    std::string running = mask();
    if (values_.varies(loop)) {
      running = text("running", loop);
      line("SW_VECTOR(int) ", running, " = ", mask(), ";");
    }
    line("for (;;) {");
    open_.push_back({loop, running});
  }

  void write_exit(node_id proceed) {
    if (!values_.varies(proceed)) return line("if (!", values_.use(proceed), ") break;");
    line(mask(), " &= ", values_.use(proceed), ";");
    line("if (!sw_any(", mask(), ")) break;");
  }

  node_id close() {
    const node_id closed = open_.back().id;
    open_.pop_back();
    line("}");
    return closed;
  }

  /// After a fault the outputs are unspecified, so all lanes leave together.
  void write_check(node_id id) {
    const node& n = ir_[id];
    const bool vector = values_.varies(id);
    const bool is_run = n.op == operation::check_run;
    const std::string found = values_.use(n.operands[is_run ? 0 : 1], vector);
    const std::string bound = values_.use(n.operands[is_run ? 1 : 2], vector);
    const std::string holds =
        is_run ? values_.convert(text("((SW_LONG(", word::held_first(n.argument), ") <= ", found,
                                      ") & (", found, " <= ", bound, ") & (", bound, " <= SW_LONG(",
                                      word::held_last(n.argument), ")))"),
                                 scalar_type::i64, scalar_type::i32, vector)
               : values_.use(n.operands[0], vector);
    const auto kind = is_run ? static_cast<std::uint64_t>(fault::segment_bounds) : n.immediate;
    if (vector) {
      line("SW_REQUIRE_LANES(", mask(), " & ~", holds, ", ", kind, ", ", found, ", ", bound, ");");
    } else if (kind == static_cast<std::uint64_t>(fault::index)) {
      // A loop up to the bound can drop each half.
      line("SW_REQUIRE(", found, " >= 0 && ", found, " < ", bound, ", ", kind, ", ", found, ", ",
           bound, ");");
    } else {
      line("SW_REQUIRE(", holds, ", ", kind, ", ", found, ", ", bound, ");");
    }
  }

  const ir& ir_;
  const statements& code_;
  expression_writer values_;
  access_writer memory_;
  std::vector<construct> open_{{no_node, "mask"}};
  std::string text_;
};

}  // namespace spanwise::detail
