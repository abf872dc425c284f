#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "mirror.hpp"

namespace spanwise::detail {

/// What one thread needs to run one launch at a time. Lanes overlap, since each has its own queue.
struct lane {
  lane(const device_properties& device, cl_context context) : commands(device, context) {}

  queue commands;
  std::optional<mirror> results;  // A launch's fault report, and then its partial results.
  std::optional<mirror> staging;  // Host data on its way to or from the device.
  bool header_is_known = false;   // The results start with no fault, and with this ticket.
  std::uint32_t ticket = 0;
  std::vector<std::uint64_t> words;  // The latest launch's scalars.
  buffer posts;                      // What a scan's groups tell each other, tagged with `epoch`.
  std::int64_t posts_bytes = 0;
  std::uint32_t epoch = 0;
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
    device_.require_own_process();
    driver_work::require_not_exiting();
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
      taken->commands.redirect(nullptr);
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
