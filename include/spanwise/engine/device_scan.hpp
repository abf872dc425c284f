#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "body_launcher.hpp"
#include "solo_steps.hpp"
#include "workspace.hpp"

namespace spanwise::detail {

/// Runs a scan on a device, in pieces that fit it.
class device_scan final : public device_steps {
 public:
  device_scan(workspace& space, job& work, scan_steps& steps)
      : space_(space), job_(work), steps_(steps) {
    const body_launcher& kernel =
        launcher_for({0, std::min(work.space.count(), scan_steps::longest_piece)});
    space.source = &kernel.source();
    piece_size_ = piece_size(kernel.program());
  }

  [[nodiscard]] bool has_room() const { return piece_size_ > 0; }

  void run() override {
    for (interval rest{0, job_.space.count()}; !rest.empty();) run_piece(rest.take(piece_size_));
  }

 private:
  // The mode of a launch, as kernels/scan_tile.cl reads it. The epoch is above these bits.
  static constexpr std::uint64_t seeded = 1;
  static constexpr std::uint64_t only_totals = 2;
  static constexpr std::uint64_t compacts = 4;

  body_launcher& launcher_for(interval piece) {
    if (steps_.record_piece(piece) || !kernel_) {
      kernel_.emplace(job_, steps_.recording().recorded, steps_.recording().body, space_.spec,
                      nullptr);
      space_.builds += kernel_->builds;
    }
    return *kernel_;
  }

  [[nodiscard]] bool is_in_place(const argument& output) const {
    return output.appends == appending::compacted &&
           std::ranges::any_of(job_.arguments, [&](const argument& other) {
             return &other != &output && overlap(other, output);
           });
  }

  /// 0 if not even one index fits.
  [[nodiscard]] std::int64_t piece_size(const generated_source& program) const {
    std::int64_t size = std::min(scan_steps::longest_piece, ceil_power_of_two(job_.space.count()));
    const auto fits = [&] {
      std::int64_t total = 0;
      for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
        const argument& of = job_.arguments[k];
        const bool is_apart = !program.looks_back && is_in_place(of);
        // An output beside its input takes a small share of the input's size.
        if (is_apart && size > std::max<std::int64_t>(of.data.size / 64, 1 << 14)) return false;
        const bool is_direct = !of.use.any() || (space_.needs_no_buffer(k) && !is_apart);
        if (is_direct && !space_.spec.uses_host_cores()) continue;
        const bool is_whole = !of.follows_chunk() && of.appends == appending::none;
        const std::int64_t bytes = of.bytes(
            is_whole || of.data.size / of.block < size ? of.data.size : (size + 2) * of.block);
        if (bytes + 256 > space_.device.device.max_buffer) return false;
        total += is_direct ? 0 : bytes;
      }
      return total <= space_.device.buffers.available() / 2;
    };
    while (size > 0 && !fits()) size /= 2;
    return size;
  }

  void run_piece(interval piece) {
    body_launcher& kernel = launcher_for(piece);
    const std::int64_t before = steps_.counted;
    traffic unreported;
    const auto touched = [&](std::size_t k, interval counts) {
      return job_.arguments[k].appends != appending::none
                 ? appended_by(job_.arguments[k], piece, counts)
                 : footprint(job_.arguments, k, job_.space, piece, unreported);
    };
    std::uint64_t mode = steps_.is_seeded() ? seeded : 0;
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      const argument& of = job_.arguments[k];
      const std::int64_t most = of.appends == appending::uncounted ? 0 : piece.size();
      space_.bind(k, touched(k, {before, before + most}),
                  is_in_place(of) && !kernel.program().looks_back);
      if (is_in_place(of)) mode |= compacts;
    }
    const auto used = space_.device.lanes.take(false, space_.spec.queue);
    kernel.program().looks_back ? look_back(*used, piece, mode) : scan_twice(*used, piece, mode);
    steps_.carry_on(used->results->on_host() + sizeof(results_header));
    for (std::size_t k = 0; k < job_.arguments.size(); ++k)
      space_.commit(*used, k, touched(k, {before, steps_.counted}));
    space_.release();
  }

  void look_back(lane& used, interval piece, std::uint64_t mode) {
    const generated_source& program = kernel_->program();
    const std::int64_t tiles = divide_up(piece.size(), program.group_tile());
    const std::int64_t bytes = 8 * tiles * program.post_words;
    if (bytes > used.posts_bytes || used.epoch == (1U << 31) - 1) {
      used.posts_bytes = 0;
      used.posts = space_.device.buffers.allocate(bytes);
      used.commands.clear(used.posts.get(), bytes);
      used.posts_bytes = bytes;
      used.epoch = 0;
    }
    launch(used, piece, {.tile = program.group_tile(), .groups = tiles},
           mode | std::uint64_t{++used.epoch} << 32, used.posts.get());
  }

  void scan_twice(lane& used, interval piece, std::uint64_t mode) {
    const generated_source& program = kernel_->program();
    const std::int64_t units = space_.device.device.compute_units;
    const std::int64_t groups =
        program.group == 1 ? units : std::min<std::int64_t>(16 * units, 1024);
    const std::int64_t tile = round_up(
        std::max<std::int64_t>(divide_up(piece.size(), groups), program.group == 1 ? 4096 : 1),
        program.group_tile());
    const std::int64_t tiles = divide_up(piece.size(), tile);
    totals_ = space_.device.buffers.allocate(tiles * program.value_bytes);
    cl_mem totals = totals_.get();
    if (tiles > 1)
      launch(used, piece, {.tile = tile, .groups = tiles - 1}, mode | only_totals, totals);
    launch(used, piece, {.tile = tile, .groups = tiles}, mode, totals);
  }

  void launch(lane& used, interval piece, launch_shape shape, std::uint64_t mode, cl_mem scratch) {
    shape.values = 1;  // The total.
    kernel_->enqueue(used, piece, shape, space_.bindings, {.buffers = {&scratch, 1}, .mode = mode});
    used.commands.wait();
    kernel_->collect(used, piece);
  }

  workspace& space_;
  job& job_;
  scan_steps& steps_;
  std::int64_t piece_size_ = 0;
  std::optional<body_launcher> kernel_;
  buffer totals_;
};

}  // namespace spanwise::detail
