#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "program.hpp"

namespace spanwise::detail {

/// The work-items of one launch, in OpenCL's axis order.
struct launch_grid {
  cl_uint rank = 1;
  std::array<std::size_t, 3> global{1, 1, 1};
  std::array<std::size_t, 3> local{1, 1, 1};
  std::array<std::size_t, 3> offset{};
};

/// Commands that run in order and do not block. One thread uses it at a time.
class queue {
 public:
  queue(const device_properties& device, cl_context context)
      : device_(device), own_(device, create(device, context)), queue_(own_.get()) {}

  /// Sends commands to the user's queue; null returns to its own.
  void redirect(cl_command_queue users) {
    queue_ = users != nullptr ? users : own_.get();
    out_of_order_ = users != nullptr &&
                    (device_.query<cl_command_queue_properties>(
                         clGetCommandQueueInfo, users, cl_command_queue_info{CL_QUEUE_PROPERTIES}) &
                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  }

  void write(cl_mem to, std::int64_t offset, const void* from, std::int64_t bytes) {
    if (bytes > 0)
      submit("an upload", clEnqueueWriteBuffer, to, cl_bool{CL_FALSE}, size(offset), size(bytes),
             from);
  }

  void read(void* to, cl_mem from, std::int64_t offset, std::int64_t bytes) {
    if (bytes > 0)
      submit("a download", clEnqueueReadBuffer, from, cl_bool{CL_FALSE}, size(offset), size(bytes),
             to);
  }

  /// The pattern's size must be a power of two, up to 128.
  void fill(cl_mem to, std::int64_t offset, std::int64_t bytes, const void* pattern,
            std::size_t pattern_size) {
    if (bytes > 0)
      submit("filling a buffer", clEnqueueFillBuffer, to, pattern, pattern_size, size(offset),
             size(bytes));
  }

  void launch(const device_kernel& kernel, const launch_grid& grid) {
    const bool has_offset = grid.offset != std::array<std::size_t, 3>{};
    submit("a kernel launch", clEnqueueNDRangeKernel, kernel.get(), grid.rank,
           has_offset ? grid.offset.data() : nullptr, grid.global.data(), grid.local.data());
  }

  void* map(cl_mem mapped, std::int64_t offset, std::int64_t bytes, cl_map_flags flags) {
    order();
    cl_event event = nullptr;
    void* const address =
        device_.create("mapping a buffer", clEnqueueMapBuffer, queue_, mapped, cl_bool{CL_FALSE},
                       flags, size(offset), size(bytes), 0U, nullptr, &event);
    pending_.push_back(event);
    return address;
  }

  /// Makes the host memory behind a wrapping buffer current.
  void write_back(cl_mem wrapper, std::int64_t offset, std::int64_t bytes) {
    if (bytes > 0)
      submit("unmapping a buffer", clEnqueueUnmapMemObject, wrapper,
             map(wrapper, offset, bytes, CL_MAP_READ));
  }

  void flush() { device_.call("a flush", clFlush, queue_); }

  /// Only a wait on a command's own event reports its failure on every driver.
  void wait() {
    if (pending_.empty()) return;
    const auto lock = device_.enter();
    const cl_int status = clWaitForEvents(static_cast<cl_uint>(pending_.size()), pending_.data());
    if (status != CL_SUCCESS) drain();
    release_events();
    device_.check(status, "a kernel or a transfer");
  }

  /// After this no command uses host memory any more.
  void drain() noexcept {
    if (pending_.empty()) return;
    const auto lock = device_.enter();
    clFinish(queue_);
    release_events();
  }

 private:
  static std::size_t size(std::int64_t bytes) { return static_cast<std::size_t>(bytes); }

  static cl_command_queue create(const device_properties& device, cl_context context) {
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored \
    "-Wdeprecated-declarations"  // Its successor is missing from 1.2 drivers.
#endif
    return device.create("creating a queue", clCreateCommandQueue, context, device.id,
                         cl_command_queue_properties{0});
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
  }

  void order() {
    if (out_of_order_)
      device_.call("a barrier", clEnqueueBarrierWithWaitList, queue_, 0U, nullptr, nullptr);
  }

  template <class Function, class... Arguments>
  void submit(std::string_view action, Function function, Arguments... arguments) {
    order();
    cl_event event = nullptr;
    device_.call(action, function, queue_, arguments..., 0U, nullptr, &event);
    pending_.push_back(event);
  }

  void release_events() noexcept {
    for (cl_event event : pending_) clReleaseEvent(event);
    pending_.clear();
  }

  const device_properties& device_;
  owned<cl::CommandQueue> own_;
  cl_command_queue queue_;
  bool out_of_order_ = false;
  std::vector<cl_event> pending_;
};

}  // namespace spanwise::detail
