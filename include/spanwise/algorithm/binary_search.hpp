#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>

#include "compose.hpp"
#include "parallel_for.hpp"

namespace spanwise {
namespace detail {

/// Every index takes the same number of steps and none branches, so searches overlap.
template <bool Upper, class Compare>
struct bound_body : adaptor<Compare> {
  bound_body(Compare compare, std::int64_t count)
      : adaptor<Compare>(std::move(compare)), size(count) {}

  std::int64_t size;

  template <class Index, class Sorted, class Key, class Out>
  void operator()(const Index& index, const Sorted& sorted, const Key& key, Out& out) const {
    const auto is_before = [&](const auto& position) {
      const auto& element = sorted[position];
      if constexpr (Upper) {
        return !truth(index, call_user(this->function, key, element));
      } else {
        return truth(index, call_user(this->function, element, key));
      }
    };
    auto first = like(index, std::int64_t{0});
    auto length = like(index, size);
    if (size == 0) return store(out, first);
    const auto halvings = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size - 1)));
    for_(like(index, halvings), [&](const auto& /*round*/) {
      const auto half = length >> 1;
      first += half & -cast<std::int64_t>(is_before(first + half - 1));
      length -= half;
    });
    store(out, first + cast<std::int64_t>(is_before(first)));
  }
};

template <bool Upper, policy P, sequence Sorted, sequence Keys, sequence Out, class Compare>
auto find_bounds(const P& where, Sorted&& sorted, Keys&& keys, Out&& out, Compare compare) {
  return compose<reach::input, reach::input, reach::output>(
      where,
      [compare](const auto& steps, const auto& table, const auto& wanted, const auto& results) {
        if (std::cmp_less(std::numeric_limits<value_t<Out>>::max(), table.size()))
          throw argument_error(
              text("give the output a type that holds positions up to ", table.size()));
        submit_map<1>(steps, shape_of(wanted.size()),
                      bound_body<Upper, Compare>(compare, std::ssize(table)),
                      operand<reach::lookup>(table), input(wanted),
                      output(room_in(results, std::ssize(wanted))));
      },
      std::forward<Sorted>(sorted), std::forward<Keys>(keys), std::forward<Out>(out));
}

}  // namespace detail

/// `out[i]` is the index of the first element of `sorted` that is not before `keys[i]`.
template <policy P, sequence Sorted, sequence Keys, detail::writable_sequence Out,
          std::copy_constructible Compare = std::less<>>
  requires std::integral<detail::value_t<Out>>
auto lower_bound(const P& where, Sorted&& sorted, Keys&& keys, Out&& out, Compare compare = {}) {
  return detail::find_bounds<false>(where, std::forward<Sorted>(sorted), std::forward<Keys>(keys),
                                    std::forward<Out>(out), detail::generic(compare));
}

/// `out[i]` is the index of the first element of `sorted` that is after `keys[i]`.
template <policy P, sequence Sorted, sequence Keys, detail::writable_sequence Out,
          std::copy_constructible Compare = std::less<>>
  requires std::integral<detail::value_t<Out>>
auto upper_bound(const P& where, Sorted&& sorted, Keys&& keys, Out&& out, Compare compare = {}) {
  return detail::find_bounds<true>(where, std::forward<Sorted>(sorted), std::forward<Keys>(keys),
                                   std::forward<Out>(out), detail::generic(compare));
}

}  // namespace spanwise
