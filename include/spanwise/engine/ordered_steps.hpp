#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "body_launcher.hpp"
#include "solo_engine.hpp"

namespace spanwise::detail {

/// Runs a scan on a device, in pieces that fit it. Each piece starts from the total of the last.
class ordered_steps : public solo_steps {
 public:
  /// Counts within a piece have 32 bits.
  static constexpr std::int64_t longest_piece = std::int64_t{1} << 30;

  explicit ordered_steps(job& work) : job_(work) {}

  bool prepare_on(workspace& space) final {
    const std::int64_t count = job_.space.count();
    kernel_.reset();
    const body_launcher& kernel = launcher_on(space, {0, std::min(count, longest_piece)});
    const bool has_room = piece_size(space, kernel.program()) > 0;
    space.source = &kernel.source();
    return has_room;
  }

  void run_on(workspace& space) final {
    const std::int64_t size = piece_size(space, kernel_->program());
    for (interval rest{0, job_.space.count()}; !rest.empty();) run_piece(space, rest.take(size));
  }

  [[nodiscard]] interval appended(std::size_t k) const final {
    return appended(k, {0, job_.space.count()}, {0, counted});
  }

  std::int64_t counted = 0;  // Indices before the current piece that the job has counted.

 protected:
  ~ordered_steps() = default;

  /// The recording for this piece, and whether it differs from the latest.
  virtual bool record_piece(interval piece) = 0;
  [[nodiscard]] virtual recording_of_job recording() = 0;
  [[nodiscard]] virtual bool is_seeded() const = 0;

  /// Takes the scan through the end of a piece, and updates `counted`.
  virtual void carry_on(const std::byte* total) = 0;

 private:
  // The mode of a launch, as kernels/scan_tile.cl reads it. The epoch is above these bits.
  static constexpr std::uint64_t seeded = 1;
  static constexpr std::uint64_t only_totals = 2;
  static constexpr std::uint64_t compacts = 4;

  body_launcher& launcher_on(workspace& space, interval piece) {
    if (record_piece(piece) || !kernel_) {
      kernel_.emplace(job_, recording().recorded, recording().body, space.spec, nullptr);
      space.builds += kernel_->builds;
    }
    return *kernel_;
  }

  [[nodiscard]] interval appended(std::size_t k, interval piece, interval counts) const {
    const argument& of = job_.arguments[k];
    if (of.appends == appending::uncounted)
      return of.clip({piece.first - counts.first, piece.last - counts.last});
    return of.clip({counts.first - (of.appends == appending::revised ? 1 : 0), counts.last});
  }

  [[nodiscard]] bool is_in_place(const argument& output) const {
    return output.appends == appending::compacted &&
           std::ranges::any_of(job_.arguments, [&](const argument& other) {
             return &other != &output && overlap(other, output);
           });
  }

  /// 0 if not even one index fits.
  [[nodiscard]] std::int64_t piece_size(const workspace& space,
                                        const generated_source& program) const {
    std::int64_t size = std::min(longest_piece, ceil_power_of_two(job_.space.count()));
    const auto fits = [&] {
      std::int64_t total = 0;
      for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
        const argument& of = job_.arguments[k];
        const bool is_apart = !program.looks_back && is_in_place(of);
        // An output beside its input takes a small share of the input's size.
        if (is_apart && size > std::max<std::int64_t>(of.data.size / 64, 1 << 16)) return false;
        const bool is_direct = !of.use.any() || (space.needs_no_buffer(k) && !is_apart);
        if (is_direct && !space.spec.uses_host_cores()) continue;
        const bool is_whole = !of.follows_chunk() && of.appends == appending::none;
        const std::int64_t bytes = of.bytes(
            is_whole || of.data.size / of.block < size ? of.data.size : (size + 2) * of.block);
        if (bytes + 256 > space.device.device.max_buffer) return false;
        total += is_direct ? 0 : bytes;
      }
      return total <= space.device.buffers.available() / 2;
    };
    while (size > 0 && !fits()) size /= 2;
    return size;
  }

  void run_piece(workspace& space, interval piece) {
    body_launcher& kernel = launcher_on(space, piece);
    const std::int64_t before = counted;
    traffic unreported;
    const auto touched = [&](std::size_t k, interval counts) {
      return job_.arguments[k].appends != appending::none
                 ? appended(k, piece, counts)
                 : footprint(job_.arguments, k, job_.space, piece, unreported);
    };
    std::uint64_t mode = is_seeded() ? seeded : 0;
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      const argument& of = job_.arguments[k];
      const std::int64_t most = of.appends == appending::uncounted ? 0 : piece.size();
      space.bind(k, touched(k, {before, before + most}),
                 is_in_place(of) && !kernel.program().looks_back);
      if (is_in_place(of)) mode |= compacts;
    }
    const auto used = space.device.lanes.take(false, space.spec.queue);
    kernel.program().looks_back ? look_back(space, *used, piece, mode)
                                : scan_twice(space, *used, piece, mode);
    carry_on(used->results->on_host() + sizeof(results_header));
    for (std::size_t k = 0; k < job_.arguments.size(); ++k)
      space.commit(*used, k, touched(k, {before, counted}));
    space.release();
  }

  void look_back(workspace& space, lane& used, interval piece, std::uint64_t mode) {
    const generated_source& program = kernel_->program();
    const std::int64_t tiles = divide_up(piece.size(), program.group_tile());
    const std::int64_t bytes = 2 * tiles * program.value_bytes;
    if (bytes > used.posts_bytes || used.epoch == (1U << 31) - 1) {
      constexpr std::int32_t zero = 0;
      used.posts_bytes = 0;
      used.posts = space.device.buffers.allocate(bytes);
      used.commands.fill(used.posts.get(), 0, bytes, &zero, sizeof zero);
      used.posts_bytes = bytes;
      used.epoch = 0;
    }
    launch(space, used, piece, {.tile = program.group_tile(), .groups = tiles},
           mode | std::uint64_t{++used.epoch} << 32, used.posts.get());
  }

  void scan_twice(workspace& space, lane& used, interval piece, std::uint64_t mode) {
    const generated_source& program = kernel_->program();
    const std::int64_t units = space.device.device.compute_units;
    const std::int64_t groups =
        program.group == 1 ? units : std::min<std::int64_t>(16 * units, 1024);
    const std::int64_t tile = round_up(
        std::max<std::int64_t>(divide_up(piece.size(), groups), program.group == 1 ? 4096 : 1),
        program.group_tile());
    const std::int64_t tiles = divide_up(piece.size(), tile);
    totals_ = space.device.buffers.allocate(tiles * program.value_bytes);
    cl_mem totals = totals_.get();
    if (tiles > 1)
      launch(space, used, piece, {.tile = tile, .groups = tiles - 1}, mode | only_totals, totals);
    launch(space, used, piece, {.tile = tile, .groups = tiles}, mode, totals);
  }

  void launch(workspace& space, lane& used, interval piece, const launch_shape& shape,
              std::uint64_t mode, cl_mem scratch) {
    kernel_->enqueue(used, piece, shape, space.bindings,
                     {.buffers = {&scratch, 1}, .mode = mode, .publishes = true});
    used.commands.wait();
    kernel_->collect(used, piece);
  }

  job& job_;
  std::optional<body_launcher> kernel_;
  buffer totals_;
};

}  // namespace spanwise::detail
