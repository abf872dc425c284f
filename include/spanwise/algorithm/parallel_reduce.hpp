#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "../trace/adaptor.hpp"
#include "body_job.hpp"
#include "host_reduce.hpp"
#include "host_skim.hpp"

namespace spanwise {
namespace detail {

template <bool Recordable, std::size_t Rank, class T, class Op, class Body, class... Kinds>
class reduce_job : public body_job<Recordable, Rank, Body, Kinds...>, tile_sink {
 public:
  reduce_job(const shape& extent, T init, Op op, Body body, const Kinds&... kinds)
      : reduce_job::body_job(extent, std::move(body), kinds...),
        init_(std::move(init)),
        op_(std::move(op)) {}

  T run(const plan& chosen) { return after_init(root(chosen)); }

  /// The body's results combined, if there are any.
  std::optional<T> root(const plan& chosen) {
    execute(chosen, *this, history_of<extent<Rank>, T, Op, Body, Kinds...>());
    return found_.finish(op_);
  }

  T joined(T left, T right) { return combine_on_host<T>(op_, std::move(left), std::move(right)); }

  T after_init(std::optional<T> value) {
    return value ? joined(std::move(init_), std::move(*value)) : std::move(init_);
  }

  void run_on_host(interval chunk) override {
    this->with_host_body(chunk, [&](const auto& walk, const auto& body) {
      for (interval rest = chunk; !rest.empty();) {
        // The tree matters only where an operator rounds.
        constexpr bool is_exact = in_any_order<Op, T> || skimming<Op, T>;
        const interval subtree = rest.take(is_exact ? rest.size() : leading_subtree(rest).size());
        if constexpr (settling<Op, T>) {
          const T found =
              subtree.first > settled_at_ ? init_ : skim_on_host<T>(subtree, op_, walk, body);
          if (op_.is_final(found)) settled_at_ = subtree.first;
          found_.add(subtree, found);
        } else if constexpr (skimming<Op, T>) {
          found_.add(subtree, skim_on_host<T>(subtree, op_, walk, body));
        } else {
          found_.add(subtree, reduce_on_host<T>(subtree, op_, walk, body));
        }
      }
    });
  }

 private:
  void record(tape& output) override {
    if constexpr (Recordable) {
      output.result_size = sizeof(T);
      output.kind = skeleton_kind::reduce;
      {
        recorded_t<T> returned{};
        this->record_body([&](const auto& run) { assign(returned, run()); },
                          [&] { record_result(returned); });
      }
      record_operator<T>(op_);
    }
  }

  tile_sink* sink() override { return this; }

  void add_tiles(std::int64_t first, std::int64_t tile, const std::byte* values,
                 std::int64_t count) override {
    if constexpr (Recordable) {
      for (interval rest{first / tile, first / tile + count}; !rest.empty();) {
        const interval subtree = rest.take(leading_subtree(rest).size());
        found_.add({subtree.first * tile, subtree.last * tile},
                   reduce_array<T>(
                       op_, reinterpret_cast<const T*>(values) + (subtree.first - first / tile),
                       subtree.size()));
      }
    }
  }

  T init_;
  Op op_;
  subtrees<T> found_;
  std::atomic<std::int64_t> settled_at_ = max_count;  // No later index matters.
};

template <std::size_t Rank, policy P, class T, class Op, class Body, class... Operands>
auto submit_reduce(const P& where, const shape& space, T init, Op op, Body body,
                   const Operands&... operands) {
  return with_leaves(
      [&]<class Bound, class... Kinds>(Bound bound, const Kinds&... kinds) {
        using job_type = reduce_job<P::may_use_devices, Rank, T, generic_t<Op>, Bound, Kinds...>;
        return where.template submit<job_type>(
            space, std::move(init), generic(std::forward<Op>(op)), std::move(bound), kinds...);
      },
      space, std::move(body), operands...);
}

template <class Job>
struct without_init : Job {
  using Job::Job;
  auto run(const plan& chosen) { return this->root(chosen); }
};

/// Empty if the operand is.
template <class T, policy P, class Op, class Body, class Operand>
std::optional<T> reduce_without_init(const P& steps, Op op, Body body, const Operand& operand) {
  const shape space = shape_of_operand(operand);
  return with_leaves(
      [&]<class Bound, class... Kinds>(Bound bound, const Kinds&... kinds) {
        return steps.template submit<
            without_init<reduce_job<P::may_use_devices, 1, T, Op, Bound, Kinds...>>>(
            space, T{}, std::move(op), std::move(bound), kinds...);
      },
      space, std::move(body), operand);
}

}  // namespace detail

/// Combines `init` and the body's results, each converted to T, in the order of their indices.
/// `op` must be associative; it needs no identity.
template <policy P, extent_like Extent, std::movable T, std::move_constructible Op,
          std::move_constructible Body, body_argument... Arguments>
[[nodiscard]] auto parallel_reduce(const P& where, const Extent& space, T init, Op op, Body body,
                                   Arguments&&... arguments) {
  return detail::submit_reduce<detail::rank_of<Extent>>(
      where, detail::shape_of(space), std::move(init), std::move(op), std::move(body),
      detail::kind_of(std::forward<Arguments>(arguments))...);
}

}  // namespace spanwise
