#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "host_data.hpp"
#include "job.hpp"
#include "private_copy.hpp"

namespace spanwise::detail {

/// Runs a job on one OpenCL device, and gets each argument to it.
class device_engine final : public engine {
 public:
  device_engine(job& work, const engine_spec& spec) : job_(work), spec_(spec) {}

  void prepare() override {
    context& device = spec_.device->open();
    kernel_ = job_.launcher_for(spec_);
    bindings_.resize(job_.arguments.size());
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      const argument& each = job_.arguments[k];
      if (!each.use.any() || each.data.size == 0) continue;
      const bool merges = each.kind == argument_kind::accumulate || each.is_shared;
      const bool is_misplaced = job_.whole_buffer_alignment != 0 && each.data.first != 0;
      if (!merges && !is_misplaced && !in_place() && each.data.resident != nullptr) {
        bindings_[k] = {each.data.resident->buffer_on(device), each.data.first_byte(), each.all()};
        if (bindings_[k].memory != nullptr) continue;
      }
      if (!merges && can_use_host_memory(k)) {
        from_host_.push_back(k);
      } else {
        copies_.emplace_back(k, private_copy(device, each, job_));
      }
    }
  }

  void run(interval chunk) override {
    for (auto& [k, copy] : copies_) bindings_[k] = copy.bind(touched_by(chunk, k), moved);
    for_each_vector(chunk, [&](std::size_t k, place where, interval touched) {
      fetch(job_.arguments[k], where, touched, moved);
      if (where == nullptr || job_.arguments[k].kind != argument_kind::segments) return;
      bindings_[k].held = touched;  // Segments are checked against the part that is current.
      bindings_[k].offset =
          job_.arguments[k].bytes(job_.arguments[k].data.in_resident(touched).first);
    });
    try {
      launch(chunk);
    } catch (...) {
      for_each_vector(chunk, [&](std::size_t k, place where, interval touched) {
        distrust(job_.arguments[k], where, touched);
      });
      throw;
    }
    for_each_vector(chunk, [&](std::size_t k, place where, interval touched) {
      mark_written(job_.arguments[k], where, touched);
    });
    for (auto& [k, copy] : copies_) copy.end_chunk(touched_by(chunk, k), moved);
  }

  void finish() override {
    for (auto& [k, copy] : copies_) copy.hand_back(moved);
  }

  [[nodiscard]] bool streams() const override { return !in_place() && !from_host_.empty(); }

  void describe(spanwise::report& to) const override {
    if (!kernel_) return;
    to.builds += kernel_->builds;
    if (std::ranges::count(to.sources, kernel_->source()) == 0)
      to.sources.push_back(kernel_->source());
  }

 private:
  [[nodiscard]] bool in_place() const { return spec_.uses_host_cores(); }

  interval touched_by(interval chunk, std::size_t k) {
    return footprint(job_.arguments, k, job_.space, chunk, moved);
  }

  /// Whether argument k can be wrapped or streamed, and needs no buffer of its own.
  [[nodiscard]] bool can_use_host_memory(std::size_t k) const {
    const argument& each = job_.arguments[k];
    const bool wraps_whole =
        in_place() && each.bytes(each.data.size) <= spec_.device->properties.max_buffer;
    if (job_.whole_buffer_alignment == 0) return each.follows_chunk() || wraps_whole;
    return wraps_whole &&
           reinterpret_cast<std::uintptr_t>(each.data.host()) % job_.whole_buffer_alignment == 0 &&
           rival_of(job_.arguments, k) == nullptr;
  }

  /// Calls `action(k, where, touched)` for each `sw::vector` that a launch uses directly.
  template <class Action>
  void for_each_vector(interval chunk, Action action) {
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      const argument& each = job_.arguments[k];
      const bool is_copied =
          std::ranges::any_of(copies_, [&](const auto& copy) { return copy.first == k; });
      if (each.data.resident == nullptr || each.data.size == 0 || !each.use.any() || is_copied)
        continue;
      const bool on_host = std::ranges::count(from_host_, k) > 0;
      action(k, on_host ? nullptr : &spec_.device->open(), touched_by(chunk, k));
    }
  }

  void launch(interval chunk) {
    // One work-item for each private copy needs no atomics.
    int workers = cores;
    for (const auto& [k, copy] : copies_) {
      if (job_.arguments[k].kind == argument_kind::accumulate && workers == 0)
        workers = spec_.device->properties.compute_units;
    }
    if (from_host_.empty()) {
      while (!chunk.empty())
        launch_and_wait(spec_, *kernel_, chunk.take(kernel_->longest(chunk)), bindings_, workers);
      return;
    }
    host_data_runner runner(job_, spec_, *kernel_, from_host_, bindings_, moved);
    in_place() ? runner.run_in_place(chunk, workers)
               : runner.run_staged(chunk, cores > 0 ? cores : core_count());
  }

  job& job_;
  engine_spec spec_;
  std::unique_ptr<launcher> kernel_;
  std::vector<binding> bindings_;
  std::vector<std::size_t> from_host_;
  std::vector<std::pair<std::size_t, private_copy>> copies_;
};

}  // namespace spanwise::detail
