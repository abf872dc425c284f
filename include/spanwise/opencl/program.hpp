#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "../core/disk_cache.hpp"
#include "../core/spin_lock.hpp"
#include "launch_gate.hpp"

namespace spanwise::detail {

/// One kernel function of a built program.
class device_kernel {
 public:
  device_kernel(const device_properties& device, cl_program program, std::string function,
                launch_gate* shared)
      : name(std::move(function)),
        gate(shared),
        device_(device),
        kernel_(device, device.create("finding the kernel", clCreateKernel, program, name.c_str())),
        max_group_(static_cast<std::int64_t>(ask<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE))),
        required_group_(ask<std::array<std::size_t, 3>>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)) {}

  /// Arguments are shared, so hold this from setting the first until the kernel is enqueued.
  [[nodiscard]] std::unique_lock<spin_lock> reserve() { return std::unique_lock(mutex_); }

  void set(cl_uint position, const void* bytes, std::size_t size) const {
    device_.call("setting a kernel argument", clSetKernelArg, get(), position, size, bytes);
  }

  void set(cl_uint position, cl_mem memory) const {
    set(position, static_cast<const void*>(&memory), sizeof(cl_mem));
  }

  template <class T>
  [[nodiscard]] T ask(cl_kernel_work_group_info wanted) const {
    return device_.query<T>(clGetKernelWorkGroupInfo, get(), device_.id, wanted);
  }

  /// True for the first caller only.
  [[nodiscard]] bool is_new() { return !is_known_ && !is_known_.exchange(true); }

  [[nodiscard]] cl_kernel get() const { return kernel_.get(); }
  [[nodiscard]] std::int64_t max_group() const { return max_group_; }

  /// Zeros, unless the source fixes the size.
  [[nodiscard]] const std::array<std::size_t, 3>& required_group() const { return required_group_; }

  const std::string name;
  launch_gate* const gate;

 private:
  const device_properties& device_;
  owned<cl_kernel> kernel_;
  std::int64_t max_group_;
  std::array<std::size_t, 3> required_group_;
  spin_lock mutex_;
  std::atomic<bool> is_known_ = false;
};

/// Whether a program may come from the disk, and go there.
enum class lifetime : std::uint8_t { this_process, on_disk };

/// The programs of one device, each built once.
class program_cache {
 public:
  program_cache(const device_properties& device, cl_context context)
      : device_(device), context_(context) {}

  /// Adds one to `builds` if it had to compile.
  device_kernel& kernel(const std::string& source, const std::string& options,
                        const std::string& name, int& builds, lifetime kept = lifetime::on_disk) {
    const driver_work building;
    entry& found = [&]() -> entry& {
      const std::lock_guard lock(mutex_);
      return entries_[{source, options, kept}];
    }();
    const std::lock_guard lock(found.mutex);
    if (found.program.get() == nullptr) {
      std::string key = text(device_.compiler, options.size(), " ", options, source);
      found.gate = launch_gate::of(device_, source + options);
      if (kept == lifetime::on_disk) found.program = load(key, options);
      if (found.program.get() == nullptr) {
        found.program = build(source, options);
        ++builds;
        if (kept == lifetime::on_disk) save_later(std::move(key), found);
      }
      driver_work::watch_exit();
    }
    if (const auto known = found.kernels.find(name); known != found.kernels.end())
      return known->second;
    require_kernel(found.program.get(), name);
    return found.kernels.try_emplace(name, device_, found.program.get(), name, found.gate)
        .first->second;
  }

  /// Writes new programs to the disk. That waits for the end of their first call, since some
  /// drivers finish compiling at a launch, and since it must not pass for running time.
  void save_new() {
    if (!has_unsaved_.load(std::memory_order_relaxed) || has_left_drivers()) return;
    std::unique_lock lock(mutex_);
    const auto unsaved = std::exchange(unsaved_, {});
    has_unsaved_ = false;
    lock.unlock();
    if (!disk_cache::of_user().is_writable()) return;
    for (const auto& [key, built] : unsaved) {
      try {
        const driver_work saving;
        if (const std::string binary = binary_of(*built); !binary.empty())
          disk_cache::of_user().store(key, binary);
      } catch (const device_error&) {  // NOLINT(bugprone-empty-catch): the next process compiles
      }
    }
  }

