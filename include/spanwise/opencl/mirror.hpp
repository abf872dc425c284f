#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "buffer_pool.hpp"
#include "queue.hpp"

namespace spanwise::detail {

/// A device buffer and its twin on the host. The twin is pinned, and so fast to transfer, while
/// the process is within its budget of pinned memory. Mirrors are pooled and never freed.
class mirror {
 public:
  static constexpr std::int64_t pinned_budget = std::int64_t{192} << 20;

  mirror(const device_properties& device, cl_context context, buffer_pool& pool, queue& commands,
         std::int64_t bytes)
      : device_(pool.allocate(bytes)) {
    const auto size = static_cast<std::size_t>(bytes);
    if (device.is_host_cpu() || !budget_.take(bytes)) {
      pageable_.resize(size);
      host_ = pageable_.data();
      return;
    }
    constexpr cl_mem_flags flags = CL_MEM_READ_WRITE;
    const auto in_host =
        device.has_ptx
            ? reinterpret_cast<create_buffer_nv>(
                  clGetExtensionFunctionAddressForPlatform(device.platform_id, "clCreateBufferNV"))
            : nullptr;
    pinned_ = {device, in_host != nullptr
                           ? device.create("pinning memory", in_host, context, flags,
                                           pinned_in_host_nv, size, nullptr)
                           : device.create("pinning memory", clCreateBuffer, context,
                                           flags | CL_MEM_ALLOC_HOST_PTR, size, nullptr)};
    host_ =
        static_cast<std::byte*>(commands.map(pinned_.get(), 0, bytes, CL_MAP_READ | CL_MAP_WRITE));
    commands.wait();
    is_direct_ = in_host != nullptr && shows_device_writes(commands);
  }

  [[nodiscard]] cl_mem on_device() const { return device_.get(); }
  [[nodiscard]] std::byte* on_host() const { return host_; }

  /// The host's twin as a buffer that kernels can use in place, or null.
  [[nodiscard]] cl_mem direct() const { return is_direct_ ? pinned_.get() : nullptr; }

 private:
  /// A part of the budget, which goes back if the mirror cannot be finished.
  class allowance {
   public:
    allowance() = default;
    allowance(const allowance&) = delete;
    allowance& operator=(const allowance&) = delete;
    ~allowance() { total_ -= bytes_; }

    bool take(std::int64_t bytes) { return (total_ += bytes_ = bytes) <= pinned_budget; }

   private:
    static inline std::atomic<std::int64_t> total_ = 0;
    std::int64_t bytes_ = 0;
  };

  // From the extension cl_nv_create_buffer.
  using create_buffer_nv = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t,
                                                void*, cl_int*);
  static constexpr cl_bitfield pinned_in_host_nv = 3;

  /// OpenCL does not promise this of a mapped buffer, so it is tried before it is relied on.
  bool shows_device_writes(queue& commands) const {
    constexpr std::uint32_t pattern = 0x5A17C0DE;
    std::memset(host_, 0, sizeof pattern);
    commands.fill(pinned_.get(), 0, sizeof pattern, &pattern, sizeof pattern);
    commands.wait();
    return std::memcmp(host_, &pattern, sizeof pattern) == 0;
  }

  allowance budget_;
  buffer device_;
  owned<cl_mem> pinned_;
  std::vector<std::byte> pageable_;
  std::byte* host_;
  bool is_direct_ = false;
};

}  // namespace spanwise::detail
