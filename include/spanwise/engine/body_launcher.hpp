#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tiling.hpp"

namespace spanwise::detail {

/// What a launch of a scan or a merge has beyond its ranges.
struct launch_extras {
  device_kernel* kernel = nullptr;  // Another of the program's kernels.
  std::span<const cl_mem> buffers{};
  std::span<const std::byte> settings{};
  std::uint64_t mode = 0;
  bool continues = false;  // It follows another launch, which has not been collected.
};

/// Launches a recorded body in its skeleton. Only a reduction has a sink.
class body_launcher final : public launcher {
 public:
  body_launcher(const job& work, const tape& recorded, compiled_body& body, const engine_spec& spec,
                tile_sink* sink)
      : job_(work),
        tape_(recorded),
        facts_(body.facts),
        device_(spec.device->open()),
        sink_(sink),
        program_(body.built_for(spec, work, builds)),
        kernel_(*program_.kernel),
        group_(group_for(spec)),
        tiling_(facts_, program_, device_, group_, work.space.count()) {
    // Some drivers finish compiling at the first launch, which must not pass for running time.
    if (facts_.kind < skeleton_kind::scan && kernel_.is_new())
      launch_and_wait(spec, *this, {}, std::vector<binding>(work.arguments.size()), 0);
  }

  [[nodiscard]] std::int64_t longest(interval rest) const override { return tiling_.longest(rest); }

  [[nodiscard]] bool reads_each_byte_once() const override {
    const auto is_element = [](const parameter& p) { return p.kind == argument_kind::element; };
    return program_.source.is_coalesced && std::ranges::all_of(facts_.parameters, is_element);
  }

  void start(lane& used, interval piece, std::span<const binding> bindings, int cores) override {
    enqueue(used, piece,
            tiling_.shape(piece, tiling_.has_teams() ? bindings[1].held.size() : 0, cores),
            bindings, {});
  }

  void enqueue(lane& used, interval piece, const launch_shape& shape,
               std::span<const binding> bindings, const launch_extras& extras) {
    const mirror& results = *used.results;
    const bool direct = results.direct() != nullptr;
    const bool writes_host = sink_ != nullptr || (used.staging && reads_each_byte_once());
    // A signal costs each group a fence, which only few groups, or long-lived ones, can hide.
    const bool is_long_lived =
        writes_host || (shape.tile > program_.source.width && shape.values == 0);
    const bool signals = direct && !tiling_.has_teams() && facts_.kind != skeleton_kind::merge &&
                         shape.groups <= (is_long_lived ? 16384 : 4096);
    if (extras.continues && program_.source.spills_words)
      used.commands.wait();  // It reads the words.
    if (!std::exchange(used.header_is_known, false) && !extras.continues) {
      used.commands.clear(results.on_device(), device_.lanes.result_bytes());
      used.commands.require_success();
      header_of(used) = {};
      used.ticket = 0;
    }
    set_words(used.words, piece, shape, bindings);
    used.words[word::mode] = extras.mode;
    used.words[word::ticket] = used.ticket;
    used.words[word::signal] = !signals ? 0 : writes_host ? 2 : 1;
    // Each of a CPU's work-items ends by drawing a blank.
    if (program_.shape.is_cpu && program_.source.group == 0)
      used.ticket += static_cast<std::uint32_t>(shape.tiles + shape.groups * group_);
    if (signals) used.ticket += static_cast<std::uint32_t>(shape.groups);

    const bool reports = shape.values > 0 || facts_.can_fail;
    launch(used, bindings, shape.groups, direct && (signals || reports || sink_ != nullptr),
           extras);
    if (signals) used.commands.expect(header_of(used).count, used.ticket);
    if (direct || !reports) return;
    used.commands.read(results.on_host(), results.on_device(), 0,
                       std::int64_t{sizeof(results_header)} +
                           shape.values * static_cast<std::int64_t>(facts_.result_size));
  }

  void collect(lane& used, interval piece) override {
    if (const results_header& reported = header_of(used); facts_.can_fail && reported.fault != 0) {
      const auto kind = static_cast<fault>(reported.fault);
      if (kind != fault::thrown) throw_fault(kind, reported.found, reported.bound);
      std::rethrow_exception(tape_.exceptions.at(static_cast<std::size_t>(reported.found)));
    }
    used.header_is_known = true;
    if (sink_ == nullptr) return;
    const std::int64_t tile = tiling_.tile(piece);
    sink_->add_tiles(piece.first, tile, used.results->on_host() + sizeof(results_header),
                     divide_up(piece.size(), tile));
  }

  [[nodiscard]] bool has_results() const override { return sink_ != nullptr; }

  [[nodiscard]] const std::string& source() const override { return program_.source.text; }
  [[nodiscard]] const generated_source& program() const { return program_.source; }

 private:
  static results_header& header_of(const lane& used) {
    return *reinterpret_cast<results_header*>(used.results->on_host());
  }

  void launch(lane& used, std::span<const binding> bindings, std::int64_t groups,
              bool reports_directly, const launch_extras& extras) {
    device_kernel& kernel = extras.kernel != nullptr ? *extras.kernel : kernel_;
    const mirror& results = *used.results;
    const std::int64_t word_bytes = std::ssize(used.words) * 8;
    if (program_.source.spills_words) {
      used.scratch.clear();
      used.commands.write(used.scratch.emplace_back(device_.buffers.allocate(word_bytes)).get(), 0,
                          used.words.data(), word_bytes);
      used.commands.require_success();
    }
    const auto reserved = kernel.reserve();
    cl_uint position = 0;
    kernel.set(position++, results.on_device());
    kernel.set(position++, reports_directly ? results.direct() : results.on_device());
    program_.source.spills_words
        ? kernel.set(position++, used.scratch.back().get())
        : kernel.set(position++, used.words.data(), static_cast<std::size_t>(word_bytes));
    for (std::size_t k = 0; k < bindings.size(); ++k) {
      // An empty range has no buffer, and is never accessed.
      if (facts_.usages[k].any())
        kernel.set(position++,
                   bindings[k].memory != nullptr ? bindings[k].memory : results.on_device());
    }
    for (cl_mem memory : extras.buffers) kernel.set(position++, memory);
    if (!extras.settings.empty())
      kernel.set(position, extras.settings.data(), extras.settings.size());
    used.commands.launch(kernel, launch_grid::of_groups(groups, group_));
  }

