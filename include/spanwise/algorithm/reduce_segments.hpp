#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "../core/cores.hpp"
#include "host_runs.hpp"

namespace spanwise {
namespace detail {

/// Its indices are segments. Its ranges are the offsets, the values and the output.
template <bool Recordable, class T, class Op, class Segments, class Out>
class segments_job final : public recorded_job {
 public:
  static constexpr bool lasting = Segments::lasting && Out::lasting;

  segments_job(T init, Op op, const Segments& in, const Out& out)
      : recorded_job(Recordable ? &latest_of<segments_job> : nullptr),
        init_(std::move(init)),
        op_(std::move(op)),
        in_(in) {
    space = shape_of(out.data.size);
    arguments = described_;
    in.describe(described_.data());
    out.describe(&described_[2]);
    described_[2].surely_writes = true;
    for (std::size_t k = 0; k < 3; ++k) described_[k].number = std::array{2, 1, 3}[k];
  }

  void run(const plan& chosen) {
    execute(chosen, *this, history_of<T, Op, Segments, Out>());
    if (long_runs_.empty()) return;
    plan threads{.engines = {{}}, .settings = {.stop = chosen.settings.stop}};
    threads.engines[0].spec.threads = chosen.engines[0].spec.threads;
    reduce_runs_on_host(threads, long_runs_, init_, op_, [&](std::size_t k, T value) {
      store(*long_targets_[k], std::move(value));
    });
  }

  /// A segment that would keep one thread busy for long is set aside for all threads to share.
  SPANWISE_HOST_LOOP void run_on_host(interval chunk) override {
    SPANWISE_ASSUME(!is_recording());
    host_setting setting{arguments, space, chunk};
    const auto segment_at = in_.template on_host<true>(setting, 0);
    target* const out = Out::elements(described_[2]);
    const bool is_uncached = described_[1].bytes(described_[1].data.size) > cache_bytes;
    const std::int64_t too_long =
        std::max(16 * host_part, described_[1].data.size / (8 * std::int64_t{core_count()}));
    for (std::int64_t index = chunk.first; index < chunk.last; ++index) {
      const auto segment = segment_at(host_position<1, false>{index, {index}});
      if (segment.size() == 0) {
        store(out[index], init_);
      } else if (const std::span run(&segment[0], static_cast<std::size_t>(segment.size()));
                 segment.size() < too_long) {
        // Trees hide from the processor where memory goes on.
        if (is_uncached && !in_any_order<Op, T>)
          prefetch(run.data(), ahead_of({0, std::min<std::int64_t>(segment.size(), 256)}, 256));
        store(out[index], combine<T>(op_, init_, reduce_run<T>(op_, run, is_uncached)));
      } else {
        set_aside(run, out[index]);
      }
    }
  }

 private:
  using element = typename Segments::plain;
  using target = typename Out::plain;

  SPANWISE_NOINLINE void set_aside(std::span<const element> run, target& result) {
    const std::lock_guard lock(mutex_);
    long_runs_.push_back(run);
    long_targets_.push_back(&result);
  }

  /// The four functions that kernels/reduce_segments.cl calls.
  void record(tape& output) override {
    if constexpr (Recordable) {
      output.kind = skeleton_kind::segments;
      output.result_size = sizeof(T);
      record_result(lift<T>(record_leaves<element>(operation::own, 1)));
      record_operator<T>(op_);
      record_result(lift<T>(opaque(init_)));
      recorded_t<target> stored = lift<target>(record_leaves<T>(operation::operand, 1));
      store_if_changed(stored, 2);
      end_function();
    }
  }

  T init_;
  Op op_;
  Segments in_;
  std::array<argument, 3> described_{};
  std::mutex mutex_;
  std::vector<std::span<const element>> long_runs_;
  std::vector<target*> long_targets_;
};

}  // namespace detail

/// `out[i]` is what `reduce` gives for the values from `offsets[i]` up to `offsets[i + 1]`.
template <policy P, range Values, range Offsets, detail::writable_range Out,
          std::copyable T = detail::element_t<Out>, std::move_constructible Op = std::plus<>>
  requires std::integral<detail::element_t<Offsets>>
auto reduce_segments(const P& where, Values&& values, Offsets&& offsets, Out&& out, T init = {},
                     Op op = {}) {
  const detail::segments_kind<detail::const_storage_t<Values>, detail::const_storage_t<Offsets>> in{
      {detail::const_storage_of(std::forward<Values>(values))},
      {detail::const_storage_of(std::forward<Offsets>(offsets))}};
  const auto results = detail::output(std::forward<Out>(out));
  using job_type = detail::segments_job<P::may_use_devices, T, detail::generic_t<Op>,
                                        std::remove_const_t<decltype(in)>,
                                        std::remove_const_t<decltype(results)>>;
  return where.template submit<job_type>(std::move(init), detail::generic(std::move(op)), in,
                                         results);
}

}  // namespace spanwise
