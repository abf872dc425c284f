#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "body_job.hpp"

namespace spanwise {

class kernel;

namespace detail {

/// The base of a body of ours that has `run_batches(chunk, visit)`, a quicker way through a chunk
/// on the host. `visit(part, visitor)` gives it getters of its operands. It returns what it has
/// left.
struct runs_batches {};

template <class HostBody>
inline constexpr bool copies_bytes = false;
template <class Body, class T>
inline constexpr bool copies_bytes<host_body<1, Body, host_element<const T>, host_element<T>>> =
    passes_elements_on<host_body<1, Body, host_element<const T>, host_element<T>>> &&
    std::is_trivially_copyable_v<T>;

template <class Walk, class HostBody>
SPANWISE_HOST_LOOP void map_on_host(interval chunk, const Walk& walk, const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  HostBody body = shared;
  if constexpr (requires { requires std::derived_from<decltype(body.body.body), runs_batches>; }) {
    chunk = body.body.body.run_batches(chunk, [&](interval part, auto visitor) {
      walk(part, [&](const auto& position) { body.visit(position, visitor); });
    });
  }
  if constexpr (copies_bytes<HostBody>) {
    const auto* const from = std::get<0>(body.views).first + chunk.first;
    auto* const to = std::get<1>(body.views).first + chunk.first;
    if (from != to) std::copy_n(from, chunk.size(), to);
  } else {
    walk(chunk, [&](const auto& position) { body(position); });
  }
}

template <bool Recordable, std::size_t Rank, class Body, class... Kinds>
class map_job final : public body_job<Recordable, Rank, Body, Kinds...> {
 public:
  using map_job::body_job::body_job;

  void run(const plan& chosen) {
    execute(chosen, *this, history_of<extent<Rank>, Body, Kinds...>());
  }

  void run_on_host(interval chunk) override {
    this->with_host_body(
        chunk, [&](const auto& walk, const auto& body) { map_on_host(chunk, walk, body); });
  }

 private:
  void record(tape& /*output*/) override {
    if constexpr (Recordable)
      this->record_body([](const auto& run) { run(); }, [] { end_function(); });
  }
};

template <std::size_t Rank, policy P, class Body, class... Operands>
auto submit_map(const P& where, const shape& space, Body body, const Operands&... operands) {
  return with_leaves(
      [&]<class Bound, class... Kinds>(Bound bound, const Kinds&... kinds) {
        return where.template submit<map_job<P::may_use_devices, Rank, Bound, Kinds...>>(
            space, std::move(bound), kinds...);
      },
      space, std::move(body), operands...);
}

}  // namespace detail

/// Runs `body(index, views...)` once for each index of `space`, in no particular order.
template <policy P, extent_like Extent, std::move_constructible Body, body_argument... Arguments>
  requires(!std::same_as<Body, kernel>)
auto parallel_for(const P& where, const Extent& space, Body body, Arguments&&... arguments) {
  return detail::submit_map<detail::rank_of<Extent>>(
      where, detail::shape_of(space), std::move(body),
      detail::kind_of(std::forward<Arguments>(arguments))...);
}

}  // namespace spanwise
