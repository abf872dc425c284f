#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "../engine/job.hpp"
#include "../opencl/derived_devices.hpp"
#include "../schedule/any_balancer.hpp"

namespace spanwise::detail {

/// An engine as a policy names it. Devices are looked for only when a call needs them.
struct engine_choice {
  enum class source : std::uint8_t { given, best_cpu, best_gpu, numbered_gpu };

  engine_spec spec{};
  source from = source::given;
  std::int64_t gpu_number = 0;
  std::int64_t reserved_cores = 0;
  std::int64_t parts = 1;
  std::shared_ptr<const cl::CommandQueue> queue{};  // Keeps spec.queue alive.

  void resolve_into(std::vector<engine_spec>& team) const {
    engine_spec resolved = spec;
    if (from != source::given) resolved.device = &find().state();
    if (reserved_cores == 0 && parts == 1) return team.push_back(resolved);
    for (device_state* part : partition_device(*resolved.device, reserved_cores, parts))
      team.emplace_back(resolved).device = part;
  }

 private:
  [[nodiscard]] const device& find() const {
    const inventory& machine = immortal<inventory>();
    if (from == source::best_cpu) {
      if (!machine.cpus.empty()) return machine.cpus[0];
      throw no_device(machine.missing("OpenCL CPU device", inventory::install_pocl));
    }
    if (from == source::best_gpu && !machine.gpus.empty()) return machine.gpus[0];
    std::int64_t number = 0;
    for (const device& each : machine.all) {
      if (each.is_gpu() && number++ == gpu_number) return each;
    }
    throw no_device(
        machine.missing(from == source::best_gpu ? "OpenCL GPU" : text("GPU number ", gpu_number),
                        "install the GPU's OpenCL driver (nvidia-opencl-icd, intel-opencl-icd or "
                        "rocm-opencl-icd)"));
  }
};

/// What any policy comes down to.
struct plan {
  std::vector<engine_choice> engines{};
  bool is_automatic = false;  // Its one entry then holds only the settings for devices.
  any_balancer balancer{};
  options settings{};

  [[nodiscard]] std::vector<engine_spec> team() const {
    std::vector<engine_spec> resolved;
    for (const engine_choice& each : engines) each.resolve_into(resolved);
    return resolved;
  }
};

}  // namespace spanwise::detail
