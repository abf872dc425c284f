#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "expression.hpp"

namespace spanwise::detail {

/// The name of the helpers in kernels/access.cl for one leaf of an element.
inline std::string leaf_helpers(scalar_type type, std::size_t offset, std::size_t element_size,
                                definitions& needed) {
  const bool packed = offset % size_of(type) != 0 || element_size % size_of(type) != 0;
  std::string name = text(packed ? "packed_" : "", name_of(type));
  needed.macro_calls.insert(text("SW_DEFINE_ACCESS(", name, ", ", name_of(type),
                                 packed ? ", __attribute__((packed)))" : ", )"));
  return name;
}

/// Writes one function's reads and writes of its ranges.
class access_writer {
 public:
  access_writer(const analysis& program, const expression_writer& values, const target& device,
                definitions& needed)
      : program_(program), values_(values), device_(device), needed_(needed) {}

  [[nodiscard]] std::string read(node_id id, const std::string& mask) const {
    const node& n = program_.code[id];
    const bool vector = values_.varies(id);
    std::string stored;
    if (n.op == operation::own && !vector) {
      stored = cell(n, "first");
    } else if (n.op == operation::own) {
      stored = text("sw_load_", helpers(n), "(", address(n, "first"), ", ", stride(n),
                    ", count, plain)");
    } else if (n.op == operation::neighbour) {
      stored = neighbour(n, mask);
    } else if (vector) {
      stored = gather(n, values_.use(n.operands[0]), mask);
    } else {
      stored = cell(n, values_.use(n.operands[0]));
    }
    return from_memory(stored, n.type, vector);
  }

  [[nodiscard]] std::string write(node_id id, const std::string& mask) const {
    const node& n = program_.code[id];
    const auto [a, b, unused] = n.operands;
    if (n.op == operation::store_own) {
      if (!values_.has_lanes()) return text(cell(n, "first"), " = ", to_memory(a, false), ";");
      const bool is_read = program_.usages[n.argument].needs_values;
      return text(is_read ? "sw_store_" : "sw_overwrite_", helpers(n), "(", address(n, "first"),
                  ", ", stride(n), ", count, plain, ", to_memory(a, values_.has_lanes()),
                  is_read ? ");" : ", SW_STREAMS);");
    }
    if (n.op == operation::accumulate) return accumulate(n, mask);
    if (!values_.varies(id)) return text(cell(n, values_.use(a)), " = ", to_memory(b, false), ";");
    return text("sw_scatter_", helpers(n), "(", base(n), ", ", stride(n), ", ",
                values_.use(a, true), ", ", mask, ", ", to_memory(b, true), ");");
  }

  [[nodiscard]] std::string inside(const node& n) const {
    return text("sw_inside(SW_ARGUMENTS, at, plain, ", offsets(n), ")");
  }

  [[nodiscard]] std::string from_memory(const std::string& stored, scalar_type type,
                                        bool vector) const {
    return type == scalar_type::boolean
               ? values_.convert(text("(", stored, ")"), scalar_type::u8, type, vector)
               : stored;
  }

  [[nodiscard]] std::string to_memory(node_id id, bool vector) const {
    const scalar_type type = program_.code[id].type;
    return values_.convert(values_.use(id, vector), type,
                           type == scalar_type::boolean ? scalar_type::u8 : type, vector);
  }

 private:
  [[nodiscard]] std::size_t stride(const node& n) const {
    return program_.parameters[n.argument].element_size;
  }

  [[nodiscard]] std::string helpers(const node& n) const {
    return leaf_helpers(n.type, n.immediate, stride(n), needed_);
  }

  /// The buffer, and the byte in it at which this leaf of element 0 would be.
  static std::string base(const node& n) {
    return text("range", n.argument, ", SW_LONG(", word::shift(n.argument), ") + ", n.immediate);
  }

  [[nodiscard]] std::string address(const node& n, const std::string& index) const {
    return text("sw_address(", base(n), ", ", stride(n), ", ", index, ")");
  }

  [[nodiscard]] std::string cell(const node& n, const std::string& index) const {
    return text("SW_CELL(", helpers(n), ", ", address(n, index), ")");
  }

