#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "../core/interval.hpp"
#include "../core/pages.hpp"
#include "../opencl/transfer.hpp"

namespace spanwise::detail {

/// A memory that data can be in: a device with its own, or null for the host's.
using place = context*;

inline place place_of(context* device) {
  return device != nullptr && !device->device.is_host_cpu() ? device : nullptr;
}

/// The copies of one array, and which elements are current in each.
class residency : public std::enable_shared_from_this<residency> {
 public:
  /// Elements hold `initial`, which is written only where and when somebody reads them.
  residency(std::int64_t size, std::span<const std::byte> initial)
      : size_(size),
        element_size_(std::ssize(initial)),
        initial_(initial.begin(), initial.end()),
        untouched_({0, size}) {}

  /// Tracks host memory that somebody else owns.
  residency(std::byte* host, std::int64_t size, std::size_t element_size)
      : size_(size),
        element_size_(static_cast<std::int64_t>(element_size)),
        host_(host),
        on_host_({0, size}) {}

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t element_size() const { return element_size_; }

  /// Pages that nobody touches cost nothing, so data that stays on a device takes no host memory.
  std::byte* host() {
    if (std::byte* const known = host_) return known;
    const std::lock_guard lock(mutex_);
    return host_memory();
  }

  /// The device's copy, or null if it has no room.
  cl_mem buffer_on(context& device) {
    const std::lock_guard lock(mutex_);
    if (const replica* const found = find(&device)) return found->memory.get();
    buffer memory = device.buffers.try_resident(size_ * element_size_);
    if (!memory) return nullptr;
    return replicas_.emplace_back(replica{&device, std::move(memory), {}}).memory.get();
  }

  /// Makes `wanted` current in `where`. A device must have a buffer already.
  void fetch(place where, interval wanted, traffic& moved) {
    const std::lock_guard lock(mutex_);
    if (current(where).contains(wanted)) return;
    const double start = now();
    const interval_set stale = interval_set(wanted) - current(where);
    if (const interval_set gone = stale & lost_; !gone.empty()) {
      throw data_lost(text("overwrite or replace this sw::vector: elements ", gone.begin()->first,
                           " to ", gone.begin()->last - 1, " were lost when ", cause_of_loss_));
    }
    for (const interval part : stale& untouched_) write_initial(where, part, moved);
    const interval_set elsewhere = stale - untouched_;
    for (replica& source : replicas_) {
      for (const interval part : (elsewhere - on_host_) & source.current)
        copy(source, direction::from_device, part, moved);
    }
    if (where != nullptr) {
      for (const interval part : elsewhere) copy(*find(where), direction::to_device, part, moved);
    }
    moved.migration_seconds += now() - start;
  }

  void mark_written(place where, interval written) {
    const std::lock_guard lock(mutex_);
    untouched_.remove(written);
    lost_.remove(written);
    if (where != nullptr) on_host_.remove(written);
    for (replica& other : replicas_) {
      if (other.device != where) other.current.remove(written);
    }
    current(where).add(written);
  }

  /// After a body has thrown, the copy in `where` is suspect, so it yields to any other copy.
  void distrust(place where, interval written) {
    const std::lock_guard lock(mutex_);
    current(where) = current(where) - (interval_set(written) - only_in(where));
  }

  /// After a device has failed, the copy in `where` is worthless, even if it is the only one.
  void spoil(place where, interval written, const char* cause) {
    const std::lock_guard lock(mutex_);
    for (const interval part : interval_set(written) & only_in(where)) {
      lost_.add(part);
      cause_of_loss_ = cause;
    }
    current(where).remove(written);
  }

  /// The elements that `where` can use without a transfer.
  [[nodiscard]] interval_set available_in(place where) {
    const std::lock_guard lock(mutex_);
    interval_set available = untouched_;
    if (where == nullptr || find(where) != nullptr) {
      for (const interval part : current(where)) available.add(part);
    }
    return available;
  }

  [[nodiscard]] bool is_on_host() {
    const std::lock_guard lock(mutex_);
    return on_host_.contains({0, size_});
  }

  [[nodiscard]] bool has_device_copy() {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(replicas_,
                               [](const replica& each) { return !each.current.empty(); });
  }

  std::atomic<int> host_readers = 0;  // Live results of read() and write().
  std::atomic<int> host_writers = 0;
  std::atomic<std::int64_t> calls_since_host_access = 0;  // Predicts how long a move will pay off.

 private:
  struct replica {
    context* device;
    buffer memory;
    interval_set current;
  };

  std::byte* host_memory() {
    if (host_ == nullptr) host_ = (owned_ = allocate_pages(size_ * element_size_)).get();
    return host_;
  }

  replica* find(place where) {
    const auto found = std::ranges::find(replicas_, where, &replica::device);
    return found == replicas_.end() ? nullptr : &*found;
  }

  interval_set& current(place where) { return where == nullptr ? on_host_ : find(where)->current; }

  interval_set only_in(place where) {
    interval_set only = current(where) - untouched_;
    if (where != nullptr) only = only - on_host_;
    for (const replica& other : replicas_) {
      if (other.device != where) only = only - other.current;
    }
    return only;
  }

  [[nodiscard]] interval bytes_of(interval part) const {
    return {part.first * element_size_, part.last * element_size_};
  }

  void write_initial(place where, interval part, traffic& moved) {
    const interval bytes = bytes_of(part);
    if (where == nullptr) {
      fill_host(host_memory() + bytes.first, bytes.size(), initial_);
    } else {
      fill_device(*where, find(where)->memory.get(), bytes, initial_, moved);
    }
    current(where).add(part);
  }

  void copy(replica& device, direction way, interval part, traffic& moved) {
    const interval bytes = bytes_of(part);
    transfer(*device.device, way, device.memory.get(), bytes, host_memory() + bytes.first, moved);
    (way == direction::to_device ? device.current : on_host_).add(part);
  }

  std::int64_t size_;
  std::int64_t element_size_;
  std::vector<std::byte> initial_;
  fork_aware_mutex mutex_;
  pages owned_;
  std::atomic<std::byte*> host_ = nullptr;
  interval_set untouched_;  // Still the initial value.
  interval_set on_host_;
  std::list<replica> replicas_;
  interval_set lost_;  // Current nowhere.
  std::string cause_of_loss_;
};

}  // namespace spanwise::detail
