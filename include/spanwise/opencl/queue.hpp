#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../core/clock.hpp"
#include "../core/interval.hpp"
#include "program.hpp"

namespace spanwise::detail {

/// Commands that run in order and do not block. One thread uses it at a time.
class queue {
 public:
  queue(const device_properties& device, cl_context context)
      : device_(device), own_(device, create(device, context)), queue_(own_.get()) {}

  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  ~queue() { drain(); }

  /// Sends commands to the user's queue; null returns to its own.
  void redirect(cl_command_queue users) {
    queue_ = users != nullptr ? users : own_.get();
    uses_events_ = users != nullptr || !device_.has_ptx;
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

  void copy(cl_mem to, std::int64_t offset, cl_mem from, interval bytes) {
    if (!bytes.empty())
      submit("a copy", clEnqueueCopyBuffer, from, to, size(bytes.first), size(offset),
             size(bytes.size()));
  }

  /// The pattern's size must be a power of two, up to 128.
  void fill(cl_mem to, std::int64_t offset, std::int64_t bytes, const void* pattern,
            std::size_t pattern_size) {
    if (bytes > 0)
      submit("filling a buffer", clEnqueueFillBuffer, to, pattern, pattern_size, size(offset),
             size(bytes));
  }

  void clear(cl_mem memory, std::int64_t bytes) {
    static constexpr std::int32_t zero = 0;
    fill(memory, 0, bytes, &zero, sizeof zero);
  }

  void launch(const device_kernel& kernel, const launch_grid& grid) {
    const auto enqueue = [&] {
      submit("a kernel launch", clEnqueueNDRangeKernel, kernel.get(), grid.rank,
             grid.has_offset() ? grid.offset.data() : nullptr, grid.global.data(),
             grid.local.data());
      return pending_.back();
    };
    // A user's queue may be waiting for something that would then wait at the gate.
    if (kernel.gate != nullptr && queue_ == own_.get()) {
      kernel.gate->pass(kernel.name, grid, enqueue);
      gated_.emplace_back(kernel.gate, pending_.back());
    } else {
      enqueue();
    }
    ++launches_;
  }

  /// How many kernels the driver has accepted.
  [[nodiscard]] std::uint64_t launches() const { return launches_; }

  void* map(cl_mem mapped, std::int64_t offset, std::int64_t bytes, cl_map_flags flags) {
    order();
    cl_event event = nullptr;
    void* const address = device_.create("mapping a buffer", clEnqueueMapBuffer, queue_, mapped,
                                         cl_bool{CL_FALSE}, flags, size(offset), size(bytes), 0U,
                                         nullptr, uses_events_ ? &event : nullptr);
    pending_.push_back(event);
    return address;
  }

  /// Makes the host memory behind a wrapping buffer current.
  void write_back(cl_mem wrapper, std::int64_t offset, std::int64_t bytes) {
    if (bytes > 0)
      submit("unmapping a buffer", clEnqueueUnmapMemObject, wrapper,
             map(wrapper, offset, bytes, CL_MAP_READ));
  }

  /// Says that the latest command ends by storing `value` to `flag`, in host memory. The host sees
  /// that several microseconds before the driver reports the end.
  void expect(std::uint32_t& flag, std::uint32_t value) {
    if (!uses_events_) signal_ = {&flag, value, pending_.size()};
  }

  void flush() { device_.call("a flush", clFlush, queue_); }

  /// Only a wait on a command's own event reports its failure on every driver. NVIDIA's reports
  /// it from clFinish too, and takes longer to make an event than we take for the rest of a call.
  void wait() {
    if (pending_.empty()) return;
    if (sees_signal()) return release_events();
    unreported_ = 0;
    const auto lock = device_.enter();
    const cl_int status =
        uses_events_ ? clWaitForEvents(static_cast<cl_uint>(pending_.size()), pending_.data())
                     : clFinish(queue_);
    if (status != CL_SUCCESS) drain();
    release_events();
    device_.check(status, "a kernel or a transfer");
  }

  /// Precedes a launch that takes addresses from earlier commands' results. OpenCL lets a driver
  /// run on after a command has failed; NVIDIA's runs nothing more.
  void require_success() {
    if (!device_.has_ptx) wait();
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

  struct signal {
    std::uint32_t* flag = nullptr;
    std::uint32_t value = 0;
    std::size_t commands = 0;
  };

  /// A kernel that fails never signals, and the driver must now and then retire its commands.
  bool sees_signal() {
    if (signal_.commands != pending_.size() || ++unreported_ == most_unreported) return false;
    flush();
    const std::atomic_ref flag(*signal_.flag);
    for (const double end = now() + patience_seconds;
         flag.load(std::memory_order_acquire) != signal_.value;) {
      if (now() > end) return false;
    }
    return true;
  }

  static constexpr int most_unreported = 128;
  static constexpr double patience_seconds = 2e-3;

  /// Not a barrier: Oclgrind's does not wait.
  void order() {
    if (out_of_order_) device_.call("waiting for the queue", clFinish, queue_);
  }

  template <class Function, class... Arguments>
  void submit(std::string_view action, Function function, Arguments... arguments) {
    order();
    cl_event event = nullptr;
    device_.call(action, function, queue_, arguments..., 0U, nullptr,
                 uses_events_ ? &event : nullptr);
    pending_.push_back(event);
  }

  void release_events() noexcept {
    for (const auto& [gate, launch] : gated_) gate->forget(launch);
    gated_.clear();
    for (cl_event event : pending_) {
      if (event != nullptr) clReleaseEvent(event);
    }
    pending_.clear();
    signal_ = {};
  }

  const device_properties& device_;
  owned<cl_command_queue> own_;
  cl_command_queue queue_;
  bool uses_events_ = true;
  bool out_of_order_ = false;
  std::vector<cl_event> pending_;
  std::vector<std::pair<launch_gate*, cl_event>> gated_;
  signal signal_;
  int unreported_ = 0;
  std::uint64_t launches_ = 0;
};

}  // namespace spanwise::detail
