#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "../core/interval.hpp"
#include "properties.hpp"

namespace spanwise::detail {

/// Hands out a device's memory within its size, and keeps freed buffers for reuse. Drivers
/// allocate lazily, so counting here is the only early way to learn that something will not fit.
class buffer_pool {
  struct block {
    owned<cl_mem> memory;
    std::int64_t size;
    std::uint64_t idle_since = 0;
  };
  struct give_back {
    buffer_pool* pool;
    void operator()(block* freed) const {
      std::unique_ptr<block> returned(freed);
      if (!has_left_drivers()) pool->recycle(std::move(returned));
    }
  };

 public:
  class buffer {
   public:
    buffer() = default;
    explicit operator bool() const { return block_ != nullptr; }
    [[nodiscard]] cl_mem get() const { return block_ ? block_->memory.get() : nullptr; }

   private:
    friend buffer_pool;
    buffer(buffer_pool& pool, std::unique_ptr<block> taken) : block_(taken.release(), {&pool}) {}
    std::unique_ptr<block, give_back> block_{nullptr, {nullptr}};
  };

  buffer_pool(const device_properties& device, cl_context context)
      : device_(device), context_(context) {}

  /// A buffer for data that could also stream, or none if it would leave too little for that.
  buffer try_resident(std::int64_t bytes) {
    return take(bytes, device_.memory - device_.memory / 4);
  }

  buffer allocate(std::int64_t bytes) {
    buffer taken = take(bytes, device_.memory);
    if (!taken) {
      throw device_error(text(device_.device_name, " has no room for a buffer of ", bytes,
                              " bytes: its largest buffer is ", device_.max_buffer, " bytes, and ",
                              available(), " are free"));
    }
    return taken;
  }

  [[nodiscard]] std::int64_t available() {
    const std::lock_guard lock(mutex_);
    return device_.memory - in_use_;
  }

 private:
  buffer take(std::int64_t bytes, std::int64_t limit) {
    // Whole words, since an atomic on a narrow element touches the word around it.
    const std::int64_t size = round_up(std::max<std::int64_t>(bytes, 1), 8);
    const std::lock_guard lock(mutex_);
    if (size > device_.max_buffer || in_use_ + size > limit) return {};

    std::unique_ptr<block> taken;
    if (const auto fit = idle_.lower_bound(size);
        fit != idle_.end() && fit->first <= size + size / 8) {
      taken = std::move(idle_.extract(fit).mapped());
      idle_bytes_ -= taken->size;
    } else {
      trim(device_.memory - in_use_ - size);
      taken = std::make_unique<block>(
          block{{device_, device_.create("allocating a buffer", clCreateBuffer, context_,
                                         cl_mem_flags{CL_MEM_READ_WRITE},
                                         static_cast<std::size_t>(size), nullptr)},
                size});
    }
    in_use_ += taken->size;
    return {*this, std::move(taken)};
  }

  void recycle(std::unique_ptr<block> freed) {
    const std::int64_t most_idle =
        std::min<std::int64_t>(device_.memory / 16, std::int64_t{4} << 30);
    const std::int64_t size = freed->size;
    const std::lock_guard lock(mutex_);
    in_use_ -= size;
    if (size > most_idle) return;
    trim(most_idle - size);
    idle_bytes_ += size;
    freed->idle_since = ++recycled_;
    idle_.emplace(size, std::move(freed));
  }

  void trim(std::int64_t kept_bytes) {
    while (!idle_.empty() && (idle_bytes_ > kept_bytes || idle_.size() > most_idle_buffers)) {
      const auto oldest = std::min_element(
          idle_.begin(), idle_.end(),
          [](const auto& a, const auto& b) { return a.second->idle_since < b.second->idle_since; });
      idle_bytes_ -= oldest->first;
      idle_.erase(oldest);
    }
  }

  static constexpr std::size_t most_idle_buffers = 256;

  const device_properties& device_;
  cl_context context_;
  std::mutex mutex_;
  std::multimap<std::int64_t, std::unique_ptr<block>> idle_;
  std::int64_t idle_bytes_ = 0;
  std::uint64_t recycled_ = 0;
  std::int64_t in_use_ = 0;
};

using buffer = buffer_pool::buffer;

}  // namespace spanwise::detail
