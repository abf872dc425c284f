#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "../codegen/skeletons.hpp"
#include "compiled_body.hpp"
#include "solo_steps.hpp"
#include "sort_arrays.hpp"

namespace spanwise::detail {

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
    looks_back_ = device.has_shuffles && device.max_group >= 256;
    const std::int64_t limit = space.spec.work_group > 0 ? space.spec.work_group : device.max_group;
    group_ = looks_back_     ? (limit >= 384 ? 384 : 256)
             : device.is_cpu ? 1
                             : std::min<std::int64_t>(64, device.max_group);
    // A tile must fit in the 48 KiB of local memory that every NVIDIA GPU has. A tile of lone bytes
    // is longer, or its posts would take over a tenth of their size.
    items_ = group_ == 1                 ? 1024
             : !looks_back_              ? 16
             : passes_ == 8 || unit == 8 ? 10
             : has_values                ? 16
             : passes_ == 1              ? 28
                                         : 20;
    const auto bits = [](std::int64_t bytes) {
      return name_of(integer_of_size(static_cast<std::size_t>(bytes), false));
    };
    const bool is_signed = is_floating(key) || key == integer_of_size(size_of(key), true);
    const std::string options =
        text(build_options_for(space.spec), " -DSW_PTX=", int{looks_back_}, " -DSW_GROUP=", group_,
             " -DSW_ITEMS=", items_, " -DSW_KEY=", bits(passes_), " -DSW_SIGNED=", int{is_signed},
             " -DSW_FLOATING=", int{is_floating(key)}, " -DSW_DESCENDING=", int{descending},
             " -DSW_POST=", bits(post_bytes()), " -DSW_WORD=", bits(unit),
             " -DSW_WORDS=", has_values ? work.arguments[1].bytes(1) / unit : 0);
    space.source = looks_back_ ? &immortal<sources>().ptx : &immortal<sources>().portable;
    count_ = &space.device.programs.kernel(*space.source, options, "sw_count", space.builds);
    pass_ = &space.device.programs.kernel(*space.source, options, "sw_pass", space.builds);
  }

  void run() override {
    constexpr std::int64_t digits = 256;
    const std::int64_t units = space_.device.device.compute_units;
    const std::int64_t tile = group_ * items_;
    const std::int64_t run = round_up(divide_up(size_, looks_back_   ? 4 * units
                                                       : group_ == 1 ? units
                                                                     : 256),
                                      looks_back_ ? 8 * group_ : tile);
    const std::int64_t table_bytes =
        looks_back_ ? digits * (4 * passes_ + post_bytes() * divide_up(size_, tile))
                    : digits * 4 * divide_up(size_, run);
    sort_arrays arrays(space_, job_);
    const buffer table = space_.device.buffers.allocate(table_bytes);
    const auto used = space_.device.lanes.take(false, space_.spec.queue);
    if (looks_back_) used->commands.clear(table.get(), table_bytes);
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

  /// A post has a count of keys under a tag of two bits.
  [[nodiscard]] std::int64_t post_bytes() const { return size_ < 1 << 30 ? 4 : 8; }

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

}  // namespace spanwise::detail
