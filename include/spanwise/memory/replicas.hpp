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
#include "residency.hpp"

namespace spanwise::detail {

class replicas final : public residency {
 public:
  replicas(std::int64_t count, std::span<const std::byte> initial)
      : residency(count, std::ssize(initial)),
        initial_(initial.begin(), initial.end()),
        untouched_({0, count}) {}

  /// Tracks host memory that somebody else owns.
  replicas(std::byte* host, std::int64_t count, std::size_t element_bytes)
      : residency(count, static_cast<std::int64_t>(element_bytes)),
        host_(host),
        on_host_({0, count}) {}

  std::byte* host() override {
    if (std::byte* const known = host_) return known;
    const std::lock_guard lock(mutex_);
    return host_memory();
  }

  cl_mem buffer_on(context& device) override {
    const std::lock_guard lock(mutex_);
    if (const replica* const found = find(&device)) return found->memory.get();
    buffer memory = device.buffers.try_resident(size() * element_size());
    if (!memory) return nullptr;
    return replicas_.emplace_back(replica{&device, std::move(memory), {}}).memory.get();
  }

  void fetch(place where, interval wanted, traffic& moved) override {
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

  void mark_written(place where, interval written) override {
    const std::lock_guard lock(mutex_);
    untouched_.remove(written);
    lost_.remove(written);
    if (where != nullptr) on_host_.remove(written);
    for (replica& other : replicas_) {
      if (other.device != where) other.current.remove(written);
    }
    current(where).add(written);
  }

  void distrust(place where, interval written) override {
    const std::lock_guard lock(mutex_);
    current(where) = current(where) - (interval_set(written) - only_in(where));
  }

  void spoil(place where, interval written, const char* cause) override {
    const std::lock_guard lock(mutex_);
    for (const interval part : interval_set(written) & only_in(where)) {
      lost_.add(part);
      cause_of_loss_ = cause;
    }
    current(where).remove(written);
  }

  [[nodiscard]] interval_set available_in(place where) override {
    const std::lock_guard lock(mutex_);
    interval_set available = untouched_;
    if (where == nullptr || find(where) != nullptr) {
      for (const interval part : current(where)) available.add(part);
    }
    return available;
  }

  [[nodiscard]] bool is_on_host() override {
    const std::lock_guard lock(mutex_);
    return on_host_.contains({0, size()});
  }

  [[nodiscard]] bool has_device_copy() override {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(replicas_,
                               [](const replica& each) { return !each.current.empty(); });
  }

 private:
  struct replica {
    context* device;
    buffer memory;
    interval_set current;
  };

  std::byte* host_memory() {
    if (host_ == nullptr) host_ = (owned_ = allocate_pages(size() * element_size())).get();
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
    return {part.first * element_size(), part.last * element_size()};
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
