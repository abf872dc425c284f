#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "buffer_pool.hpp"
#include "lane.hpp"
#include "program.hpp"

namespace spanwise::detail {

/// A device in use. Each has an OpenCL context of its own, so devices meet only on the host.
/// Contexts last as long as the process, and their addresses identify them.
class context {
 public:
  /// `users` is a context that the user made, or null.
  explicit context(const device_properties& properties, cl_context users = nullptr)
      : device(properties),
        handle_(open(properties, users)),
        buffers(device, handle_.get()),
        programs(device, handle_.get()),
        lanes(device, handle_.get(), buffers) {}

  /// Lets a CPU device work in the host's memory. READ_WRITE, since some drivers copy otherwise.
  [[nodiscard]] owned<cl_mem> wrap(std::byte* host, std::int64_t bytes) const {
    return {device, device.create("wrapping host memory", clCreateBuffer, handle_.get(),
                                  cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR},
                                  static_cast<std::size_t>(bytes), static_cast<void*>(host))};
  }

  const device_properties& device;

 private:
  static owned<cl_context> open(const device_properties& device, cl_context users) {
    if (users != nullptr) {
      device.call("retaining a context", clRetainContext, users);
      return {device, users};
    }
    const std::array<cl_context_properties, 3> platform{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform_id), 0};
    return {device, device.create("creating a context", clCreateContext, platform.data(), 1U,
                                  &device.id, nullptr, nullptr)};
  }

  owned<cl_context> handle_;

 public:
  buffer_pool buffers;
  program_cache programs;
  lane_pool lanes;
};

}  // namespace spanwise::detail
