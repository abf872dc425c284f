#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "body_launcher.hpp"
#include "solo_steps.hpp"
#include "workspace.hpp"

// Sorts and merges on a device. Argument 0 holds the keys, and in a sort argument 1 any values.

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

/// Launches kernels/radix.cl.
class radix_sorter final : public device_steps {
 public:
  static constexpr std::int64_t most_keys = (std::int64_t{1} << 32) - (1 << 16);

  radix_sorter(workspace& space, const job& work, scalar_type key, bool descending)
      : space_(space),
        job_(work),
        size_(work.space.count()),
        passes_(static_cast<int>(size_of(key))) {
    const target device = target_for(space.spec);
    const bool has_values = work.arguments.size() > 1;
    const std::int64_t unit = has_values ? unit_of(work.arguments[1]) : passes_;
    // A post has 30 bits for its count.
    looks_back_ = device.has_shuffles && device.max_group >= 384 && size_ < 1 << 30;
    group_ = looks_back_ ? 384 : device.is_cpu ? 1 : std::min<std::int64_t>(64, device.max_group);
    // A tile must fit in the 48 KiB of local memory that every NVIDIA GPU has.
    items_ = group_ == 1                 ? 1024
             : !looks_back_              ? 16
             : passes_ == 8 || unit == 8 ? 10
             : has_values                ? 16
                                         : 20;

    const auto bits = [](std::int64_t bytes) {
      return name_of(integer_of_size(static_cast<std::size_t>(bytes), false));
    };
    const bool is_signed = is_floating(key) || key == integer_of_size(size_of(key), true);
    const std::string options =
        text(build_options_for(space.spec), " -DSW_PTX=", int{looks_back_}, " -DSW_GROUP=", group_,
             " -DSW_ITEMS=", items_, " -DSW_KEY=", bits(passes_), " -DSW_SIGNED=", int{is_signed},
             " -DSW_FLOATING=", int{is_floating(key)}, " -DSW_DESCENDING=", int{descending},
             " -DSW_WORD=", bits(unit),
             " -DSW_WORDS=", has_values ? work.arguments[1].bytes(1) / unit : 0);
    space.source = looks_back_ ? &immortal<sources>().ptx : &immortal<sources>().portable;
    count_ = &space.device.programs.kernel(*space.source, options, "sw_count", space.builds);
    pass_ = &space.device.programs.kernel(*space.source, options, "sw_pass", space.builds);
  }

  void run() override {
    constexpr std::int64_t counts_bytes = std::int64_t{256} * 4;
    const std::int64_t units = space_.device.device.compute_units;
    const std::int64_t tile = group_ * items_;
    const std::int64_t run = round_up(divide_up(size_, looks_back_   ? 4 * units
                                                       : group_ == 1 ? units
                                                                     : 256),
                                      looks_back_ ? 8 * group_ : tile);
    const std::int64_t table_bytes =
        counts_bytes * (looks_back_ ? passes_ + divide_up(size_, tile) : divide_up(size_, run));
    sort_arrays arrays(space_, job_);
    const buffer table = space_.device.buffers.allocate(table_bytes);
    const auto used = space_.device.lanes.take(false, space_.spec.queue);
    constexpr std::int32_t zero = 0;
    if (looks_back_) used->commands.fill(table.get(), 0, table_bytes, &zero, sizeof zero);
    for (int pass = 0; pass < passes_; ++pass, arrays.end_pass()) {
      if (pass == 0 || !looks_back_)
        launch(*used, *count_, std::array{arrays.from[0]}, table, run, pass);
      used->commands.require_success();
      launch(*used, *pass_, std::array{arrays.from[0], arrays.to[0], arrays.from[1], arrays.to[1]},
             table, looks_back_ ? tile : run, pass);
    }
    arrays.return_home(*used);
    used->commands.wait();
    arrays.commit(*used);
  }

 private:
  struct sources {
    std::string portable = text(skeleton::function, skeleton::radix);
    std::string ptx = text(skeleton::function, skeleton::warp_ptx, skeleton::radix);
  };

  void launch(lane& used, device_kernel& kernel, std::span<const device_array> arrays,
              const buffer& table, std::int64_t run, int pass) const {
    const auto reserved = kernel.reserve();
    cl_uint position = 0;
    for (const device_array& each : arrays) {
      kernel.set(position++, each.memory);
      kernel.set(position++, &each.offset, sizeof each.offset);
    }
    kernel.set(position++, table.get());
    kernel.set(position++, &size_, sizeof size_);
    kernel.set(position++, &run, sizeof run);
    kernel.set(position++, &pass, sizeof pass);
    used.commands.launch(kernel, launch_grid::of_groups(divide_up(size_, run), group_));
  }

