#pragma once

#include <concepts>
#include <utility>

#include "../algorithm/transform.hpp"
#include "joined_policy.hpp"

// The algorithms that run a body for each index, across ranks.

namespace spanwise {

template <bool Devices, extent_like Extent, std::move_constructible Body,
          call_argument... Arguments>
  requires(!std::same_as<Body, kernel>)
void parallel_for(const mpi::across_policy<Devices>& where, const Extent& space, Body body,
                  Arguments&&... arguments) {
  const auto ranks = detail::mpi::joined<detail::mpi::use::indexes>(where);
  spanwise::parallel_for(ranks, ranks.checked(space), std::move(body),
                         std::forward<Arguments>(arguments)...);
}

template <bool Devices, range In, detail::writable_range Out, std::move_constructible F>
void transform(const mpi::across_policy<Devices>& where, In&& in, Out&& out, F function) {
  spanwise::transform(detail::mpi::joined<detail::mpi::use::writes>(where), std::forward<In>(in),
                      std::forward<Out>(out), std::move(function));
}

template <bool Devices, range A, range B, detail::writable_range Out, std::move_constructible F>
void transform(const mpi::across_policy<Devices>& where, A&& a, B&& b, Out&& out, F function) {
  spanwise::transform(detail::mpi::joined<detail::mpi::use::writes>(where), std::forward<A>(a),
                      std::forward<B>(b), std::forward<Out>(out), std::move(function));
}

}  // namespace spanwise
