#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "../core/function_ref.hpp"
#include "launch_grid.hpp"
#include "properties.hpp"

namespace spanwise::detail {

/// PoCL before 7.0 loads a kernel again for a wider grid, or another kind of offset, and then
/// aborts if a launch of the earlier copy ends on any device. So such a launch starts alone.
class launch_gate {
 public:
  /// Null if the driver needs none. `identity` is the kernel's source, options and name.
  static launch_gate* of(const device_properties& device, const std::string& identity) {
    if (!device.reloads_kernels) return nullptr;
    struct registry {
      std::mutex mutex;
      std::map<std::size_t, launch_gate> gates;
    };
    const auto key =
        std::hash<std::string>{}(device.ask<std::string>(CL_DEVICE_VERSION) + identity);
    auto& all = immortal<registry>();
    const std::lock_guard lock(all.mutex);
    return &all.gates[key];
  }

  void pass(const launch_grid& grid, function_ref<cl_event()> enqueue) {
    const std::lock_guard lock(mutex_);
    const bool reloads = grid.width() > loaded_.width() || grid.local != loaded_.local ||
                         grid.has_offset() != loaded_.has_offset();
    if (reloads) {
      for (cl_event earlier : passed_) await(earlier, CL_COMPLETE);
    }
    passed_.push_back(enqueue());
    if (!reloads) return;
    await(passed_.back(), CL_RUNNING);
    loaded_ = grid;
  }

  /// Precedes the release of a launch's event.
  void forget(cl_event launch) {
    const std::lock_guard lock(mutex_);
    std::erase(passed_, launch);
  }

 private:
  /// A command that has failed has a status below all others.
  static void await(cl_event event, cl_int wanted) {
    cl_command_queue queue = nullptr;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                   static_cast<void*>(&queue), nullptr);
    clFlush(queue);
    cl_int status = CL_QUEUED;
    while (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                          nullptr) == CL_SUCCESS &&
           status > wanted)
      std::this_thread::sleep_for(std::chrono::microseconds(20));
  }

  std::mutex mutex_;
  std::vector<cl_event> passed_;
  launch_grid loaded_{.global = {}};
};

}  // namespace spanwise::detail
