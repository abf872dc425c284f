#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "../opencl/context.hpp"
#include "../source/survey.hpp"

namespace spanwise::detail {

/// One parameter of a user's kernel.
struct kernel_parameter {
  enum class role : std::uint8_t { value, global_pointer, local_pointer, image, sampler };

  std::string name;
  std::string type;  // As written, without the star of a pointer.
  role kind = role::value;
  bool is_const = false;
  builtin_type builtin;  // With typedefs resolved.
  std::size_t size = 0;  // Of the value, or of what it points to; 0 if that is unknown.

  [[nodiscard]] std::string declaration() const {
    const char* space = kind == role::global_pointer  ? "global "
                        : kind == role::local_pointer ? "local "
                                                      : "";
    return text(space, type, *space != '\0' ? "* " : " ", name);
  }
};

using signature = std::vector<kernel_parameter>;

inline std::string signature_as_text(const signature& parameters) {
  std::string lines;
  for (const kernel_parameter& each : parameters) {
    lines += text(each.name, "\n", each.type, "\n", static_cast<int>(each.kind), "\n",
                  int{each.is_const}, "\n", static_cast<int>(each.builtin.scalar), "\n",
                  each.builtin.lanes, "\n", each.size, "\n");
  }
  return lines;
}

inline signature signature_from_text(std::string_view lines) {
  const auto line = [&] {
    std::string taken(lines.substr(0, lines.find('\n')));
    lines.remove_prefix(taken.size() + 1);
    return taken;
  };
  const auto number = [&] { return static_cast<std::size_t>(std::stoull(line())); };
  signature parameters;
  while (!lines.empty()) {
    parameters.push_back({line(),
                          line(),
                          static_cast<kernel_parameter::role>(number()),
                          number() != 0,
                          {static_cast<scalar_type>(number()), number()},
                          number()});
  }
  return parameters;
}

/// The kernel must have been built from source, with -cl-kernel-arg-info.
inline signature read_signature(const device_properties& device, const device_kernel& kernel) {
  signature parameters(
      device.query<cl_uint>(clGetKernelInfo, kernel.get(), cl_kernel_info{CL_KERNEL_NUM_ARGS}));
  for (cl_uint k = 0; k < parameters.size(); ++k) {
    const auto ask = [&]<class T>(T /*answer*/, cl_kernel_arg_info what) {
      return device.query<T>(clGetKernelArgInfo, kernel.get(), k, what);
    };
    kernel_parameter& each = parameters[k];
    each.name = ask(std::string(), CL_KERNEL_ARG_NAME);
    each.type = ask(std::string(), CL_KERNEL_ARG_TYPE_NAME);
    const cl_uint space = ask(cl_uint{}, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (each.type.find("image") != std::string::npos && each.type.ends_with("_t") &&
        ask(cl_uint{}, CL_KERNEL_ARG_ACCESS_QUALIFIER) != CL_KERNEL_ARG_ACCESS_NONE) {
      each.kind = kernel_parameter::role::image;
      each.is_const =
          ask(cl_uint{}, CL_KERNEL_ARG_ACCESS_QUALIFIER) == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    } else if (each.type == "sampler_t") {
      each.kind = kernel_parameter::role::sampler;
    } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
      each.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? kernel_parameter::role::local_pointer
                                                       : kernel_parameter::role::global_pointer;
      each.is_const =
          space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
          (ask(cl_bitfield{}, CL_KERNEL_ARG_TYPE_QUALIFIER) & CL_KERNEL_ARG_TYPE_CONST) != 0;
      if (each.type.ends_with('*')) each.type.erase(each.type.find_last_not_of(" *") + 1);
      // A pointer that is itself a typedef.
      else
        each.type = text("__typeof__(*(", each.type, ")0)");
    }
    each.builtin = builtin_type::named(each.type);
    each.size = each.builtin.size();
  }
  return parameters;
}

/// Drivers leave typedefs and structs unresolved, so the compiler is asked what they are.
inline void resolve_types(signature& parameters, context& device, const std::string& source,
                          const std::string& options, int& builds) {
  std::vector<kernel_parameter*> unknown;
  std::string probe = "\n#define SW_KIND(T) (0";
  for (std::size_t k = 0; k < builtin_type::all().size(); ++k) {
    const builtin_type& type = builtin_type::all()[k];
    if (type.scalar != scalar_type::f64 || device.device.has_double)
      probe += text(" + ", k + 1, " * __builtin_types_compatible_p(T, ", type.name(), ")");
  }
  probe += ")\n__kernel void sw_types(__global ulong* sw_out) {\n";
  for (kernel_parameter& each : parameters) {
    if (each.size != 0 || each.kind > kernel_parameter::role::local_pointer || each.type == "void")
      continue;
    probe += text("  sw_out[", unknown.size(), "] = sizeof(", each.type, ") * 256 + SW_KIND(",
                  each.type, ");\n");
    unknown.push_back(&each);
  }
  if (unknown.empty()) return;

  std::vector<std::uint64_t> answers(unknown.size());
  try {
    device_kernel& kernel = device.programs.kernel(text(source, probe, "}\n"), options, "sw_types",
                                                   builds, lifetime::this_process);
    const buffer out = device.buffers.allocate(std::ssize(answers) * 8);
    const auto used = device.lanes.take(false);
    const auto reserved = kernel.reserve();
    kernel.set(0, out.get());
    used->commands.launch(kernel, {});
    used->commands.read(answers.data(), out.get(), 0, std::ssize(answers) * 8);
    used->commands.wait();
  } catch (const build_error&) {
    return;  // The driver's name for a type is not valid source, so those types go unchecked.
  }
  for (std::size_t k = 0; k < unknown.size(); ++k) {
    unknown[k]->size = answers[k] / 256;
    if (answers[k] % 256 != 0) unknown[k]->builtin = builtin_type::all()[answers[k] % 256 - 1];
  }
}

}  // namespace spanwise::detail
