#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "workspace.hpp"

// What sorts and merges on a device share. Argument 0 holds the keys, and in a sort argument 1 any
// values.

namespace spanwise::detail {

/// An array in a buffer.
struct device_array {
  cl_mem memory = nullptr;
  std::int64_t offset = 0;
};

/// The bytes that an element is moved in at a time.
inline std::int64_t unit_of(const argument& of) {
  return static_cast<std::int64_t>(std::min<std::size_t>(of.alignment, 8));
}

/// Whether a device can hold all of a job's ranges at once, and `spares` more copies of each.
inline bool has_room(const workspace& space, const job& work, int spares) {
  std::int64_t needed = 0;
  for (std::size_t k = 0; k < work.arguments.size(); ++k) {
    const std::int64_t bytes = work.arguments[k].bytes(work.arguments[k].data.size);
    if (bytes > space.device.device.max_buffer) return false;
    needed += bytes * (spares + (space.needs_no_buffer(k) ? 0 : 1));
  }
  return needed + needed / 8 <= space.device.buffers.available();
}

/// The keys and values of a sort, and the spare arrays that passes move them to and from.
class sort_arrays {
 public:
  sort_arrays(workspace& space, const job& work) : space_(space), ranges_(work.arguments) {
    for (std::size_t k = 0; k < ranges_.size(); ++k) {
      space.bind(k, ranges_[k].all());
      spares_[k] = space.device.buffers.allocate(ranges_[k].bytes(ranges_[k].data.size));
      from[k] = {space.bindings[k].memory, space.bindings[k].offset};
      to[k] = {spares_[k].get(), 0};
    }
    if (ranges_.size() > 1) return;
    from[1] = from[0];
    to[1] = to[0];
  }

  void end_pass() { std::swap(from, to); }

  /// Enqueues the way back from the spare arrays, if the last pass ended there.
  void return_home(lane& used) {
    if (from[0].memory != spares_[0].get()) return;
    for (std::size_t k = 0; k < ranges_.size(); ++k)
      used.commands.copy(to[k].memory, to[k].offset, from[k].memory,
                         ranges_[k].bytes(ranges_[k].all()));
  }

  void commit(lane& used) {
    for (std::size_t k = 0; k < ranges_.size(); ++k) space_.commit(used, k, ranges_[k].all());
  }

  std::array<device_array, 2> from;
  std::array<device_array, 2> to;

 private:
  workspace& space_;
  std::span<const argument> ranges_;
  std::array<buffer, 2> spares_;
};

}  // namespace spanwise::detail
