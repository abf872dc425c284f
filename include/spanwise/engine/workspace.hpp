#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../opencl/transfer.hpp"
#include "launcher.hpp"

namespace spanwise::detail {

/// Puts parts of a job's ranges on one device, for a job that gives its own commands.
class workspace {
 public:
  workspace(job& work, const engine_spec& engine, traffic& moved)
      : spec(engine),
        device(engine.device->open()),
        bindings(work.arguments.size()),
        job_(work),
        moved_(moved),
        held_(work.arguments.size()) {}

  /// Whether argument k can be used where it is, without a buffer for the call.
  [[nodiscard]] bool needs_no_buffer(std::size_t k) const {
    return spec.uses_host_cores() ? !overlaps_earlier(k) : resident_buffer(k) != nullptr;
  }

  /// `apart` keeps what the kernel writes away from the range until `commit`.
  void bind(std::size_t k, interval touched, bool apart = false) {
    const argument& of = job_.arguments[k];
    if (touched.empty() || !of.use.any()) return;
    const bool is_direct = needs_no_buffer(k) && !apart;
    const place where = is_direct && !spec.uses_host_cores() ? &device : nullptr;
    const bool is_read = of.use.needs_values && of.appends == appending::none;
    if (is_read) fetch(of, where, touched, moved_);
    holding& held = held_[k] = {.touched = touched, .is_direct = is_direct};
    const interval bytes = of.bytes(touched);
    if (where != nullptr) {
      bindings[k] = {resident_buffer(k), of.data.first_byte(), of.all()};
    } else if (is_direct) {
      has_changed_inputs_ = has_changed_inputs_ || is_input_too(k);
      held.wrapper = device.wrap(of.data.host() + bytes.first, bytes.size());
      bindings[k] = {held.wrapper.get(), 0, touched};
    } else {
      // Elements keep the alignment that they would have in a buffer of the whole range.
      const std::int64_t lead = bytes.first % 256;
      held.copy =
          device.buffers.allocate(256 + bytes.size());  // One size for any lead, to be reused.
      bindings[k] = {held.copy.get(), lead, touched};
      if (is_read) move(k, direction::to_device, touched);
    }
  }

  /// Makes `written` the range's own contents, once the lane's commands are done.
  void commit(lane& used, std::size_t k, interval written) {
    const argument& of = job_.arguments[k];
    if (written.empty() || !of.use.writes) return;
    has_changed_inputs_ = has_changed_inputs_ || is_input_too(k);
    const interval bytes = in_buffer(k, written);
    cl_mem resident = spec.uses_host_cores() ? nullptr : resident_buffer(k);
    if (held_[k].is_direct && resident == nullptr) {
      used.commands.write_back(bindings[k].memory, bytes.first, bytes.size());
    } else if (!held_[k].is_direct && resident != nullptr) {
      used.commands.copy(resident, of.data.first_byte() + of.bytes(written.first),
                         bindings[k].memory, bytes);
    } else if (resident == nullptr) {
      move(k, direction::from_device, written);
    }
    used.commands.wait();
    mark_written(of, resident != nullptr ? &device : nullptr, written);
  }

  void release() {
    for (holding& held : held_) held = {};
    std::ranges::fill(bindings, binding{});
  }

  /// If not, another engine can run the job from its start.
  [[nodiscard]] bool has_changed_inputs() const { return has_changed_inputs_; }

  /// Calls `action(argument, where, touched)` for each `sw::vector` that kernels write in place.
  template <class Action>
  void for_each_exposed(Action action) {
    for (std::size_t k = 0; k < held_.size(); ++k) {
      const argument& of = job_.arguments[k];
      if (held_[k].is_direct && of.use.writes && of.data.resident != nullptr)
        action(of, spec.uses_host_cores() ? nullptr : &device, held_[k].touched);
    }
  }

  /// The bytes of argument k's buffer that hold these elements.
  [[nodiscard]] interval in_buffer(std::size_t k, interval part) const {
    const std::int64_t shift = bindings[k].offset - job_.arguments[k].bytes(bindings[k].held.first);
    const interval bytes = job_.arguments[k].bytes(part);
    return {shift + bytes.first, shift + bytes.last};
  }

  const engine_spec& spec;
  context& device;
  std::vector<binding> bindings;
  int builds = 0;
  const std::string* source = nullptr;

 private:
  struct holding {
    interval touched{};
    bool is_direct = false;
    buffer copy{};
    owned<cl_mem> wrapper{};
  };

  [[nodiscard]] cl_mem resident_buffer(std::size_t k) const {
    const storage& data = job_.arguments[k].data;
    return data.resident != nullptr && data.size > 0 ? data.resident->buffer_on(device) : nullptr;
  }

  [[nodiscard]] bool is_input_too(std::size_t k) const {
    const argument& of = job_.arguments[k];
    return of.use.writes && std::ranges::any_of(job_.arguments, [&](const argument& other) {
             return other.use.needs_values && other.appends == appending::none &&
                    overlap(other, of);
           });
  }

  /// Wrappers of host memory must not overlap.
  [[nodiscard]] bool overlaps_earlier(std::size_t k) const {
    return std::ranges::any_of(job_.arguments.first(k), [&](const argument& earlier) {
      return earlier.use.any() && overlap(earlier, job_.arguments[k]);
    });
  }

  void move(std::size_t k, direction way, interval part) {
    const argument& of = job_.arguments[k];
    transfer(device, way, bindings[k].memory, in_buffer(k, part),
             of.data.host() + of.bytes(part.first), moved_);
  }

  job& job_;
  traffic& moved_;
  std::vector<holding> held_;
  bool has_changed_inputs_ = false;
};

}  // namespace spanwise::detail