  workspace& space_;
  const job& job_;
  std::int64_t size_;
  int passes_;
  bool looks_back_;
  std::int64_t group_;
  std::int64_t items_;
  device_kernel* count_;
  device_kernel* pass_;
};

/// Launches kernels/merge.cl with a recorded comparator.
class device_merger final : public device_steps {
 public:
  device_merger(workspace& space, const job& work, const recording_of_job& comparator,
                ordering_task task)
      : space_(space),
        job_(work),
        task_(task),
        launcher_(work, comparator.recorded, comparator.body, space.spec, nullptr),
        tile_(launcher_.program().group_tile()),
        layout_{.size = work.space.count(),
                .key_unit = unit_of(work.arguments[0]),
                .key_words = work.arguments[0].bytes(1) / unit_of(work.arguments[0])} {
    space.builds += launcher_.builds;
    space.source = &launcher_.source();
    cut_ = &find("sw_cut");
  }

  void run() override { task_ == ordering_task::merge ? merge() : sort(); }

 private:
  void sort() {
    if (job_.arguments.size() > 1) {
      layout_.value_unit = unit_of(job_.arguments[1]);
      layout_.value_words = job_.arguments[1].bytes(1) / layout_.value_unit;
    }
    sort_arrays arrays(space_, job_);
    const auto used = begin();
    const auto aim = [&] {
      aim_at({arrays.from[0], arrays.from[0], arrays.to[0], arrays.from[1], arrays.to[1]});
      arrays.end_pass();
    };
    aim();
    launch(*used, &find("sw_sort_tiles"), tiles());
    for (std::int64_t width = tile_; width < layout_.size; width *= 2) {
      aim();
      merge_pass(*used, width, 2 * width);
    }
    arrays.return_home(*used);
    used->commands.wait();
    // A comparator that throws leaves a permutation, which the range should keep.
    arrays.commit(*used);
    launcher_.collect(*used, {});
  }

  /// Arguments 0 and 1 into argument 2.
  void merge() {
    std::array<device_array, 3> arrays;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      space_.bind(k, job_.arguments[k].all());
      arrays[k] = {space_.bindings[k].memory, space_.bindings[k].offset};
    }
    const std::int64_t width = job_.arguments[0].data.size;
    arrays[1].offset -= job_.arguments[0].bytes(width);
    const auto used = begin();
    aim_at({arrays[0], arrays[1], arrays[2], arrays[0], arrays[2]});
    merge_pass(*used, width, layout_.size);
    used->commands.wait();
    launcher_.collect(*used, {});
    space_.commit(*used, 2, job_.arguments[2].all());
  }

  static constexpr std::int64_t most_passes = 64;

  /// The kernels' `sw_layout`.
  struct layout {
    std::int64_t size = 0, width = 0, span = 0;
    std::array<std::int64_t, 5> offsets{};
    std::int64_t key_unit = 0, key_words = 0, value_unit = 0, value_words = 0;
    std::int64_t pass = 0;
  };

  [[nodiscard]] std::int64_t tiles() const { return divide_up(layout_.size, tile_); }

  device_kernel& find(const char* name) {
    return space_.device.programs.kernel(launcher_.source(), build_options_for(space_.spec), name,
                                         space_.builds);
  }

  lane_pool::lease begin() {
    cuts_ = space_.device.buffers.allocate(8 * (most_passes + tiles()));
    auto used = space_.device.lanes.take(false, space_.spec.queue);
    constexpr std::int32_t zero = 0;
    used->commands.fill(cuts_.get(), 0, 8 * most_passes, &zero, sizeof zero);
    return used;
  }

  void aim_at(const std::array<device_array, 5>& arrays) {
    buffers_.fill(cuts_.get());  // An empty range has no buffer, and is never read.
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      if (arrays[k].memory != nullptr) buffers_[k] = arrays[k].memory;
      layout_.offsets[k] = arrays[k].offset;
    }
  }

  void merge_pass(lane& used, std::int64_t width, std::int64_t span) {
    layout_.width = width;
    layout_.span = span;
    launch(used, cut_, divide_up(tiles(), launcher_.program().group));
    used.commands.require_success();
    launch(used, nullptr, tiles());
    ++layout_.pass;
  }

  void launch(lane& used, device_kernel* kernel, std::int64_t groups) {
    launcher_.enqueue(used, {}, {.groups = groups}, {},
                      {.kernel = kernel,
                       .buffers = buffers_,
                       .settings = std::as_bytes(std::span(&layout_, 1)),
                       .continues = std::exchange(has_started_, true)});
  }

  workspace& space_;
  const job& job_;
  ordering_task task_;
  body_launcher launcher_;
  std::int64_t tile_;
  layout layout_;
  device_kernel* cut_;
  buffer cuts_;
  std::array<cl_mem, 6> buffers_{};
  bool has_started_ = false;
};

}  // namespace spanwise::detail
