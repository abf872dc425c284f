#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>

#include "compose.hpp"
#include "parallel_for.hpp"
#include "tree.hpp"

namespace spanwise {
namespace detail {

/// Every index takes the same number of steps and none branches, so searches overlap.
template <bool Upper, class Key, class Compare>
struct bound_body : adaptor<Compare>, runs_batches {
  bound_body(Compare compare, std::int64_t count)
      : adaptor<Compare>(std::move(compare)), size(count) {}

  std::int64_t size;

  template <class Index, class Sorted, class Wanted, class Out>
  void operator()(const Index& index, const Sorted& sorted, const Wanted& key, Out& out) const {
    auto first = like(index, std::int64_t{0});
    auto length = like(index, size);
    if (size == 0) return store(out, first);
    const auto halvings = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size - 1)));
    for_(like(index, halvings), [&](const auto& /*round*/) {
      const auto half = length >> 1;
      first = past(first, half, sorted, key);
      length -= half;
    });
    store(out, past(first, constant<std::int64_t{1}>, sorted, key));
  }

  /// Searches take their steps together, so that many loads are in flight.
  template <class Visit>
  [[nodiscard]] SPANWISE_LOOP_PART interval run_batches(interval rest, Visit visit) const {
    if constexpr (fits_rows<Key>) {
      constexpr std::size_t batch = 32;
      std::array<Key, batch> keys;
      while (size > 0 && rest.size() >= std::int64_t{batch}) {
        const interval part = rest.take(batch);
        const auto slot = [&](std::int64_t index) {
          return static_cast<std::size_t>(index - part.first);
        };
        std::array<std::int64_t, batch> firsts{};
        visit(part, [&](std::int64_t index, const auto&, const auto& key, const auto&) {
          keys[slot(index)] = key();
        });
        visit(part.front(1), [&](std::int64_t, const auto& sorted, const auto&...) {
          for (std::int64_t length = size, half = 0; length > 0; length -= half) {
            half = std::max<std::int64_t>(length / 2, 1);
            SPANWISE_UNROLL(8)
            for (std::size_t k = 0; k < batch; ++k)
              firsts[k] = past(firsts[k], half, sorted(), keys[k]);
          }
        });
        visit(part, [&](std::int64_t index, const auto&, const auto&, const auto& out) {
          store(out(), firsts[slot(index)]);
        });
      }
    }
    return rest;
  }

 private:
  /// `first + step` if the `step` elements from `first` come before the bound, and else `first`.
  template <class Index, class Step, class Sorted, class Wanted>
  [[nodiscard]] SPANWISE_LOOP_PART auto past(const Index& first, const Step& step,
                                             const Sorted& sorted, const Wanted& key) const {
    const auto& element = sorted[first + step - 1];
    const auto is_before = [&] {
      if constexpr (Upper) {
        return !truth(first, call_user(this->function, key, element));
      } else {
        return truth(first, call_user(this->function, element, key));
      }
    };
    return first + (step & -cast<std::int64_t>(is_before()));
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
                      bound_body<Upper, value_t<Keys>, Compare>(compare, std::ssize(table)),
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
