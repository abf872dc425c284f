#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "../opencl/delivery.hpp"
#include "engine.hpp"
#include "launcher.hpp"

namespace spanwise::detail {

/// Writes the scalars in which `changed` differs from `before` into `target`, each one whole.
inline void merge_changes(const argument& of, std::byte* target, const std::byte* changed,
                          const std::byte* before, std::size_t bytes) {
  const std::array<std::size_t, 2> uniform{0, of.merge_unit};
  const auto boundaries = of.layout != nullptr ? std::span(of.layout->boundaries)
                                               : std::span<const std::size_t>(uniform);
  const std::size_t period = boundaries.back();
  const std::size_t stride = period * (256 / period + 1);
  for (std::size_t first = 0; first < bytes; first += stride) {
    const std::size_t length = std::min(stride, bytes - first);
    if (std::memcmp(changed + first, before + first, length) == 0) continue;
    if (std::memcmp(target + first, before + first, length) == 0) {  // Nobody else wrote here.
      std::memcpy(target + first, changed + first, length);
      continue;
    }
    for (std::size_t element = first; element < first + length; element += period) {
      for (std::size_t k = 1; k < boundaries.size(); ++k) {
        const std::size_t at = element + boundaries[k - 1];
        const std::size_t size = std::min(element + boundaries[k], bytes) - at;
        if (std::memcmp(changed + at, before + at, size) != 0)
          std::memcpy(target + at, changed + at, size);
      }
    }
  }
}

/// A device's own copy of all of a range, kept for all its chunks.
class private_copy {
 public:
  private_copy(context& device, const argument& of, const job& work) : device_(device), of_(of) {
    const std::int64_t items = work.space.count();
    if (accumulates() && work.whole_buffer_alignment == 0) {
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

  /// Gets the copy ready for a chunk.
  binding bind(interval touched, traffic& moved) {
    if (of_.follows_chunk()) {
      if (of_.use.needs_values) upload(touched, moved);
    } else if (!std::exchange(filled_, true)) {
      if (accumulates()) {
        fill_device(device_, memory_.get(), {0, size() * copies_}, of_.rule->identity, moved);
      } else if (of_.is_shared && !of_.use.needs_values) {
        fill_device(device_, memory_.get(), {0, size()}, std::array<std::byte, 1>{}, moved);
      } else if (of_.is_shared) {
        transfer(device_, direction::to_device, memory_.get(), {0, size()},
                 const_cast<std::byte*>(of_.before), moved);
      } else if (of_.use.needs_values) {
        upload(of_.all(), moved);
      }
    }
    return {memory_.get(), 0, of_.all(), copies_};
  }

  /// Whether what the device writes reaches the host after each chunk, or only at the end.
  [[nodiscard]] bool delivers_chunks() const { return of_.follows_chunk() && of_.use.writes; }
  [[nodiscard]] bool keeps_writes() const { return !of_.follows_chunk() && of_.use.writes; }

  void download(interval touched, delivery& results, bool holds_back) const {
    for_each_part(of_, touched, [&](interval part, std::int64_t) {
      results.download(memory_.get(), of_.bytes(part), of_.data.host() + of_.bytes(part.first),
                       holds_back);
    });
  }

  /// Sets `has_changed_host` before it first changes the user's data.
  void hand_back(traffic& moved, failover spare, bool& has_changed_host) {
    if (!filled_ || !of_.use.writes) return;
    if (accumulates() || of_.is_shared) {
      fetch(of_, nullptr, of_.all(), moved);
      merge(moved, has_changed_host);
    } else {
      const bool holds_back = spare == failover::allowed && of_.use.needs_values;
      has_changed_host = has_changed_host || (!holds_back && of_.use.needs_values);
      delivery results(device_, moved);
      download(of_.all(), results, holds_back);
      has_changed_host = true;
      results.commit();
    }
    mark_written(of_, nullptr, of_.all());
  }

 private:
  [[nodiscard]] bool accumulates() const { return of_.kind == argument_kind::accumulate; }
  [[nodiscard]] std::int64_t size() const { return of_.bytes(of_.data.size); }

  void upload(interval touched, traffic& moved) {
    fetch(of_, nullptr, touched, moved);
    for_each_part(of_, touched, [&](interval part, std::int64_t) {
      transfer(device_, direction::to_device, memory_.get(), of_.bytes(part),
               of_.data.host() + of_.bytes(part.first), moved);
    });
  }

  void merge(traffic& moved, bool& has_changed_host) {
    const std::int64_t batch = std::min(size() * copies_, round_up(32 << 20, of_.bytes(1)));
    std::vector<std::byte> received(static_cast<std::size_t>(batch));
    for (interval rest{0, size() * copies_}; !rest.empty();) {
      interval part = rest.take(batch);
      transfer(device_, direction::from_device, memory_.get(), part, received.data(), moved);
      has_changed_host = true;
      for (const std::byte* from = received.data(); !part.empty();) {
        const std::int64_t at = part.first % size();
        const std::int64_t bytes = part.take(size() - at).size();
        if (accumulates()) {
          of_.rule->combine(of_.data.host() + at, from, bytes / of_.bytes(1));
        } else {
          merge_changes(of_, of_.data.host() + at, from, of_.before + at,
                        static_cast<std::size_t>(bytes));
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
