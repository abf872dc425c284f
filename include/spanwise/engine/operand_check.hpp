#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "kernel_operand.hpp"
#include "signature.hpp"

namespace spanwise::detail {

inline std::string description_of(const kernel_operand& given) {
  using source = kernel_operand::source;
  const scalar_type scalar = given.layout != nullptr ? given.layout->common : scalar_type::none;
  const std::string type = scalar != scalar_type::none
                               ? builtin_type{scalar, given.size / size_of(scalar)}.name()
                               : text("a type of ", given.size, " bytes");
  switch (given.kind) {
    case source::value: return text("a value of ", type);
    case source::range: return text("a range of ", type);
    case source::local_memory: return text("local memory for ", type);
    case source::users_buffer: return "a cl::Buffer";
    default: return given.kind == source::image ? "a cl::Image" : "a cl::Sampler";
  }
}

/// Integers of one size may differ in sign: a pointer's bits are the user's own, and a value
/// without its top bit means the same either way.
inline bool scalars_agree(const kernel_operand& given, const builtin_type& wanted) {
  const scalar_type type = given.layout->common;
  if (type == wanted.scalar) return true;
  if (is_floating(type) || is_floating(wanted.scalar) || size_of(type) != size_of(wanted.scalar))
    return false;
  if (given.kind != kernel_operand::source::value) return true;
  std::uint64_t bits = 0;
  if (given.size == size_of(type)) std::memcpy(&bits, given.bytes, given.size);
  return given.size == size_of(type) && bits >> (8 * given.size - 1) == 0;
}

inline bool fits(const kernel_operand& given, const kernel_parameter& wanted) {
  using source = kernel_operand::source;
  using role = kernel_parameter::role;
  switch (given.kind) {
    case source::users_buffer: return wanted.kind == role::global_pointer;
    case source::image: return wanted.kind == role::image;
    case source::sampler: return wanted.kind == role::sampler;
    default: break;
  }
  const bool is_value = given.kind == source::value;
  if (wanted.kind != (is_value                      ? role::value
                      : given.kind == source::range ? role::global_pointer
                                                    : role::local_pointer))
    return false;
  if (wanted.size == 0 || (given.layout == nullptr && !is_value)) return true;
  if (is_value && given.size != wanted.size) return false;
  if (given.layout == nullptr) return true;
  // A range of floats will do for float4*, and a range of bytes for a struct.
  if (wanted.builtin.scalar != scalar_type::none && given.layout->boundaries.size() > 1) {
    return given.layout->common != scalar_type::none ? scalars_agree(given, wanted.builtin)
                                                     : given.size == wanted.size;
  }
  return given.size == wanted.size ||
         (given.layout->boundaries.size() == 2 && wanted.size % given.size == 0);
}

inline void check_operands(const std::string& kernel, std::span<const kernel_operand> given,
                           const signature& wanted) {
  if (given.size() != wanted.size()) {
    std::string list;
    for (const kernel_parameter& each : wanted)
      list += text(list.empty() ? "" : ", ", each.declaration());
    throw argument_error(text("kernel ", kernel, "(", list, ") takes ", wanted.size(),
                              " arguments, but was given ", given.size()));
  }
  for (std::size_t k = 0; k < given.size(); ++k) {
    if (fits(given[k], wanted[k])) continue;
    const bool is_resolved = wanted[k].size != 0 && wanted[k].builtin.name() != wanted[k].type;
    const std::string resolved = wanted[k].builtin.scalar != scalar_type::none
                                     ? wanted[k].builtin.name()
                                     : text(wanted[k].size, " bytes");
    throw argument_error(text("parameter ", k + 1, " of kernel ", kernel, " is ",
                              wanted[k].declaration(), is_resolved ? text(" (", resolved, ")") : "",
                              ", but was given ", description_of(given[k])));
  }
}

}  // namespace spanwise::detail
