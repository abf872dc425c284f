#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include "elementwise.hpp"
#include "sort_job.hpp"

// Every sort here is stable. Numbers under `std::less` or `std::greater` take a radix sort, and
// all else a merge sort.

namespace spanwise {
namespace detail {

/// As `generic`, and `std::less<Key>` and `std::greater<Key>` become those that radix sort knows.
template <class Key, class Compare>
auto ordering(Compare compare) {
  if constexpr (std::same_as<Compare, std::less<Key>> || std::same_as<Compare, std::ranges::less>) {
    return std::less<>{};
  } else if constexpr (std::same_as<Compare, std::greater<Key>> ||
                       std::same_as<Compare, std::ranges::greater>) {
    return std::greater<>{};
  } else {
    return generic(std::move(compare));
  }
}

template <policy P, class Compare, range Keys, range... Values>
std::int64_t sort_arrays_in_place(const P& steps, const Compare& compare, const Keys& keys,
                                  const Values&... values) {
  steps.template submit<
      sort_job<P::may_use_devices, Compare, decltype(kind_of(keys)), decltype(kind_of(values))...>>(
      std::ssize(keys), compare, kind_of(keys), kind_of(values)...);
  return std::ssize(keys);
}

/// Calls `action(array)` with the view if it is an array of T, and otherwise with a copy.
template <class T, policy P, view V, class Action>
void read_as_array(const P& steps, const V& elements, Action action) {
  if constexpr (range<V> && std::same_as<typename V::value_type, T>) {
    action(elements);
  } else {
    temporary<T> copy(std::ssize(elements));
    copy_elements(steps, elements, copy.view());
    action(copy.view());
  }
}

}  // namespace detail

template <policy P, detail::writable_sequence S, std::copy_constructible Compare = std::less<>>
auto stable_sort(const P& where, S&& elements, Compare compare = {}) {
  return detail::compose<detail::reach::own>(
      where,
      [before = detail::ordering<detail::value_t<S>>(std::move(compare))](const auto& steps,
                                                                          const auto& all) {
        detail::in_array(steps, all, [&](const auto& keys) {
          return detail::sort_arrays_in_place(steps, before, keys);
        });
      },
      std::forward<S>(elements));
}

template <policy P, detail::writable_sequence S, std::copy_constructible Compare = std::less<>>
auto sort(const P& where, S&& elements, Compare compare = {}) {
  return spanwise::stable_sort(where, std::forward<S>(elements), std::move(compare));
}

/// Sorts the keys, and moves each value with its key.
template <policy P, detail::writable_sequence Keys, detail::writable_sequence Values,
          std::copy_constructible Compare = std::less<>>
auto sort_by_key(const P& where, Keys&& keys, Values&& values, Compare compare = {}) {
  return detail::compose<detail::reach::own, detail::reach::own>(
      where,
      [before = detail::ordering<detail::value_t<Keys>>(std::move(compare))](
          const auto& steps, const auto& all_keys, const auto& all_values) {
        detail::require_length(std::ssize(all_values), "values", std::ssize(all_keys), "keys");
        detail::in_array(steps, all_keys, [&](const auto& key_array) {
          return detail::in_array(steps, all_values, [&](const auto& value_array) {
            return detail::sort_arrays_in_place(steps, before, key_array, value_array);
          });
        });
      },
      std::forward<Keys>(keys), std::forward<Values>(values));
}

/// Merges two sorted sequences; of equal elements, those of `a` come first. Returns the number of
/// results.
template <policy P, sequence A, sequence B, detail::writable_sequence Out,
          std::copy_constructible Compare = std::less<>>
auto merge(const P& where, A&& a, B&& b, Out&& out, Compare compare = {}) {
  using enum detail::reach;
  using key = std::common_type_t<detail::value_t<A>, detail::value_t<B>>;
  return detail::compose<input, input, output>(
      where,
      [before = detail::ordering<key>(std::move(compare))](const auto& steps, const auto& first,
                                                           const auto& second, const auto& all) {
        const std::int64_t size = std::ssize(first) + std::ssize(second);
        const auto to = detail::room_in(all, size);
        const auto merge_into = [&](const auto& results) {
          detail::read_as_array<key>(steps, first, [&](const auto& left) {
            detail::read_as_array<key>(steps, second, [&](const auto& right) {
              using job =
                  detail::merge_job<P::may_use_devices, std::remove_const_t<decltype(before)>,
                                    decltype(detail::input(left)), decltype(detail::input(right)),
                                    decltype(detail::output(results))>;
              steps.template submit<job>(size, before, detail::input(left), detail::input(right),
                                         detail::output(results));
            });
          });
        };
        if constexpr (range<decltype(to)> && std::same_as<detail::value_t<Out>, key>) {
          merge_into(to);
        } else {
          detail::temporary<key> results(size);
          merge_into(results.view());
          detail::copy_elements(steps, results.view(), to);
        }
        return size;
      },
      std::forward<A>(a), std::forward<B>(b), std::forward<Out>(out));
}

}  // namespace spanwise
