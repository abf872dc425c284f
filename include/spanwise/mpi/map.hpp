#pragma once

#include <concepts>
#include <utility>

#include "../algorithm/elementwise.hpp"
#include "joined_policy.hpp"

// The algorithms that run a body for each index, across ranks.

namespace spanwise {

template <bool Devices, extent_like Extent, std::move_constructible Body,
          body_argument... Arguments>
  requires(!std::same_as<Body, kernel>)
void parallel_for(const mpi::across_policy<Devices>& where, const Extent& space, Body body,
                  Arguments&&... arguments) {
  const auto ranks = detail::mpi::joined<detail::mpi::use::indexes>(where);
  spanwise::parallel_for(ranks, ranks.checked(space), std::move(body),
                         std::forward<Arguments>(arguments)...);
}

template <bool Devices, sequence In, detail::writable_sequence Out, std::move_constructible F>
void transform(const mpi::across_policy<Devices>& where, In&& in, Out&& out, F function) {
  spanwise::transform(detail::mpi::joined<detail::mpi::use::writes>(where), std::forward<In>(in),
                      std::forward<Out>(out), std::move(function));
}

template <bool Devices, sequence A, sequence B, detail::writable_sequence Out,
          std::move_constructible F>
void transform(const mpi::across_policy<Devices>& where, A&& a, B&& b, Out&& out, F function) {
  spanwise::transform(detail::mpi::joined<detail::mpi::use::writes>(where), std::forward<A>(a),
                      std::forward<B>(b), std::forward<Out>(out), std::move(function));
}

template <bool Devices, sequence S, std::move_constructible F>
void for_each(const mpi::across_policy<Devices>& where, S&& elements, F function) {
  spanwise::for_each(detail::mpi::joined<detail::mpi::use::writes>(where),
                     std::forward<S>(elements), std::move(function));
}

template <bool Devices, detail::writable_sequence Out, class T = detail::value_t<Out>>
  requires std::convertible_to<const T&, detail::value_t<Out>>
void fill(const mpi::across_policy<Devices>& where, Out&& out, const T& value) {
  spanwise::fill(detail::mpi::joined<detail::mpi::use::writes>(where), std::forward<Out>(out),
                 value);
}

}  // namespace spanwise
