#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <utility>

#include "search.hpp"

// The algorithms that find the least or the greatest element.

namespace spanwise {

namespace detail {

enum class extreme : std::uint8_t { first_least, first_greatest, last_greatest };

template <extreme Wanted, class Compare>
struct keep_extreme : adaptor<Compare> {
  static constexpr bool keeps_first_of_equals = Wanted != extreme::last_greatest;

  using adaptor<Compare>::adaptor;

  template <class Located>
  auto operator()(const Located& a, const Located& b) const {
    return select(may_change(a, b), b, a);
  }

  template <class Located>
  [[nodiscard]] auto may_change(const Located& best, const Located& next) const {
    if constexpr (Wanted == extreme::first_greatest) {
      return truth(best.second, call_user(this->function, best.first, next.first));
    } else {
      const auto is_less = truth(best.second, call_user(this->function, next.first, best.first));
      if constexpr (Wanted == extreme::first_least) {
        return is_less;
      } else {
        return !is_less;
      }
    }
  }
};

template <class Compare>
struct keep_extremes : checks_itself {
  explicit keep_extremes(const Compare& compare) : least(compare), greatest(compare) {}

  keep_extreme<extreme::first_least, Compare> least;
  keep_extreme<extreme::last_greatest, Compare> greatest;

  template <class Both>
  auto operator()(const Both& a, const Both& b) const {
    return std::pair(least(a.first, b.first), greatest(a.second, b.second));
  }

  template <class Both>
  [[nodiscard]] bool may_change(const Both& best, const Both& next) const {
    // Not ||, which would keep the loop from vectorising.
    return (int{least.may_change(best.first, next.first)} |
            int{greatest.may_change(best.second, next.second)}) != 0;
  }
};

template <bool Twice>
struct locating_body {
  template <class Index, class Element>
  auto operator()(const Index& index, const Element& element) const {
    std::pair found(element, index);
    if constexpr (Twice) {
      return std::pair(found, found);
    } else {
      return found;
    }
  }
};

template <extreme Wanted, policy P, sequence S, class Compare>
auto find_extreme(const P& where, S&& elements, Compare compare) {
  return compose<reach::input>(
      where,
      [op = keep_extreme<Wanted, Compare>(std::move(compare))](const auto& steps, const auto& all) {
        const auto best =
            reduce_without_init<located<value_t<S>>>(steps, op, locating_body<false>{}, input(all));
        return best ? best->second : 0;
      },
      std::forward<S>(elements));
}

}  // namespace detail

/// The index of the first least element; 0 if there is none.
template <policy P, sequence S, std::copy_constructible Compare = std::less<>>
[[nodiscard]] auto min_element(const P& where, S&& elements, Compare compare = {}) {
  return detail::find_extreme<detail::extreme::first_least>(where, std::forward<S>(elements),
                                                            detail::generic(compare));
}

/// The index of the first greatest element; 0 if there is none.
template <policy P, sequence S, std::copy_constructible Compare = std::less<>>
[[nodiscard]] auto max_element(const P& where, S&& elements, Compare compare = {}) {
  return detail::find_extreme<detail::extreme::first_greatest>(where, std::forward<S>(elements),
                                                               detail::generic(compare));
}

/// The indices of the first least element and of the last greatest.
template <policy P, sequence S, std::copy_constructible Compare = std::less<>>
[[nodiscard]] auto minmax_element(const P& where, S&& elements, Compare compare = {}) {
  using one = detail::located<detail::value_t<S>>;
  return detail::compose<detail::reach::input>(
      where,
      [op = detail::keep_extremes<detail::generic_t<Compare>>(detail::generic(compare))](
          const auto& steps, const auto& all) {
        const auto best = detail::reduce_without_init<std::pair<one, one>>(
            steps, op, detail::locating_body<true>{}, detail::input(all));
        return best ? std::pair(best->first.second, best->second.second)
                    : std::pair<std::int64_t, std::int64_t>();
      },
      std::forward<S>(elements));
}

}  // namespace spanwise
