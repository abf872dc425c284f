#pragma once

#include <utility>

#include "../trace/adaptor.hpp"
#include "parallel_for.hpp"

namespace spanwise {
namespace detail {

template <class F>
struct transform_body : adaptor<F> {
  using adaptor<F>::adaptor;

  template <class Index, class In, class Out>
  void operator()(const Index& /*index*/, In& in, Out& out) const {
    store(out, call_user(this->function, in));
  }

  template <class Index, class A, class B, class Out>
  void operator()(const Index& /*index*/, A& a, B& b, Out& out) const {
    store(out, call_user(this->function, a, b));
  }
};

template <policy P, class F, class First, class... Rest>
auto submit_transform(const P& where, F function, const First& first, const Rest&... rest) {
  return submit_map<1>(where, shape_of_operand(first), transform_body<F>(std::move(function)),
                       first, rest...);
}

}  // namespace detail

/// `out[i] = function(in[i])`. The sequences have one length, and may be the same.
template <policy P, sequence In, detail::writable_sequence Out, std::move_constructible F>
auto transform(const P& where, In&& in, Out&& out, F function) {
  return detail::submit_transform(where, detail::generic(std::move(function)),
                                  detail::input(std::forward<In>(in)),
                                  detail::output(std::forward<Out>(out)));
}

/// `out[i] = function(a[i], b[i])`.
template <policy P, sequence A, sequence B, detail::writable_sequence Out,
          std::move_constructible F>
auto transform(const P& where, A&& a, B&& b, Out&& out, F function) {
  return detail::submit_transform(
      where, detail::generic(std::move(function)), detail::input(std::forward<A>(a)),
      detail::input(std::forward<B>(b)), detail::output(std::forward<Out>(out)));
}

}  // namespace spanwise
