#pragma once

#include <algorithm>
#include <atomic>
#include <string>
#include <tuple>
#include <vector>

#include "device.hpp"

namespace spanwise::detail {

/// The machine's devices. It is made once: discovery from two threads loses devices on some
/// drivers.
struct inventory {
  static inline std::atomic<bool> taken = false;
  static constexpr const char* install_pocl =
      "install an OpenCL driver such as PoCL (the package pocl-opencl-icd)";

  inventory() {
    const driver_work discovery;
    start_opencl();
    for (cl_platform_id platform : list<cl_platform_id>(clGetPlatformIDs)) {
      for (cl_device_id id :
           list<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL}))
        add(id);
    }
    // Simulators claim every type, and integrated GPUs lose to discrete ones.
    const auto merit = [](const device& ranked) {
      const device_properties& p = ranked.state().properties;
      return std::tuple(p.is_cpu != p.is_gpu, p.is_cpu == p.shares_memory, p.compute_units);
    };
    for (auto* kind : {&cpus, &gpus}) {
      if (kind->empty()) continue;
      const auto best = std::ranges::max_element(*kind, {}, merit);
      std::rotate(kind->begin(), best, best + 1);
    }
    taken = true;
  }

  /// What to say when `wanted` is not here.
  [[nodiscard]] std::string missing(const std::string& wanted, const char* advice) const {
    std::string found;
    for (const device& each : all) {
      found += text(found.empty() ? "" : ", ", each.name(), " (",
                    each.is_gpu()   ? "GPU"
                    : each.is_cpu() ? "CPU"
                                    : "accelerator",
                    ", ", each.platform(), ")");
    }
    return text("there is no ", wanted, ": ", advice, ", or use sw::automatic or sw::host. Found: ",
                found.empty() ? "no OpenCL device or driver at all" : found, unusable);
  }

  std::vector<device> all;
  std::vector<device> cpus;  // Best first.
  std::vector<device> gpus;
  std::string unusable;

 private:
  /// Having no platform, or no device on one, is an error to OpenCL and an empty list here.
  template <class Handle, class Function, class... Arguments>
  static std::vector<Handle> list(Function function, Arguments... arguments) {
    cl_uint count = 0;
    if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<Handle> handles(count);
    if (function(arguments..., count, handles.data(), nullptr) != CL_SUCCESS) return {};
    return handles;
  }

  void add(cl_device_id id) {
    try {
      all.emplace_back(*new device_state(id));
    } catch (const error& failure) {  // One broken driver must not hide the others.
      unusable += text("; skipped a device because ", failure.what());
      return;
    }
    if (all.back().is_cpu()) cpus.push_back(all.back());
    if (all.back().is_gpu()) gpus.push_back(all.back());
  }
};

/// A child that was forked in mid-discovery would wait for it for ever.
template <>
inline inventory& immortal<inventory>() {
  if (!inventory::taken) driver{}.require_own_process();
  static auto* const instance = new inventory();
  return *instance;
}

}  // namespace spanwise::detail