  [[nodiscard]] std::string gather(const node& n, const std::string& index,
                                   const std::string& mask) const {
    if (!values_.has_lanes()) return cell(n, index);
    return text("sw_gather_", helpers(n), "(", base(n), ", ", stride(n), ", ", index, ", ", mask,
                ", ", static_cast<int>(program_.usages[n.argument].writes), ")");
  }

  [[nodiscard]] std::string offsets(const node& n) const {
    const bool vector = values_.has_lanes();
    std::string list;
    for (const node_id offset : n.operands) {
      list +=
          text(list.empty() ? "" : ", ", offset == no_node ? values_.zero(scalar_type::i64, vector)
                                                           : values_.use(offset, vector));
    }
    return list;
  }

  /// The neighbours of a plain pack are adjacent in memory too, but for the ends of a row.
  [[nodiscard]] std::string neighbour(const node& n, const std::string& mask) const {
    if (program_.kind == skeleton_kind::scan) {  // Its windows reach only the element before.
      const std::string own =
          text(helpers(n), "(", address(n, "first"), ", ", stride(n), ", count, plain");
      return text(values_.use(n.operands[0]), " == 0 ? sw_load_", own, ") : sw_load_before_", own,
                  ", first)");
    }
    const auto rule = static_cast<int>(program_.parameters[n.argument].edge);
    std::string anywhere = gather(
        n,
        text("sw_neighbour(SW_ARGUMENTS, at, ", rule, ", SW_LONG(", word::held_first(n.argument),
             "), SW_LONG(", word::held_last(n.argument), "), ", offsets(n), ")"),
        mask);
    if (std::ranges::any_of(n.operands, [&](node_id o) { return values_.varies(o); }))
      return anywhere;

    const std::size_t row = program_.rank - 1;
    std::string to_row = "0";
    for (std::size_t axis = 0; axis < row; ++axis) {
      to_row =
          text("(", to_row, " + ", values_.use(n.operands[axis]), ") * SW_SIZE(", axis + 1, ")");
    }
    return text("plain ? sw_load_beside_", helpers(n), "(", address(n, text("first + ", to_row)),
                ", ", stride(n), ", ", values_.use(n.operands[row]),
                program_.code.is_constant(n.operands[row]) ? ", wide_rows, " : ", false, ", rule,
                ", place.axis[SW_ROW_AXIS], SW_SIZE(SW_ROW_AXIS)) : ", anywhere);
  }

  [[nodiscard]] std::string accumulate(const node& n, const std::string& mask) const {
    constexpr std::array rules{"add", "min", "max", "and", "or", "xor"};
    const std::string name = text(rules[n.immediate], "_", name_of(n.type));
    needed_.macro_calls.insert(
        text("SW_DEFINE_ACCUMULATE(", name, ", ", name_of(n.type), ", sw_rule_", rules[n.immediate],
             ", ", size_of(n.type) == 8 ? "ulong, atom_cmpxchg, " : "uint, atomic_cmpxchg, ",
             atomic(n, rules[n.immediate], name), ")"));
    const bool vector = values_.has_lanes();
    return text("sw_accumulate_", name, "(range", n.argument, ", SW_LONG(",
                word::held_first(n.argument), "), SW_LONG(", word::held_last(n.argument), "), ",
                values_.use(n.operands[0], vector), ", ", mask, ", ",
                to_memory(n.operands[1], vector), ");");
  }

  /// The device's own atomic function for the operation, or the general one.
  [[nodiscard]] std::string atomic(const node& n, const char* rule, const std::string& name) const {
    const bool adds = n.immediate == static_cast<std::uint64_t>(accumulation::plus);
    if (is_floating(n.type)) {
      if (adds && device_.has_ptx) return text("sw_ptx_add_", name_of(n.type));
    } else if (size_of(n.type) == 4) {
      return text("atomic_", rule);
    } else if (size_of(n.type) == 8 && adds) {
      return "atom_add";
    }
    return text("sw_swap_in_", name);
  }

  const analysis& program_;
  const expression_writer& values_;
  const target& device_;
  definitions& needed_;
};

}  // namespace spanwise::detail
