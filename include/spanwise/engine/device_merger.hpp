#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "body_launcher.hpp"
#include "solo_steps.hpp"
#include "sort_arrays.hpp"

namespace spanwise::detail {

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
    used->commands.clear(cuts_.get(), 8 * most_passes);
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
