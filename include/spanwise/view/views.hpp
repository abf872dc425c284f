#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include "computed.hpp"
#include "stored.hpp"

/// Views refer to their ranges, and cost nothing until an algorithm takes them.
namespace spanwise::views {

/// The integers from `first` up to `last`.
template <std::integral First, std::integral Last, class T = std::common_type_t<First, Last>>
auto iota(First first, Last last) {
  if (std::cmp_less(+last, +first))
    throw argument_error(detail::text("views::iota cannot count from ", first, " up to ", last));
  const auto count = static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first);
  return detail::iota_view<T>({static_cast<T>(first)},
                              detail::checked_count(count, "the size of views::iota"));
}

/// `function(source[i])`.
template <sequence S, std::copy_constructible F>
auto transform(S&& source, F function) {
  return detail::transform_view(detail::view_of(std::forward<S>(source)),
                                detail::generic(std::move(function)));
}

/// Tuples of the elements of sequences that have one length.
template <sequence First, sequence... Rest>
auto zip(First&& first, Rest&&... rest) {
  for (const std::int64_t size : {std::ssize(first), std::ssize(rest)...}) {
    if (size != std::ssize(first)) {
      throw argument_error(detail::text("views::zip needs ranges of one length, but has ",
                                        std::ssize(first), " and ", size, " elements"));
    }
  }
  return detail::zip_view<detail::view_t<First>, detail::view_t<Rest>...>(
      detail::view_of(std::forward<First>(first)), detail::view_of(std::forward<Rest>(rest))...);
}

/// The elements from `first` up to `last`. A slice of a range is a range.
template <sequence S, std::integral First, std::integral Last>
auto slice(S&& source, First first, Last last) {
  if (std::cmp_less(first, 0) || std::cmp_less(last, first) ||
      std::cmp_less(std::ssize(source), last)) {
    throw argument_error(detail::text("a slice from ", first, " to ", last, " does not fit in ",
                                      std::ssize(source), " elements"));
  }
  const auto start = static_cast<std::int64_t>(first);
  return detail::view_of(std::forward<S>(source))
      .part(start, static_cast<std::int64_t>(last) - start);
}

/// Elements 0, `step`, 2 * `step` and so on.
template <sequence S, std::integral Step>
auto strided(S&& source, Step step) {
  if (step < 1) throw argument_error(detail::text("a stride must be at least 1, not ", step));
  const std::int64_t longest = std::max<std::int64_t>(std::ssize(source), 1);
  return detail::view_of(std::forward<S>(source))
      .every(std::cmp_less(longest, step) ? longest : static_cast<std::int64_t>(step));
}

/// The rows of a grid, one after the other. In `source` they start `pitch` elements apart.
template <range R, std::integral Pitch>
auto grid(R&& source, const extent<2>& size, Pitch pitch) {
  return detail::grid_view<detail::storage_t<R>>(detail::storage_of(std::forward<R>(source)), size,
                                                 detail::checked_count(pitch, "a pitch"));
}

template <range R>
auto grid(R&& source, const extent<2>& size) {
  return views::grid(std::forward<R>(source), size, size[1]);
}

}  // namespace spanwise::views
