#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compiled_body.hpp"

namespace spanwise::detail {

/// Receives a reduction's values, one for each `tile` indices from `first`.
class tile_sink {
 public:
  virtual void add_tiles(std::int64_t first, std::int64_t tile, const std::byte* values,
                         std::int64_t count) = 0;

 protected:
  ~tile_sink() = default;
};

/// Launches a recorded body in the map skeleton or, given a sink, in the reduce skeleton.
class body_launcher final : public launcher {
 public:
  body_launcher(const job& work, const tape& recorded, compiled_body& body, const engine_spec& spec,
                tile_sink* sink)
      : job_(work),
        tape_(recorded),
        facts_(body.facts),
        device_(spec.device->open()),
        sink_(sink),
        group_(checked_group(spec)),
        program_(body.built_for(spec, builds)),
        kernel_(*program_.kernel) {
    if (group_ == 0) group_ = is_cpu() ? 1 : std::min<std::int64_t>(256, kernel_.max_group());
    // Some drivers finish compiling at the first launch, which must not pass for running time.
    if (builds > 0)
      launch_and_wait(spec, *this, {}, std::vector<binding>(work.arguments.size()), 0);
  }

  [[nodiscard]] std::int64_t longest(interval rest) const override {
    if (sink_ == nullptr)
      return std::min(rest.size(), is_cpu() ? max_count : std::int64_t{1} << 31);
    return std::min(rest.size(), most_tiles() * widest_tile(rest));
  }

  void start(lane& used, interval piece, std::span<const binding> bindings, int cores) override {
    const std::int64_t tile = tile_for(piece);
    const std::int64_t tiles = divide_up(piece.size(), tile);
    const std::vector<std::uint64_t> words = words_for(piece, tile, bindings);
    const std::size_t word_bytes = words.size() * sizeof(std::uint64_t);
    const mirror& results = *used.results;
    if (facts_.can_fail && !std::exchange(used.fault_is_clear, false)) {
      constexpr std::int32_t zero = 0;
      used.commands.fill(results.on_device(), 0, fault_bytes, &zero, sizeof zero);
    }
    if (program_.source.spills_words) spill(used, words);

    std::int64_t items = is_cpu() && cores > 0 ? std::min<std::int64_t>(tiles, cores) : tiles;
    if (sink_ != nullptr && !is_cpu()) items *= group_;
    launch_grid grid;
    grid.global[0] = static_cast<std::size_t>(round_up(std::max<std::int64_t>(items, 1), group_));
    grid.local[0] = static_cast<std::size_t>(group_);
    {
      const auto reserved = kernel_.reserve();
      cl_uint position = 0;
      kernel_.set(position++, results.on_device());
      program_.source.spills_words ? kernel_.set(position++, used.scratch.back().get())
                                   : kernel_.set(position++, words.data(), word_bytes);
      for (std::size_t k = 0; k < bindings.size(); ++k) {
        // An empty range has no buffer, and is never accessed.
        if (facts_.usages[k].any())
          kernel_.set(position++,
                      bindings[k].memory != nullptr ? bindings[k].memory : results.on_device());
      }
      used.commands.launch(kernel_, grid);
    }
    if (sink_ != nullptr || facts_.can_fail) {
      const std::int64_t value_bytes = tiles * static_cast<std::int64_t>(facts_.result_size);
      used.commands.read(results.on_host(), results.on_device(), 0, fault_bytes + value_bytes);
    }
  }

  void collect(lane& used, interval piece) override {
    const std::byte* const results = used.results->on_host();
    if (facts_.can_fail) {
      fault_report reported{};
      std::memcpy(&reported, results, sizeof reported);
      const auto kind = static_cast<fault>(reported.kind);
      if (kind == fault::thrown)
        std::rethrow_exception(tape_.exceptions.at(static_cast<std::size_t>(reported.found)));
      if (kind != fault::none) throw_fault(kind, reported.found, reported.bound);
      used.fault_is_clear = true;
    }
    if (sink_ == nullptr) return;
    const std::int64_t tile = tile_for(piece);
    sink_->add_tiles(piece.first, tile, results + fault_bytes, divide_up(piece.size(), tile));
  }

  [[nodiscard]] const std::string& source() const override { return program_.source.text; }

 private:
  /// As sw_fault in kernels/lanes.cl writes it.
  struct fault_report {
    std::int32_t kind;
    alignas(8) std::int64_t found;
    std::int64_t bound;
  };
  static constexpr std::int64_t fault_bytes = 32;

