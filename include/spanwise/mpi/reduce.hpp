#pragma once

#include <concepts>
#include <functional>
#include <utility>

#include "../algorithm/reduce.hpp"
#include "joined_policy.hpp"

// Reductions across ranks. Every rank gets the result.

namespace spanwise {

template <bool Devices, extent_like Extent, std::movable T, std::move_constructible Op,
          std::move_constructible Body, call_argument... Arguments>
[[nodiscard]] T parallel_reduce(const mpi::across_policy<Devices>& where, const Extent& space,
                                T init, Op op, Body body, Arguments&&... arguments) {
  const auto ranks = detail::mpi::joined<detail::mpi::use::indexes>(where);
  return spanwise::parallel_reduce(ranks, ranks.checked(space), std::move(init), std::move(op),
                                   std::move(body), std::forward<Arguments>(arguments)...);
}

template <bool Devices, range In, std::movable T, std::move_constructible Op,
          std::move_constructible F>
[[nodiscard]] T transform_reduce(const mpi::across_policy<Devices>& where, In&& in, T init, Op op,
                                 F function) {
  return spanwise::transform_reduce(detail::mpi::joined<detail::mpi::use::reads>(where),
                                    std::forward<In>(in), std::move(init), std::move(op),
                                    std::move(function));
}

template <bool Devices, range A, range B, std::movable T, std::move_constructible Op,
          std::move_constructible F>
[[nodiscard]] T transform_reduce(const mpi::across_policy<Devices>& where, A&& a, B&& b, T init,
                                 Op op, F function) {
  return spanwise::transform_reduce(detail::mpi::joined<detail::mpi::use::reads>(where),
                                    std::forward<A>(a), std::forward<B>(b), std::move(init),
                                    std::move(op), std::move(function));
}

template <bool Devices, range A, range B, std::movable T>
[[nodiscard]] T transform_reduce(const mpi::across_policy<Devices>& where, A&& a, B&& b, T init) {
  return spanwise::transform_reduce(detail::mpi::joined<detail::mpi::use::reads>(where),
                                    std::forward<A>(a), std::forward<B>(b), std::move(init));
}

template <bool Devices, range In, std::movable T = detail::element_t<In>,
          std::move_constructible Op = std::plus<>>
[[nodiscard]] T reduce(const mpi::across_policy<Devices>& where, In&& in, T init = {}, Op op = {}) {
  return spanwise::reduce(detail::mpi::joined<detail::mpi::use::reads>(where), std::forward<In>(in),
                          std::move(init), std::move(op));
}

}  // namespace spanwise
