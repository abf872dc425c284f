#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "context.hpp"

namespace spanwise {
namespace detail {

/// A device, and its context once something has needed it.
class device_state {
 public:
  explicit device_state(cl_device_id id, cl_context users = nullptr,
                        const std::string& name_suffix = "")
      : properties(id, name_suffix), users_(users) {}

  context& open() {
    properties.require_own_process();
    if (context* const ready = ready_.load(std::memory_order_acquire)) return *ready;
    const driver_work opening;
    const std::lock_guard lock(mutex_);
    if (ready_ == nullptr) ready_ = new context(properties, users_);
    return *ready_;
  }

  /// Null until the device is first used.
  [[nodiscard]] context* opened() const { return ready_; }

  const device_properties properties;

 private:
  cl_context users_;
  std::mutex mutex_;
  std::atomic<context*> ready_ = nullptr;
};

}  // namespace detail

/// An OpenCL device of any platform.
class device {
 public:
  explicit device(detail::device_state& state) : state_(&state) {}

  [[nodiscard]] const std::string& name() const { return state_->properties.device_name; }
  [[nodiscard]] const std::string& platform() const { return state_->properties.platform_name; }
  [[nodiscard]] bool is_cpu() const { return state_->properties.is_cpu; }
  [[nodiscard]] bool is_gpu() const { return state_->properties.is_gpu; }
  [[nodiscard]] bool has_double() const { return state_->properties.has_double; }
  [[nodiscard]] int compute_units() const { return state_->properties.compute_units; }

  /// In bytes.
  [[nodiscard]] std::uint64_t memory() const {
    return static_cast<std::uint64_t>(state_->properties.memory);
  }

  [[nodiscard]] cl::Device handle() const { return cl::Device(state_->properties.id, true); }
  [[nodiscard]] detail::device_state& state() const { return *state_; }

  friend bool operator==(const device&, const device&) = default;

 private:
  detail::device_state* state_;
};

namespace detail {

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

}  // namespace detail

/// Every OpenCL device of every platform; empty if there is no driver.
inline const std::vector<device>& devices() { return detail::immortal<detail::inventory>().all; }

}  // namespace spanwise
