#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "kernel_grid.hpp"
#include "kernel_operand.hpp"
#include "known_kernel.hpp"

namespace spanwise::detail {

/// Launches slabs of a user's kernel.
class kernel_launcher final : public launcher {
 public:
  kernel_launcher(const job& work, known_kernel& known, const kernel_grid& grid,
                  const std::string& prelude, std::span<const kernel_operand> operands,
                  const engine_spec& spec)
      : job_(work),
        grid_(grid),
        has_prelude_(!prelude.empty()),
        operands_(operands),
        program_(known.built_for(spec, prelude, builds)) {
    const device_properties& device = spec.device->properties;
    if (grid.group_size() > device.max_group) {
      throw argument_error(text("a group of ", grid.group_size(), " work-items is more than the ",
                                device.max_group, " that ", device.device_name, " allows"));
    }
    std::size_t local_bytes = 0;
    for (const kernel_operand& each : operands)
      local_bytes += each.kind == kernel_operand::source::local_memory ? each.size * each.count : 0;
    if (local_bytes > device.local_memory) {
      throw argument_error(text("kernel ", known.name, " asks for ", local_bytes,
                                " bytes of local memory, but ", device.device_name, " has ",
                                device.local_memory));
    }
  }

  /// A GPU allows only 65,535 groups along its second and third axes.
  [[nodiscard]] std::int64_t longest(interval rest) const override {
    return has_prelude_ && grid_.axis > 0
               ? std::min(rest.size() / grid_.slab(), std::int64_t{65535}) * grid_.slab()
               : rest.size();
  }

  void start(lane& used, interval piece, std::span<const binding> bindings,
             int /*cores*/) override {
    device_kernel& kernel = *program_.kernel;
    const auto reserved = kernel.reserve();
    for (cl_uint position = 0; position < operands_.size(); ++position) {
      const kernel_operand& each = operands_[position];
      if (each.kind == kernel_operand::source::range) {
        kernel.set(position, bindings[job_.arguments[each.range].leader].memory);
      } else {
        kernel.set(position, each.bytes, std::max<std::size_t>(each.count, 1) * each.size);
      }
    }
    used.commands.launch(kernel, grid_.launch_of(piece, has_prelude_));
  }

  void collect(lane& /*used*/, interval /*piece*/) override {}

  [[nodiscard]] bool has_results() const override { return false; }

  [[nodiscard]] const std::string& source() const override { return program_.source; }

 private:
  const job& job_;
  const kernel_grid& grid_;
  bool has_prelude_;
  std::span<const kernel_operand> operands_;
  const known_kernel::variant& program_;
};

}  // namespace spanwise::detail