  [[nodiscard]] std::int64_t group_for(const engine_spec& spec) const {
    const std::int64_t most = device_.device.max_group;
    if (spec.work_group > most)
      throw argument_error(text("work_group(", spec.work_group, ") is more than the ", most,
                                " that ", spec.name(), " allows"));
    if (program_.source.group != 0) return program_.source.group;
    if (spec.work_group != 0) return spec.work_group;
    if (program_.shape.is_cpu) return 1;
    // Teams end at different times, and a group holds its registers until the last has.
    const bool has_teams =
        facts_.kind == skeleton_kind::segments && !program_.shape.group_per_segment;
    // Or a few long indices would leave most compute units idle.
    const bool is_sparse = facts_.kind == skeleton_kind::map && facts_.has_loop &&
                           job_.space.count() < 1024 * std::int64_t{device_.device.compute_units};
    return std::min<std::int64_t>(has_teams || is_sparse              ? 64
                                  : facts_.has(argument_kind::window) ? 128
                                                                      : 256,
                                  kernel_.max_group());
  }

  void set_words(std::vector<std::uint64_t>& words, interval piece, const launch_shape& shape,
                 std::span<const binding> bindings) const {
    words.assign(program_.source.words, 0);
    std::int64_t bytes = 0;
    std::array<std::int64_t, max_rank> reach{};
    const auto set = [&](std::size_t position, std::int64_t number) {
      words[position] = static_cast<std::uint64_t>(number);
    };
    const std::int64_t width = program_.source.width;
    bool aligned = shape.tile % width == 0;
    bool aligned_rows = job_.space.rank == 1 || job_.space.sizes[job_.space.rank - 1] % width == 0;
    for (std::size_t k = 0; k < bindings.size(); ++k) {
      const argument& each = job_.arguments[k];
      const binding& bound = bindings[k];
      const interval held{bound.held.first - each.skipped, bound.held.last - each.skipped};
      const std::int64_t shift = bound.offset - each.bytes(held.first);
      bytes += each.bytes(bound.held.size());
      set(word::shift(k), shift);
      set(word::held_first(k), each.kind == argument_kind::accumulate ? bound.copies : held.first);
      set(word::held_last(k), held.last);
      const bool on_boundary = ((shift + each.bytes(piece.first)) & (each.bytes(width) - 1)) == 0;
      if (each.kind == argument_kind::element && each.use.any()) aligned = aligned && on_boundary;
      if (each.kind == argument_kind::window) aligned_rows = aligned_rows && on_boundary;
      for (std::size_t axis = 0; axis < max_rank; ++axis)
        reach[axis] = std::max(reach[axis], each.radius[axis]);
    }
    set_extent(words, reach);
    set(word::streams, bytes > 2 * device_.device.cache ? 1 : 0);
    set(word::first, piece.first);
    set(word::last, piece.last);
    set(word::tile, shape.tile);
    set(word::part_bits, std::countr_zero(static_cast<std::uint64_t>(shape.part)));
    set(word::stretches, shape.stretches);
    set(word::arrivals, tiling_.arrivals_at());
    set(word::aligned, aligned ? 1 + int{aligned_rows} : 0);

    std::size_t next = word::uniforms(bindings.size());
    for (const std::size_t number : facts_.uniforms) words[next++] = tape_.uniforms[number];
  }

  void set_extent(std::span<std::uint64_t> words,
                  const std::array<std::int64_t, max_rank>& reach) const {
    const detail::shape space = job_.in_grid.grid(job_.space);
    words[word::rows_before] = static_cast<std::uint64_t>(job_.in_grid.rows_before);
    const std::size_t row = space.rank - 1;
    const bool narrow = job_.space.count() >> 32 == 0 &&
                        space.sizes[std::min<std::size_t>(1, row)] > 1 && space.sizes[row] > 1;
    // Positions along a plain pack's row are ints, and cross an edge at most once.
    const bool rows_suit = reach[row] < std::min<std::int64_t>(space.sizes[row], 1 << 29) &&
                           (row == 0 || space.sizes[row] < 1 << 29);
    for (std::size_t axis = 0; axis <= row; ++axis) {
      const std::int64_t margin =
          axis == row && row > 0 ? 0 : std::min(reach[axis], space.sizes[axis]);
      const std::int64_t interior =
          space.sizes[axis] - 2 * margin - (axis == row ? program_.source.width - 1 : 0);
      const auto size = static_cast<std::uint64_t>(space.sizes[axis]);
      words[word::sizes + axis] = size;
      if (narrow && axis > 0) words[word::reciprocals + axis] = ~std::uint64_t{0} / size + 1;
      words[word::interior_first + axis] = static_cast<std::uint64_t>(margin);
      words[word::interior_size + axis] =
          rows_suit && interior > 0 ? static_cast<std::uint64_t>(interior) : 0;
    }
  }

  const job& job_;
  const tape& tape_;
  const analysis& facts_;
  context& device_;
  tile_sink* sink_;
  const compiled_body::variant& program_;
  device_kernel& kernel_;
  std::int64_t group_;
  tiling tiling_;
};

}  // namespace spanwise::detail
