#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "conversion.hpp"
#include "operators.hpp"

namespace spanwise {
namespace detail {

template <class... Xs>
using common_plain_t = std::common_type_t<plain_t<Xs>...>;

struct select_function {
  template <number Condition, class A, class B, class T = common_plain_t<A, B>>
  SPANWISE_INLINE constexpr auto operator()(const Condition& condition, const A& a,
                                            const B& b) const {
    if constexpr (any_recorded<Condition, A, B>) {
      const node_id chooser = node_as<bool>(condition);
      recorded_t<T> chosen = lift<T>(a);
      const recorded_t<T> other = lift<T>(b);
      blend(chooser, chosen, other);
      return chosen;
    } else {
      const auto first = static_cast<T>(a);
      const auto second = static_cast<T>(b);
      return condition ? first : second;
    }
  }

 private:
  template <class X>
  static void blend(node_id chooser, X& chosen, const X& other) {
    std::vector<node_id> others;
    for_each_leaf(other, [&](const auto& leaf, std::size_t) { others.push_back(leaf.id()); });
    auto next = others.begin();
    for_each_leaf(chosen, [&]<class Leaf>(value<Leaf>& leaf, std::size_t) {
      leaf = record<Leaf>(operation::select, chooser, leaf.id(), *next++);
    });
  }
};

/// Like `std::min` and `std::max`, it returns the first operand for ties and NaN.
template <bool Greatest>
struct extreme_function {
  template <class A, class B, class T = common_plain_t<A, B>>
  SPANWISE_INLINE constexpr auto operator()(const A& a, const B& b) const {
    const auto first = like(b, cast<T>(a));
    const auto second = like(a, cast<T>(b));
    return select_function{}(Greatest ? first < second : second < first, second, first);
  }
};

struct clamp_function {
  template <number X, number Low, number High>
  SPANWISE_INLINE constexpr auto operator()(const X& x, const Low& low, const High& high) const {
    const auto common = cast<common_plain_t<X, Low, High>>(x);
    return extreme_function<false>{}(extreme_function<true>{}(common, low), high);
  }
};

}  // namespace detail

// These take mixed types, return the common one, and do not branch.
inline constexpr detail::select_function select{};
inline constexpr detail::extreme_function<false> min{};
inline constexpr detail::extreme_function<true> max{};
inline constexpr detail::clamp_function clamp{};

/// Operators for reductions, used like `std::plus`.
template <class T = void>
struct minimum : detail::extreme_function<false> {};
template <class T = void>
struct maximum : detail::extreme_function<true> {};

}  // namespace spanwise
