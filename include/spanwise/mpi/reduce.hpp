#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "../algorithm/reduce.hpp"
#include "../algorithm/search.hpp"
#include "joined_policy.hpp"

// Reductions across ranks. Every rank gets the result.

namespace spanwise {
namespace detail::mpi {

/// Whether `test(local_policy)` is true on any rank.
template <bool Devices, class Test>
bool on_any_rank(const spanwise::mpi::across_policy<Devices>& where, Test test) {
  collective call(where.comm());
  const local_policy<Devices> local = where.local(call);
  std::optional<bool> own;
  call.attempt([&] { own = test(local); });
  return std::ranges::count(call.gather(own), std::optional(true)) > 0;
}

}  // namespace detail::mpi

template <bool Devices, extent_like Extent, std::movable T, std::move_constructible Op,
          std::move_constructible Body, body_argument... Arguments>
[[nodiscard]] T parallel_reduce(const mpi::across_policy<Devices>& where, const Extent& space,
                                T init, Op op, Body body, Arguments&&... arguments) {
  const auto ranks = detail::mpi::joined<detail::mpi::use::indexes>(where);
  return spanwise::parallel_reduce(ranks, ranks.checked(space), std::move(init), std::move(op),
                                   std::move(body), std::forward<Arguments>(arguments)...);
}

template <bool Devices, sequence In, std::movable T, std::move_constructible Op,
          std::move_constructible F>
[[nodiscard]] T transform_reduce(const mpi::across_policy<Devices>& where, In&& in, T init, Op op,
                                 F function) {
  return spanwise::transform_reduce(detail::mpi::joined<detail::mpi::use::reads>(where),
                                    std::forward<In>(in), std::move(init), std::move(op),
                                    std::move(function));
}

template <bool Devices, sequence A, sequence B, std::movable T, std::move_constructible Op,
          std::move_constructible F>
[[nodiscard]] T transform_reduce(const mpi::across_policy<Devices>& where, A&& a, B&& b, T init,
                                 Op op, F function) {
  return spanwise::transform_reduce(detail::mpi::joined<detail::mpi::use::reads>(where),
                                    std::forward<A>(a), std::forward<B>(b), std::move(init),
                                    std::move(op), std::move(function));
}

template <bool Devices, sequence A, sequence B, std::movable T>
[[nodiscard]] T transform_reduce(const mpi::across_policy<Devices>& where, A&& a, B&& b, T init) {
  return spanwise::transform_reduce(detail::mpi::joined<detail::mpi::use::reads>(where),
                                    std::forward<A>(a), std::forward<B>(b), std::move(init));
}

template <bool Devices, sequence In, std::movable T = detail::value_t<In>,
          std::move_constructible Op = std::plus<>>
[[nodiscard]] T reduce(const mpi::across_policy<Devices>& where, In&& in, T init = {}, Op op = {}) {
  return spanwise::reduce(detail::mpi::joined<detail::mpi::use::reads>(where), std::forward<In>(in),
                          std::move(init), std::move(op));
}

template <bool Devices, sequence S, std::move_constructible F>
[[nodiscard]] std::int64_t count_if(const mpi::across_policy<Devices>& where, S&& elements,
                                    F predicate) {
  return spanwise::count_if(detail::mpi::joined<detail::mpi::use::reads>(where),
                            std::forward<S>(elements), std::move(predicate));
}

template <bool Devices, sequence S, std::copy_constructible T = detail::value_t<S>>
[[nodiscard]] std::int64_t count(const mpi::across_policy<Devices>& where, S&& elements, T value) {
  return spanwise::count(detail::mpi::joined<detail::mpi::use::reads>(where),
                         std::forward<S>(elements), std::move(value));
}

template <bool Devices, sequence S, std::copy_constructible F>
[[nodiscard]] bool any_of(const mpi::across_policy<Devices>& where, S&& elements, F predicate) {
  return detail::mpi::on_any_rank(
      where, [&](const auto& local) { return spanwise::any_of(local, elements, predicate); });
}

template <bool Devices, sequence S, std::copy_constructible F>
[[nodiscard]] bool none_of(const mpi::across_policy<Devices>& where, S&& elements, F predicate) {
  return !spanwise::any_of(where, elements, std::move(predicate));
}

template <bool Devices, sequence S, std::copy_constructible F>
[[nodiscard]] bool all_of(const mpi::across_policy<Devices>& where, S&& elements, F predicate) {
  return !detail::mpi::on_any_rank(
      where, [&](const auto& local) { return !spanwise::all_of(local, elements, predicate); });
}

}  // namespace spanwise
