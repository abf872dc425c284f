#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "job.hpp"

namespace spanwise::detail {

/// Writes the units in which `changed` differs from `before` into `target`.
inline void merge_changes(std::byte* target, const std::byte* changed, const std::byte* before,
                          std::size_t bytes, std::size_t unit) {
  const std::size_t stride = unit * 256;
  for (std::size_t first = 0; first < bytes; first += stride) {
    const std::size_t length = std::min(stride, bytes - first);
    if (std::memcmp(changed + first, before + first, length) == 0) continue;
    if (std::memcmp(target + first, before + first, length) == 0) {  // Nobody else wrote here.
      std::memcpy(target + first, changed + first, length);
      continue;
    }
    for (std::size_t at = first; at < first + length; at += unit) {
      if (std::memcmp(changed + at, before + at, unit) != 0)
        std::memcpy(target + at, changed + at, unit);
    }
  }
}

/// A device's own copy of a `whole` or `accumulate` argument, kept for all its chunks.
class private_copy {
 public:
  private_copy(context& device, const argument& of, std::int64_t items) : device_(device), of_(of) {
    if (accumulates()) {
      const std::int64_t wanted = device.device.is_host_cpu() ? device.device.compute_units : 64;
      const std::int64_t room = std::min(device.device.max_buffer, device.buffers.available() / 4) /
                                std::max<std::int64_t>(size(), 1);
      // A GPU's atomics are fast, and its copies must cross the bus.
      const std::int64_t worth =
          affordable_copies(of.data.size, device.device.is_host_cpu() ? items : 0);
      copies_ = std::max<std::int64_t>(1, std::min({wanted, room, worth}));
    }
    memory_ = device.buffers.allocate(size() * copies_);
  }

  /// Fills the copy, the first time that it is needed.
  binding bind(traffic& moved) {
    if (!std::exchange(filled_, true)) {
      if (accumulates()) {
        fill_device(device_, memory_.get(), {0, size() * copies_}, of_.rule->identity, moved);
      } else if (of_.use.needs_values) {
        fetch(of_, nullptr, of_.all(), moved);
        std::byte* const source =
            of_.before != nullptr ? const_cast<std::byte*>(of_.before) : of_.data.host();
        transfer(device_, direction::to_device, memory_.get(), {0, size()}, source, moved);
      }
    }
    return {memory_.get(), 0, of_.all(), copies_};
  }

  void hand_back(traffic& moved) {
    if (!filled_ || !of_.use.writes) return;
    if (!accumulates() && of_.before == nullptr) {
      transfer(device_, direction::from_device, memory_.get(), {0, size()}, of_.data.host(), moved);
    } else {
      fetch(of_, nullptr, of_.all(), moved);
      merge(moved);
    }
    mark_written(of_, nullptr, of_.all());
  }

 private:
  [[nodiscard]] bool accumulates() const { return of_.kind == argument_kind::accumulate; }
  [[nodiscard]] std::int64_t size() const { return of_.bytes(of_.data.size); }

  void merge(traffic& moved) {
    const std::int64_t batch = std::min(size() * copies_, round_up(32 << 20, of_.bytes(1)));
    std::vector<std::byte> received(static_cast<std::size_t>(batch));
    for (interval rest{0, size() * copies_}; !rest.empty();) {
      interval part = rest.take(batch);
      transfer(device_, direction::from_device, memory_.get(), part, received.data(), moved);
      for (const std::byte* from = received.data(); !part.empty();) {
        const std::int64_t at = part.first % size();
        const std::int64_t bytes = part.take(size() - at).size();
        if (accumulates()) {
          of_.rule->combine(of_.data.host() + at, from, bytes / of_.bytes(1));
        } else {
          merge_changes(of_.data.host() + at, from, of_.before + at,
                        static_cast<std::size_t>(bytes), of_.merge_unit);
        }
        from += bytes;
      }
    }
  }

  context& device_;
  const argument& of_;
  std::int64_t copies_ = 1;
  buffer memory_;
  bool filled_ = false;
};

}  // namespace spanwise::detail
