#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "../core/spin_lock.hpp"
#include "properties.hpp"

namespace spanwise::detail {

/// One kernel function of a built program.
class device_kernel {
 public:
  device_kernel(const device_properties& device, cl_program program, const std::string& name)
      : device_(device),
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
  [[nodiscard]] T ask(cl_kernel_work_group_info name) const {
    return device_.query<T>(clGetKernelWorkGroupInfo, get(), device_.id, name);
  }

  [[nodiscard]] cl_kernel get() const { return kernel_.get(); }
  [[nodiscard]] std::int64_t max_group() const { return max_group_; }

  /// Zeros, unless the source fixes the size.
  [[nodiscard]] const std::array<std::size_t, 3>& required_group() const { return required_group_; }

 private:
  const device_properties& device_;
  owned<cl::Kernel> kernel_;
  std::int64_t max_group_;
  std::array<std::size_t, 3> required_group_;
  spin_lock mutex_;
};

/// The programs of one device, each built once.
class program_cache {
 public:
  program_cache(const device_properties& device, cl_context context)
      : device_(device), context_(context) {}

  /// Adds one to `builds` if it had to compile.
  device_kernel& kernel(const std::string& source, const std::string& options,
                        const std::string& name, int& builds) {
    entry& found = [&]() -> entry& {
      const std::lock_guard lock(mutex_);
      return entries_[{source, options}];
    }();
    const std::lock_guard lock(found.mutex);
    if (found.program.get() == nullptr) {
      found.program = build(source, options);
      ++builds;
    }
    if (!found.kernels.contains(name)) require_kernel(found.program.get(), name);
    return found.kernels.try_emplace(name, device_, found.program.get(), name).first->second;
  }

 private:
  struct entry {
    std::mutex mutex;
    owned<cl::Program> program;
    std::map<std::string, device_kernel> kernels;
  };

  void require_kernel(cl_program program, const std::string& name) const {
    const auto names = device_.query<std::string>(clGetProgramInfo, program,
                                                  cl_program_info{CL_PROGRAM_KERNEL_NAMES});
    if (text(";", names, ";").find(text(";", name, ";")) != std::string::npos) return;
    throw argument_error(text("the source has no kernel named ", name,
                              "; it has: ", names.empty() ? "none" : names));
  }

  [[nodiscard]] owned<cl::Program> build(const std::string& source,
                                         const std::string& options) const {
    const char* characters = source.c_str();
    const std::size_t length = source.size();
    owned<cl::Program> program(
        device_, device_.create("creating a program", clCreateProgramWithSource, context_, 1U,
                                &characters, &length));
    const auto lock = device_.enter();
    const cl_int status =
        clBuildProgram(program.get(), 1, &device_.id, options.c_str(), nullptr, nullptr);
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
  std::map<std::pair<std::string, std::string>, entry> entries_;
};

}  // namespace spanwise::detail
