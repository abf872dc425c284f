#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "../core/interval.hpp"
#include "../core/traffic.hpp"
#include "../opencl/device.hpp"

namespace spanwise::detail {

/// A memory that data can be in: a device with its own, or null for the host's.
using place = context*;

/// The copies of one array, and which elements are current in each.
class residency : public std::enable_shared_from_this<residency> {
 public:
  residency(const residency&) = delete;
  residency& operator=(const residency&) = delete;
  virtual ~residency() = default;

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t element_size() const { return element_size_; }

  /// Pages that nobody touches cost nothing, so data that stays on a device takes no host memory.
  virtual std::byte* host() = 0;

  /// The device's copy, or null if it has no room.
  virtual cl_mem buffer_on(context& device) = 0;

  /// Makes `wanted` current in `where`. A device must have a buffer already.
  virtual void fetch(place where, interval wanted, traffic& moved) = 0;

  virtual void mark_written(place where, interval written) = 0;

  /// After a body has thrown, the copy in `where` is suspect, so it yields to any other copy.
  virtual void distrust(place where, interval written) = 0;

  /// After a device has failed, the copy in `where` is worthless, even if it is the only one.
  virtual void spoil(place where, interval written, const char* cause) = 0;

  /// The elements that `where` can use without a transfer.
  [[nodiscard]] virtual interval_set available_in(place where) = 0;

  [[nodiscard]] virtual bool is_on_host() = 0;
  [[nodiscard]] virtual bool has_device_copy() = 0;

  std::atomic<int> host_readers = 0;  // Live results of read() and write().
  std::atomic<int> host_writers = 0;
  std::atomic<std::int64_t> calls_since_host_access = 0;  // Predicts how long a move will pay off.

 protected:
  residency(std::int64_t count, std::int64_t element_bytes)
      : size_(count), element_size_(element_bytes) {}

 private:
  std::int64_t size_;
  std::int64_t element_size_;
};

/// Elements hold `initial`, which is written only where and when somebody reads them.
std::shared_ptr<residency> make_residency(std::int64_t count, std::span<const std::byte> initial);

}  // namespace spanwise::detail