  static std::int64_t checked_group(const engine_spec& spec) {
    const std::int64_t most = spec.device->properties.max_group;
    if (spec.work_group > most) {
      throw argument_error(text("work_group(", spec.work_group, ") is more than the ", most,
                                " that ", spec.name(), " allows"));
    }
    return spec.work_group;
  }

  [[nodiscard]] bool is_cpu() const { return program_.shape.is_cpu; }

  [[nodiscard]] std::int64_t most_tiles() const {
    const std::int64_t room = device_.lanes.result_bytes() - fault_bytes;
    const auto size = static_cast<std::int64_t>(facts_.result_size);
    if (size > room)
      throw argument_error(text("a reduction's value must be at most ", room, " bytes on ",
                                device_.device.device_name));
    return floor_power_of_two(room / size);
  }

  /// A tile must be a subtree of the reduction, so only the last one of the job may be partial.
  [[nodiscard]] std::int64_t widest_tile(interval piece) const {
    std::int64_t limits = piece.first | (is_cpu() ? std::int64_t{1} << 30
                                                  : program_.source.row * program_.source.max_rows);
    if (piece.last != job_.space.count()) limits |= piece.last;
    return limits & -limits;
  }

  [[nodiscard]] std::int64_t tile_for(interval piece) const {
    const std::int64_t width = program_.source.width;
    if (!is_cpu() && sink_ == nullptr) return width;
    // Enough tiles to even out the compute units, each long enough to be worth starting.
    const std::int64_t even =
        piece.size() / (std::int64_t{device_.device.compute_units} * (is_cpu() ? 64 : 16));
    const std::int64_t light_work =
        facts_.has_loop ? 1 : std::max<std::int64_t>(1, (is_cpu() ? 2048 : 32) / (facts_.cost + 1));
    const std::int64_t least =
        width * (is_cpu() ? light_work : group_ * std::min<std::int64_t>(4, light_work));
    const std::int64_t tile = floor_power_of_two(std::max(even, least));
    if (sink_ == nullptr) return tile;
    const std::int64_t needed = floor_power_of_two(2 * divide_up(piece.size(), most_tiles()) - 1);
    return std::min(std::max(tile, needed), widest_tile(piece));
  }

  [[nodiscard]] std::vector<std::uint64_t> words_for(interval piece, std::int64_t tile,
                                                     std::span<const binding> bindings) const {
    std::vector<std::uint64_t> words(program_.source.words);
    const auto set = [&](std::size_t position, std::int64_t number) {
      words[position] = static_cast<std::uint64_t>(number);
    };
    const std::int64_t width = program_.source.width;
    bool aligned = tile % width == 0;
    for (std::size_t k = 0; k < bindings.size(); ++k) {
      const argument& each = job_.arguments[k];
      const binding& bound = bindings[k];
      const std::int64_t shift = bound.offset - each.bytes(bound.held.first);
      set(word::shift(k), shift);
      set(word::held_first(k),
          each.kind == argument_kind::accumulate ? bound.copies : bound.held.first);
      set(word::held_last(k), bound.held.last);
      if (each.kind == argument_kind::element && each.use.any())
        aligned = aligned && (shift + each.bytes(piece.first)) % each.bytes(width) == 0;
      for (std::size_t axis = 0; axis < max_rank; ++axis) {
        set(word::reach + axis,
            std::max(static_cast<std::int64_t>(words[word::reach + axis]), each.radius[axis]));
      }
    }
    set(word::first, piece.first);
    set(word::last, piece.last);
    set(word::tile, tile);
    set(word::aligned, aligned ? 1 : 0);
    for (std::size_t axis = 0; axis < max_rank; ++axis)
      set(word::sizes + axis, job_.space.sizes[axis]);
    std::size_t next = word::uniforms(bindings.size());
    for (const std::size_t number : facts_.uniforms) words[next++] = tape_.uniforms[number];
    return words;
  }

  void spill(lane& used, const std::vector<std::uint64_t>& words) {
    const std::int64_t bytes = std::ssize(words) * 8;
    used.commands.wait();
    used.scratch.clear();
    used.commands.write(used.scratch.emplace_back(device_.buffers.allocate(bytes)).get(), 0,
                        words.data(), bytes);
    used.commands.wait();
  }

  const job& job_;
  const tape& tape_;
  const analysis& facts_;
  context& device_;
  tile_sink* sink_;
  std::int64_t group_;
  const compiled_body::variant& program_;
  device_kernel& kernel_;
};

}  // namespace spanwise::detail
