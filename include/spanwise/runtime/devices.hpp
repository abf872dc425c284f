#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "../opencl/context.hpp"
#include "../opencl/inventory.hpp"
#include "../opencl/partition.hpp"
#include "../policy/plan.hpp"

namespace spanwise {

namespace detail {

SPANWISE_RUNTIME context& device_state::open() {
  properties.require_own_process();
  if (context* const ready = ready_.load(std::memory_order_acquire)) return *ready;
  const driver_work opening;
  const std::lock_guard lock(mutex_);
  if (ready_ == nullptr) ready_ = new context(properties, users_);
  return *ready_;
}

SPANWISE_RUNTIME device_state& device_of_queue(cl_command_queue queue) {
  if (queue == nullptr) throw argument_error("sw::on was given an empty cl::CommandQueue");
  struct registry {
    std::mutex mutex;
    std::map<std::pair<cl_context, cl_device_id>, device_state*> made;
  };
  const driver loader;
  loader.require_own_process();
  start_opencl();
  auto* const users = loader.query<cl_context>(clGetCommandQueueInfo, queue,
                                               cl_command_queue_info{CL_QUEUE_CONTEXT});
  auto* const id = loader.query<cl_device_id>(clGetCommandQueueInfo, queue,
                                              cl_command_queue_info{CL_QUEUE_DEVICE});
  auto& known = immortal<registry>();
  const std::lock_guard lock(known.mutex);
  device_state*& found = known.made[{users, id}];
  if (found == nullptr) found = new device_state(id, users);
  found->open();
  return *found;
}

inline const device& find_device(const engine_choice& wanted) {
  using source = engine_choice::source;
  const inventory& machine = immortal<inventory>();
  if (wanted.from == source::best_cpu) {
    if (!machine.cpus.empty()) return machine.cpus[0];
    throw no_device(machine.missing("OpenCL CPU device", inventory::install_pocl));
  }
  if (wanted.from == source::best_gpu && !machine.gpus.empty()) return machine.gpus[0];
  std::int64_t number = 0;
  for (const device& each : machine.all) {
    if (each.is_gpu() && number++ == wanted.gpu_number) return each;
  }
  throw no_device(machine.missing(
      wanted.from == source::best_gpu ? "OpenCL GPU" : text("GPU number ", wanted.gpu_number),
      "install the GPU's OpenCL driver (nvidia-opencl-icd, intel-opencl-icd or rocm-opencl-icd)"));
}

SPANWISE_RUNTIME std::vector<engine_spec> plan::team() const {
  std::vector<engine_spec> resolved;
  for (const engine_choice& each : engines) {
    engine_spec spec = each.spec;
    if (each.from != engine_choice::source::given) spec.device = &find_device(each).state();
    if (each.reserved_cores == 0 && each.parts == 1) {
      resolved.push_back(spec);
      continue;
    }
    for (device_state* part : partition_device(*spec.device, each.reserved_cores, each.parts))
      resolved.emplace_back(spec).device = part;
  }
  return resolved;
}

SPANWISE_RUNTIME void refuse_empty_split() {
  throw no_device(immortal<inventory>().missing("device to split over", inventory::install_pocl));
}

}  // namespace detail

SPANWISE_RUNTIME const std::vector<device>& devices() {
  return detail::immortal<detail::inventory>().all;
}

}  // namespace spanwise