 private:
  struct entry {
    std::mutex mutex;
    owned<cl_program> program;
    launch_gate* gate = nullptr;
    std::map<std::string, device_kernel> kernels;
  };

  void save_later(std::string key, const entry& built) {
    const std::lock_guard lock(mutex_);
    unsaved_.emplace_back(std::move(key), &built);
    has_unsaved_ = true;
  }

  /// Empty if the program belongs to a user's context with other devices in it.
  [[nodiscard]] std::string binary_of(const entry& built) const {
    cl_program program = built.program.get();
    const auto alone = built.gate != nullptr ? built.gate->close() : std::unique_lock<std::mutex>();
    if (device_.query<cl_uint>(clGetProgramInfo, program,
                               cl_program_info{CL_PROGRAM_NUM_DEVICES}) != 1)
      return {};
    std::string binary(device_.query<std::size_t>(clGetProgramInfo, program,
                                                  cl_program_info{CL_PROGRAM_BINARY_SIZES}),
                       '\0');
    char* bytes = binary.data();
    if (!binary.empty()) {
      device_.call("a query", clGetProgramInfo, program, cl_program_info{CL_PROGRAM_BINARIES},
                   sizeof bytes, static_cast<void*>(&bytes), nullptr);
    }
    return binary;
  }

  /// No program, if the disk has none that the driver accepts.
  [[nodiscard]] owned<cl_program> load(const std::string& key, const std::string& options) const
      try {
    const std::optional<std::string> binary = disk_cache::of_user().load(key);
    if (!binary) return {};
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
    const std::size_t length = binary->size();
    owned<cl_program> program(
        device_, device_.create("loading a program", clCreateProgramWithBinary, context_, 1U,
                                &device_.id, &length, &bytes, nullptr));
    device_.call("loading a program", clBuildProgram, program.get(), 1U, &device_.id,
                 options.c_str(), nullptr, nullptr);
    return program;
  } catch (const device_error&) {
    return {};
  }

  void require_kernel(cl_program program, const std::string& name) const {
    const auto names = device_.query<std::string>(clGetProgramInfo, program,
                                                  cl_program_info{CL_PROGRAM_KERNEL_NAMES});
    if (text(";", names, ";").find(text(";", name, ";")) != std::string::npos) return;
    throw argument_error(text("the source has no kernel named ", name,
                              "; it has: ", names.empty() ? "none" : names));
  }

  [[nodiscard]] owned<cl_program> build(const std::string& source, std::string options) const {
    // The driver would share kernels between sources that preprocess alike, but not their gates.
    if (device_.reloads_kernels)
      options += text(" -DSPANWISE_SOURCE_", std::hash<std::string>{}(source));
    const char* characters = source.c_str();
    const std::size_t length = source.size();
    owned<cl_program> program(
        device_, device_.create("creating a program", clCreateProgramWithSource, context_, 1U,
                                &characters, &length));
    const auto lock = device_.enter();
    const cl_int status =
        clBuildProgram(program.get(), 1, &device_.id, options.c_str(), nullptr, nullptr);
    if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
        status == CL_DEVICE_NOT_AVAILABLE)
      device_.fail(status, "a build");
    if (status != CL_SUCCESS) {
      const auto log = device_.query<std::string>(clGetProgramBuildInfo, program.get(), device_.id,
                                                  cl_program_build_info{CL_PROGRAM_BUILD_LOG});
      throw build_error(device_.device_name, log.empty() ? status_name(status) : log, source);
    }
    return program;
  }

  const device_properties& device_;
  cl_context context_;
  std::mutex mutex_;
  std::map<std::tuple<std::string, std::string, lifetime>, entry> entries_;
  std::vector<std::pair<std::string, const entry*>> unsaved_;
  std::atomic<bool> has_unsaved_ = false;
};

}  // namespace spanwise::detail
