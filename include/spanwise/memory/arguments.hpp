#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "kinds.hpp"

// The ways to say which part of a range one index may touch. A bare range gives each its own
// element.

namespace spanwise {

/// A range, or what `blocks`, `segments`, `window`, `whole` or `accumulate` makes of one.
template <class A>
concept call_argument = range<A> || detail::wrapped_argument<A>;

/// Each index has `size` elements of its own.
template <range R, std::integral Size>
auto blocks(R&& source, Size size) {
  return detail::blocks_kind<detail::storage_t<R>, std::int64_t>{
      {detail::storage_of(std::forward<R>(source))},
      detail::checked_count(size, "the size of a block")};
}

template <range R, std::integral T, T Size>
  requires(Size > 0)
auto blocks(R&& source, std::integral_constant<T, Size> /*size*/) {
  return detail::blocks_kind<detail::storage_t<R>, std::integral_constant<std::int64_t, Size>>{
      {detail::storage_of(std::forward<R>(source))}, {}};
}

/// Index i has the elements from `offsets[i]` up to `offsets[i + 1]`.
template <range R, range Offsets>
  requires std::integral<detail::element_t<Offsets>>
auto segments(R&& source, Offsets&& offsets) {
  return detail::segments_kind<detail::storage_t<R>, detail::const_storage_t<Offsets>>{
      {detail::storage_of(std::forward<R>(source))},
      {detail::const_storage_of(std::forward<Offsets>(offsets))}};
}

/// Each index may touch any element, but none that another index writes.
template <range R>
auto whole(R&& source) {
  return detail::whole_kind<detail::storage_t<R>>{{detail::storage_of(std::forward<R>(source))}};
}

/// Promises that the call sets every element of a range, or of its `blocks`, so none is uploaded.
template <call_argument A>
auto discard(A&& target) {
  auto made = detail::kind_of(std::forward<A>(target));
  using kind = decltype(made);
  static_assert(
      !std::is_const_v<typename kind::element> && kind::kind <= detail::argument_kind::blocks,
      "spanwise: discard takes a range that is not const, or its blocks");
  made.overwritten = true;
  return made;
}

// What a window finds past an edge of `a b c`: `a a | a b c`, `b c | a b c` and `c b | a b c`.
inline constexpr detail::edge_rule clamp_edge = detail::edge_rule::clamp;
inline constexpr detail::edge_rule wrap_edge = detail::edge_rule::wrap;
inline constexpr detail::edge_rule mirror_edge = detail::edge_rule::mirror;

/// One radius for all axes, or one for each: `2`, `{1, 2}`, a `std::array` or an `extent`.
class radii {
 public:
  template <std::integral... Sizes>
    requires(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= detail::max_rank)
  radii(Sizes... sizes) : values{checked(sizes)...}, count(sizeof...(Sizes)) {
    if (count == 1) values.fill(values[0]);
  }

  template <std::integral T, std::size_t Rank>
  radii(const std::array<T, Rank>& sizes) : radii(std::make_from_tuple<radii>(sizes)) {}

  template <std::size_t Rank>
  radii(const extent<Rank>& sizes) : radii(sizes[0]) {
    count = Rank;
    for (std::size_t axis = 1; axis < Rank; ++axis) values[axis] = checked(sizes[axis]);
  }

  std::array<std::int64_t, detail::max_rank> values;
  std::size_t count;

 private:
  template <std::integral T>
  static std::int64_t checked(T radius) {
    return detail::checked_count(radius, "the radius of a window");
  }
};

/// Each index reads its neighbours within `radius`. `edge` is a rule above, or the value outside.
template <range R, class Edge = detail::edge_rule>
  requires std::same_as<Edge, detail::edge_rule> || std::convertible_to<Edge, detail::element_t<R>>
auto window(R&& source, const radii& radius, const Edge& edge = clamp_edge) {
  detail::window_kind<detail::const_storage_t<R>> made{
      {detail::const_storage_of(std::forward<R>(source))},
      radius.values,
      radius.count,
      clamp_edge,
      std::nullopt};
  if constexpr (std::same_as<Edge, detail::edge_rule>) {
    made.edge = edge;
  } else {
    made.outside = static_cast<detail::element_t<R>>(edge);
  }
  return made;
}

namespace detail {

template <class Op, template <class> class Functor>
inline constexpr bool is_instance = false;
template <class T, template <class> class Functor>
inline constexpr bool is_instance<Functor<T>, Functor> = true;

template <class Op>
consteval accumulation accumulation_of() {
  constexpr std::array matches{is_instance<Op, std::plus>,   is_instance<Op, minimum>,
                               is_instance<Op, maximum>,     is_instance<Op, std::bit_and>,
                               is_instance<Op, std::bit_or>, is_instance<Op, std::bit_xor>};
  constexpr auto position = std::ranges::find(matches, true) - matches.begin();
  static_assert(position < std::ssize(matches),
                "spanwise: accumulate takes std::plus, sw::minimum, sw::maximum, std::bit_and, "
                "std::bit_or or std::bit_xor; use parallel_reduce for other operators");
  return static_cast<accumulation>(position);
}

}  // namespace detail

/// Each index may combine values into any element, through `add(j, value)`.
template <detail::writable_range R, class Op = std::plus<>>
  requires std::is_arithmetic_v<detail::element_t<R>> && (!std::same_as<detail::element_t<R>, bool>)
auto accumulate(R&& target, Op /*op*/ = {}) {
  return detail::accumulate_kind<detail::storage_t<R>, detail::accumulation_of<Op>()>{
      {detail::storage_of(std::forward<R>(target))}};
}

}  // namespace spanwise
