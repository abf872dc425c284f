#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "engine.hpp"
#include "host_data.hpp"
#include "private_copy.hpp"

namespace spanwise::detail {

/// Runs a job on one OpenCL device, and gets each argument to it.
class device_engine final : public engine {
 public:
  device_engine(job& work, const engine_spec& spec, failover spare = failover::none)
      : job_(work), spec_(spec), failover_(spare) {}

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
    ledger_.clear();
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
      deliver(chunk);
    } catch (const device_error& failure) {
      write_off(failure);
      throw;
    } catch (...) {
      for_each_vector(chunk, [&](std::size_t k, place where, interval touched) {
        distrust(job_.arguments[k], where, touched);
      });
      throw;
    }
    mark_vectors_written(chunk);
    ledger_.clear();
  }

  void finish() override {
    is_finishing_ = true;
    ledger_.clear();
    for (auto& [k, copy] : copies_) copy.hand_back(moved, failover_, has_handed_back_);
  }

  bool salvage(interval_set& completed) override {
    const interval_set finished = finished_pieces();
    const bool is_cut_short = !(ledger_.launched() - finished).empty();
    // A vector yields to its other copies, or knows that it is lost. Plain memory cannot.
    const bool has_spoiled_host =
        in_place() && is_cut_short && std::ranges::any_of(from_host_, [&](std::size_t k) {
          return is_updated(job_.arguments, k) && !job_.arguments[k].data.resident;
        });
    if (has_spoiled_host || has_handed_back_) return false;
    if (!(ledger_.collected() - finished).empty() && !can_repeat(false)) return false;
    for (const interval piece : finished) completed.add(piece);
    if (!any_copy(&private_copy::keeps_writes)) return true;
    // All that it has added to its own copies is dropped with them, and done again.
    if (completed.empty() || can_repeat(true)) {
      completed.clear();
      copies_.clear();
      return true;
    }
    return !is_cut_short && !is_finishing_;
  }

  [[nodiscard]] bool streams() const override { return !in_place() && !from_host_.empty(); }

  void describe(spanwise::report& to) const override {
    if (!kernel_) return;
    to.builds += kernel_->builds;
    add_once(to.sources, kernel_->source());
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

  [[nodiscard]] bool is_copied(std::size_t k) const {
    return std::ranges::any_of(copies_, [&](const auto& copy) { return copy.first == k; });
  }

  [[nodiscard]] bool any_copy(bool (private_copy::*test)() const) const {
    return std::ranges::any_of(copies_, [&](const auto& copy) { return (copy.second.*test)(); });
  }

  /// Calls `action(k, where, touched)` for each `sw::vector` that a launch uses directly.
  template <class Action>
  void for_each_vector(interval chunk, Action action) {
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      const argument& each = job_.arguments[k];
      if (each.data.resident == nullptr || each.data.size == 0 || !each.use.any() || is_copied(k))
        continue;
      const bool on_host = std::ranges::count(from_host_, k) > 0;
      action(k, on_host ? nullptr : &spec_.device->open(), touched_by(chunk, k));
    }
  }

  void mark_vectors_written(interval part) {
    for_each_vector(part, [&](std::size_t k, place where, interval touched) {
      mark_written(job_.arguments[k], where, touched);
    });
  }

  void deliver(interval chunk) {
    if (!any_copy(&private_copy::delivers_chunks)) return;
    delivery results(spec_.device->open(), moved);
    for (const auto& [k, copy] : copies_) {
      if (copy.delivers_chunks()) {
        copy.download(touched_by(chunk, k), results,
                      failover_ == failover::allowed && is_updated(job_.arguments, k));
      }
    }
    results.commit();
    for (const auto& [k, copy] : copies_) {
      if (copy.delivers_chunks()) mark_written(job_.arguments[k], nullptr, touched_by(chunk, k));
    }
  }

  /// The part of a failed chunk that has all its results in place.
  [[nodiscard]] interval_set finished_pieces() const {
    return any_copy(&private_copy::delivers_chunks) ? interval_set() : ledger_.collected();
  }

  /// Whether indices that were collected may run again without harm.
  [[nodiscard]] bool can_repeat(bool were_delivered) const {
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      const bool is_withheld =
          is_copied(k) && !(were_delivered && job_.arguments[k].follows_chunk());
      if (is_updated(job_.arguments, k) && !is_withheld) return false;
    }
    return !kernel_->has_results();
  }

  /// Tells each vector which of its elements a failed chunk has written, and which it has spoiled.
  void write_off(const device_error& failure) {
    const interval_set finished = finished_pieces();
    for (const interval piece : finished) mark_vectors_written(piece);
    for (const interval piece : ledger_.launched() - finished) {
      for_each_vector(piece, [&](std::size_t k, place where, interval touched) {
        const bool was_held_back = where == nullptr && !in_place() &&
                                   failover_ == failover::allowed && is_updated(job_.arguments, k);
        const storage& data = job_.arguments[k].data;
        if (job_.arguments[k].use.writes && !was_held_back)
          data.resident->spoil(where, data.in_resident(touched), failure.what());
      });
    }
  }

  void launch(interval chunk) {
    const int units = spec_.device->properties.compute_units;
    int workers = cores == 0 && in_place() && usable_threads(units) < units ? core_count() : cores;
    // One work-item for each private copy needs no atomics.
    for (const auto& [k, copy] : copies_) {
      if (job_.arguments[k].kind == argument_kind::accumulate && workers == 0) workers = units;
    }
    if (from_host_.empty()) {
      const auto used = spec_.device->open().lanes.take(false, spec_.queue);
      while (!chunk.empty()) {
        const interval piece = chunk.take(kernel_->longest(chunk));
        ledger_.start(*kernel_, *used, piece, bindings_, workers);
        used->commands.wait();
        ledger_.collect(*kernel_, *used, piece);
      }
      return;
    }
    host_data_runner runner(job_, spec_, *kernel_, from_host_, bindings_, ledger_, failover_,
                            moved);
    in_place() ? runner.run_in_place(chunk, workers)
               : runner.run_staged(chunk, cores > 0 ? cores : core_count());
  }

  job& job_;
  engine_spec spec_;
  failover failover_;

  std::unique_ptr<launcher> kernel_;
  std::vector<binding> bindings_;
  std::vector<std::size_t> from_host_;
  std::vector<std::pair<std::size_t, private_copy>> copies_;
  ledger ledger_;  // Of the running chunk.
  bool has_handed_back_ = false;
  bool is_finishing_ = false;
};

}  // namespace spanwise::detail
