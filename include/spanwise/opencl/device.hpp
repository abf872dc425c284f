#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "properties.hpp"

namespace spanwise {
namespace detail {

class context;

/// A device, and its context once something has needed it.
class device_state {
 public:
  explicit device_state(cl_device_id id, cl_context users = nullptr,
                        const std::string& name_suffix = "")
      : properties(id, name_suffix), users_(users) {}

  context& open();

  /// Null until the device is first used.
  [[nodiscard]] context* opened() const { return ready_; }

  const device_properties properties;

 private:
  cl_context users_;
  std::mutex mutex_;
  std::atomic<context*> ready_ = nullptr;
};

/// The queue's device, in the queue's context. That context is kept for the rest of the process.
device_state& device_of_queue(cl_command_queue queue);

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

/// Every OpenCL device of every platform; empty if there is no driver.
const std::vector<device>& devices();

}  // namespace spanwise
