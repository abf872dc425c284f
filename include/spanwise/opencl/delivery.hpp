#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "transfer.hpp"

namespace spanwise::detail {

/// Downloads of which those held back reach their place together, or not at all.
class delivery {
 public:
  delivery(context& device, traffic& moved) : device_(device), moved_(moved) {}

  void download(cl_mem memory, interval bytes, std::byte* host, bool holds_back) {
    if (holds_back) {
      held_.push_back({host, bytes.size(), uninitialised_bytes(bytes.size())});
      host = held_.back().bytes.get();
    }
    transfer(device_, direction::from_device, memory, bytes, host, moved_);
  }

  /// It cannot fail halfway.
  void commit() const {
    std::int64_t total = 0;
    for (const parcel& each : held_) total += each.size;
    const auto threads =
        static_cast<int>(std::clamp<std::int64_t>(total >> 21, 1, std::min(core_count(), 8)));
    run_team(threads, attendance::required, [&](int member) {
      for (const parcel& each : held_) {
        const std::int64_t first = each.size * member / threads;
        copy_past_cache(each.target + first, each.bytes.get() + first,
                        each.size * (member + 1) / threads - first);
      }
    });
  }

 private:
  using storage = std::unique_ptr<std::byte[]>;  // NOLINT(*-c-arrays): a vector would clear it

  struct parcel {
    std::byte* target;
    std::int64_t size;
    storage bytes;
  };

  static storage uninitialised_bytes(std::int64_t count) {
    return storage(new std::byte[static_cast<std::size_t>(count)]);
  }

  context& device_;
  traffic& moved_;
  std::vector<parcel> held_;
};

}  // namespace spanwise::detail
