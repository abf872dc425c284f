#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>

#include "../memory/arguments.hpp"
#include "adaptor.hpp"
#include "body_job.hpp"
#include "tree.hpp"

namespace spanwise {
namespace detail {

template <class T, class Op, class Walk, class HostBody>
SPANWISE_HOST_LOOP T reduce_on_host(interval subtree, Op& op, const Walk& walk,
                                    const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  HostBody body = shared;
  return fold_subtree<T>(op, subtree, [&](interval part, auto take) {
    if (const std::int64_t ahead = part.last + prefetch_distance;
        part.size() <= prefetch_distance && ahead <= subtree.last) {
      body.prefetch({ahead - part.size(), ahead});
    }
    walk(part, [&](const auto& position) { take(position.index, static_cast<T>(body(position))); });
  });
}

template <bool Recordable, std::size_t Rank, class T, class Op, class Body, class... Kinds>
class reduce_job final : public body_job<Recordable, Rank, Body, Kinds...>, tile_sink {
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
        const interval subtree = rest.take(leading_subtree(rest).size());
        found_.add(subtree, reduce_on_host<T>(subtree, op_, walk, body));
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
                   reduce_array<T>(subtree, op_, reinterpret_cast<const T*>(values), first / tile));
      }
    }
  }

  T init_;
  Op op_;
  subtrees<T> found_;
};

template <std::size_t Rank, policy P, class T, class Op, class Body, class... Kinds>
auto submit_reduce(const P& where, const shape& space, T init, Op op, Body body,
                   const Kinds&... kinds) {
  using job_type =
      reduce_job<P::may_use_devices, Rank, T, decltype(generic(std::move(op))), Body, Kinds...>;
  return where.template submit<job_type>(space, std::move(init), generic(std::move(op)),
                                         std::move(body), kinds...);
}

}  // namespace detail

/// Combines `init` and the body's results, each converted to T, in the order of their indices.
/// `op` must be associative; it needs no identity.
template <policy P, extent_like Extent, std::movable T, std::move_constructible Op,
          std::move_constructible Body, call_argument... Arguments>
[[nodiscard]] auto parallel_reduce(const P& where, const Extent& space, T init, Op op, Body body,
                                   Arguments&&... arguments) {
  return detail::submit_reduce<detail::rank_of<Extent>>(
      where, detail::shape_of(space), std::move(init), std::move(op), std::move(body),
      detail::kind_of(std::forward<Arguments>(arguments))...);
}

}  // namespace spanwise
