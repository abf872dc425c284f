#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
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

/// PoCL before 7.0 loads a kernel again for a wider grid, for another kind of offset, or to make a
/// program's binary. It then aborts if a launch of the earlier copy ends on any device. So each of
/// those waits for the program's launches.
class launch_gate {
 public:
  /// Null if the driver needs none. `identity` is the program's source and options.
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

  void pass(const std::string& kernel, const launch_grid& grid, function_ref<cl_event()> enqueue) {
    const std::lock_guard lock(mutex_);
    auto& [loaded, last_launch] = copies_[kernel];
    const std::int64_t launch = ++all_launches_;
    if (all_loads_ > copies_kept && launch - last_launch > copies_kept) loaded = {.global = {}};
    last_launch = launch;
    const bool reloads = grid.width() > loaded.width() || grid.local != loaded.local ||
                         grid.has_offset() != loaded.has_offset();
    if (reloads) await_passed();
    passed_.push_back(enqueue());
    if (!reloads) return;
    await(passed_.back(), CL_RUNNING);
    loaded = grid;
    ++all_loads_;
  }

  /// No launch runs while the result lives.
  [[nodiscard]] std::unique_lock<std::mutex> close() {
    std::unique_lock lock(mutex_);
    await_passed();
    all_loads_ += std::ssize(copies_);
    all_launches_ += std::ssize(copies_);
    return lock;
  }

  /// Precedes the release of a launch's event.
  void forget(cl_event launch) {
    const std::lock_guard lock(mutex_);
    std::erase(passed_, launch);
  }

 private:
  struct loaded_copy {
    launch_grid grid{.global = {}};
    std::int64_t last_launch = 0;
  };

  // PoCL unloads all but the 128 copies that it used last.
  static constexpr std::int64_t copies_kept = 100;
  static inline std::atomic<std::int64_t> all_loads_ = 0;
  static inline std::atomic<std::int64_t> all_launches_ = 0;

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

  void await_passed() const {
    for (cl_event earlier : passed_) await(earlier, CL_COMPLETE);
  }

  std::mutex mutex_;
  std::vector<cl_event> passed_;
  std::map<std::string, loaded_copy> copies_;
};

}  // namespace spanwise::detail
