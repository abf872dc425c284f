#pragma once

#include <functional>
#include <utility>

#include "parallel_reduce.hpp"
#include "transform.hpp"

namespace spanwise {
namespace detail {

template <class F>
struct mapped_element : adaptor<F> {
  using adaptor<F>::adaptor;

  template <class Index, class... Elements>
  auto operator()(const Index& /*index*/, Elements&... elements) const {
    return call_user(this->function, elements...);
  }
};

template <policy P, class T, class Op, class F, class First, class... Rest>
auto submit_transform_reduce(const P& where, T init, Op op, F function, const First& first,
                             const Rest&... rest) {
  return submit_reduce<1>(where, shape_of_operand(first), std::move(init), std::move(op),
                          mapped_element<F>(std::move(function)), first, rest...);
}

}  // namespace detail

/// Combines `init` and `function(in[i])`, each converted to T, in order.
template <policy P, sequence In, std::movable T, std::move_constructible Op,
          std::move_constructible F>
[[nodiscard]] auto transform_reduce(const P& where, In&& in, T init, Op op, F function) {
  return detail::submit_transform_reduce(where, std::move(init), std::move(op),
                                         detail::generic(std::move(function)),
                                         detail::input(std::forward<In>(in)));
}

/// Combines `init` and `function(a[i], b[i])`, each converted to T, in order.
template <policy P, sequence A, sequence B, std::movable T, std::move_constructible Op,
          std::move_constructible F>
[[nodiscard]] auto transform_reduce(const P& where, A&& a, B&& b, T init, Op op, F function) {
  return detail::submit_transform_reduce(
      where, std::move(init), std::move(op), detail::generic(std::move(function)),
      detail::input(std::forward<A>(a)), detail::input(std::forward<B>(b)));
}

/// The dot product, added to `init`.
template <policy P, sequence A, sequence B, std::movable T>
[[nodiscard]] auto transform_reduce(const P& where, A&& a, B&& b, T init) {
  return spanwise::transform_reduce(where, std::forward<A>(a), std::forward<B>(b), std::move(init),
                                    std::plus<>{}, std::multiplies<>{});
}

/// Combines `init` and the elements, each converted to T, in order.
template <policy P, sequence In, std::movable T = detail::value_t<In>,
          std::move_constructible Op = std::plus<>>
[[nodiscard]] auto reduce(const P& where, In&& in, T init = {}, Op op = {}) {
  return spanwise::transform_reduce(where, std::forward<In>(in), std::move(init), std::move(op),
                                    std::identity{});
}

}  // namespace spanwise
