#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <utility>

#include "compose.hpp"
#include "reduce.hpp"

// The algorithms that count elements, or look for one.

namespace spanwise {
namespace detail {

/// A value, and the index that it is at.
template <class T>
using located = std::pair<T, std::int64_t>;

/// Whether the index passes `F(index, elements...)`, and the index.
template <class F>
struct test_body : adaptor<F> {
  using adaptor<F>::adaptor;

  template <class Index, class... Elements>
  auto operator()(const Index& index, Elements&... elements) const {
    return std::pair(truth(index, this->function(index, elements...)), index);
  }
};

struct earliest_match {
  template <class Match>
  auto operator()(const Match& a, const Match& b) const {
    return select(a.first, a, b);
  }
  static bool may_change(const located<bool>& /*best*/, const located<bool>& next) {
    return next.first;
  }
  static bool is_final(const located<bool>& best) { return best.first; }
};

/// Whether a predicate's answer is `Wanted`.
template <bool Wanted, class F>
struct answers : adaptor<F> {
  using adaptor<F>::adaptor;

  template <class Index, class... Elements>
  auto operator()(const Index& index, Elements&... elements) const {
    const auto answer = truth(index, call_user(this->function, elements...));
    if constexpr (Wanted) {
      return answer;
    } else {
      return !answer;
    }
  }
};

template <class Compare>
struct descends : adaptor<Compare> {
  using adaptor<Compare>::adaptor;

  template <class Index, class Pair>
  auto operator()(const Index& index, const Pair& adjacent) const {
    return (index != 0) & truth(index, call_user(this->function, adjacent.second, adjacent.first));
  }
};

/// The first index that passes the test, or the size.
template <policy P, class Test, class First, class... Rest>
std::int64_t first_match(const P& steps, Test test, const First& first, const Rest&... rest) {
  const shape space = shape_of_operand(first);
  const auto [found, index] = submit_reduce<1>(steps, space, located<bool>{}, earliest_match{},
                                               test_body<Test>(std::move(test)), first, rest...);
  return found ? index : space.count();
}

/// Passes to `conclude` the first index at which the predicate is `Wanted`, and the size.
template <bool Wanted, policy P, sequence S, class F, class Conclude>
auto search(const P& where, S&& elements, F predicate, Conclude conclude) {
  return compose<reach::input>(
      where,
      [test = answers<Wanted, generic_t<F>>(generic(predicate)), conclude](const auto& steps,
                                                                           const auto& all) {
        return conclude(first_match(steps, test, input(all)), std::ssize(all));
      },
      std::forward<S>(elements));
}

template <class T>
struct equal_to_value {
  T value;

  template <class Element>
  auto operator()(const Element& element) const {
    if constexpr (number<T>) {
      return element == value;
    } else {
      return element == like(element, value);
    }
  }
};

template <class F>
struct counting_body : adaptor<F> {
  using adaptor<F>::adaptor;

  template <class Index, class Element>
  auto operator()(const Index& index, Element& element) const {
    return truth(index, call_user(this->function, element));
  }
};

}  // namespace detail

template <policy P, sequence S, std::move_constructible F>
[[nodiscard]] auto count_if(const P& where, S&& elements, F predicate) {
  const auto operand = detail::input(std::forward<S>(elements));
  return detail::submit_reduce<1>(where, detail::shape_of_operand(operand), std::int64_t{0},
                                  std::plus<>{}, detail::counting_body<F>(std::move(predicate)),
                                  operand);
}

template <policy P, sequence S, std::copy_constructible T = detail::value_t<S>>
[[nodiscard]] auto count(const P& where, S&& elements, T value) {
  return spanwise::count_if(where, std::forward<S>(elements),
                            detail::equal_to_value<T>{std::move(value)});
}

/// The index of the first match, or the size.
template <policy P, sequence S, std::copy_constructible F>
[[nodiscard]] auto find_if(const P& where, S&& elements, F predicate) {
  return detail::search<true>(where, std::forward<S>(elements), std::move(predicate),
                              [](std::int64_t found, std::int64_t) { return found; });
}

template <policy P, sequence S, std::copy_constructible T = detail::value_t<S>>
[[nodiscard]] auto find(const P& where, S&& elements, T value) {
  return spanwise::find_if(where, std::forward<S>(elements),
                           detail::equal_to_value<T>{std::move(value)});
}

template <policy P, sequence S, std::copy_constructible F>
[[nodiscard]] auto any_of(const P& where, S&& elements, F predicate) {
  return detail::search<true>(where, std::forward<S>(elements), std::move(predicate),
                              std::less<>{});
}

template <policy P, sequence S, std::copy_constructible F>
[[nodiscard]] auto none_of(const P& where, S&& elements, F predicate) {
  return detail::search<true>(where, std::forward<S>(elements), std::move(predicate),
                              std::equal_to<>{});
}

template <policy P, sequence S, std::copy_constructible F>
[[nodiscard]] auto all_of(const P& where, S&& elements, F predicate) {
  return detail::search<false>(where, std::forward<S>(elements), std::move(predicate),
                               std::equal_to<>{});
}

/// Sequences of different lengths are not equal.
template <policy P, sequence A, sequence B, std::copy_constructible F = std::equal_to<>>
[[nodiscard]] auto equal(const P& where, A&& a, B&& b, F same = {}) {
  return detail::compose<detail::reach::input, detail::reach::input>(
      where,
      [differ = detail::answers<false, detail::generic_t<F>>(detail::generic(same))](
          const auto& steps, const auto& left, const auto& right) {
        return left.size() == right.size() &&
               detail::first_match(steps, differ, detail::input(left), detail::input(right)) ==
                   std::ssize(left);
      },
      std::forward<A>(a), std::forward<B>(b));
}

template <policy P, sequence S, std::copy_constructible Compare = std::less<>>
[[nodiscard]] auto is_sorted(const P& where, S&& elements, Compare compare = {}) {
  return detail::compose<detail::reach::input>(
      where,
      [test = detail::descends<detail::generic_t<Compare>>(detail::generic(compare))](
          const auto& steps, const auto& all) {
        return detail::first_match(steps, test, detail::operand<detail::reach::adjacent>(all)) ==
               std::ssize(all);
      },
      std::forward<S>(elements));
}

}  // namespace spanwise
