#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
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
      : size_(bytes), device_(pool.allocate(bytes)) {
    static std::atomic<std::int64_t> pinned_bytes = 0;
    if (device.is_host_cpu() || (pinned_bytes += bytes) > pinned_budget) {
      pageable_.resize(static_cast<std::size_t>(bytes));
      host_ = pageable_.data();
      return;
    }
    pinned_ = {device, device.create("pinning memory", clCreateBuffer, context,
                                     cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR},
                                     static_cast<std::size_t>(bytes), nullptr)};
    host_ =
        static_cast<std::byte*>(commands.map(pinned_.get(), 0, bytes, CL_MAP_READ | CL_MAP_WRITE));
    commands.wait();
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] cl_mem on_device() const { return device_.get(); }
  [[nodiscard]] std::byte* on_host() const { return host_; }

 private:
  std::int64_t size_;
  buffer device_;
  owned<cl::Buffer> pinned_;
  std::vector<std::byte> pageable_;
  std::byte* host_;
};

/// What one thread needs to run one launch at a time. Lanes overlap, since each has its own queue.
struct lane {
  lane(const device_properties& device, cl_context context) : commands(device, context) {}

  queue commands;
  std::optional<mirror> results;  // A launch's fault report, and then its partial results.
  std::optional<mirror> staging;  // Host data on its way to or from the device.
  bool fault_is_clear = false;
  std::vector<buffer> scratch;  // Kept until the lane's commands are done.
};

class lane_pool {
  struct give_back {
    lane_pool* pool;
    void operator()(lane* returned) const {
      returned->commands.drain();
      returned->scratch.clear();
      const std::lock_guard lock(pool->mutex_);
      pool->idle(returned->staging.has_value()).emplace_back(returned);
    }
  };

 public:
  /// Dropping a lease waits for its commands, so declare it after the memory that they use.
  using lease = std::unique_ptr<lane, give_back>;

  lane_pool(const device_properties& device, cl_context context, buffer_pool& buffers)
      : device_(device), context_(context), buffers_(buffers) {}

  [[nodiscard]] std::int64_t staging_bytes() const { return fitting(std::int64_t{4} << 20, 128); }
  [[nodiscard]] std::int64_t result_bytes() const { return fitting(std::int64_t{256} << 10, 512); }

  /// Each thread that feeds the device uses two staging lanes.
  [[nodiscard]] int max_feeders() const {
    if (device_.single_threaded) return 1;
    return static_cast<int>(std::clamp<std::int64_t>(device_.memory / 16 / staging_bytes(), 1, 16));
  }

  lease take(bool with_staging, cl_command_queue users = nullptr) {
    std::unique_ptr<lane> taken;
    {
      const std::lock_guard lock(mutex_);
      if (auto& waiting = idle(with_staging); !waiting.empty()) {
        taken = std::move(waiting.back());
        waiting.pop_back();
      }
    }
    if (!taken) {
      taken = std::make_unique<lane>(device_, context_);
      taken->results.emplace(device_, context_, buffers_, taken->commands, result_bytes());
      if (with_staging)
        taken->staging.emplace(device_, context_, buffers_, taken->commands, staging_bytes());
    }
    taken->commands.redirect(users);
    return {taken.release(), {this}};
  }

 private:
  [[nodiscard]] std::int64_t fitting(std::int64_t wanted, std::int64_t fraction_of_memory) const {
    return floor_power_of_two(
        std::min({wanted, device_.memory / fraction_of_memory, device_.max_buffer}));
  }

  std::vector<std::unique_ptr<lane>>& idle(bool with_staging) {
    return with_staging ? staging_ : plain_;
  }

  const device_properties& device_;
  cl_context context_;
  buffer_pool& buffers_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<lane>> plain_;
  std::vector<std::unique_ptr<lane>> staging_;
};

}  // namespace spanwise::detail
