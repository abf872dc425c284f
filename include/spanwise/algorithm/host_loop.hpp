#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../memory/kinds.hpp"
#include "../trace/adaptor.hpp"

namespace spanwise::detail {

/// What a body receives first: a count, or one for each axis.
template <std::size_t Rank, class Index>
using index_for = std::conditional_t<Rank == 1, Index, std::array<Index, Rank>>;

/// Calls `body` with lvalues, so that each parameter may be `auto` or `auto&`.
template <class Body, class... Values>
SPANWISE_LOOP_PART auto call_with_lvalues(Body& body, Values&&... values) {
  return body(values...);
}

/// Walks a chunk of the extent a row at a time, so that the compiler can vectorise the rows.
template <std::size_t Rank, bool HasWindow, bool Accumulates>
class host_walk {
 public:
  using position = host_position<Rank, false>;

  static constexpr bool is_one_loop = Rank == 1 && !HasWindow;
  static constexpr bool is_scalar_loop = is_one_loop && Accumulates;  // It cannot be vectorised.

  host_walk(const shape& space, const grid_place& in_grid, std::span<const argument> arguments)
      : space_(in_grid.grid(space)), rows_before_(in_grid.rows_before) {
    if constexpr (HasWindow) {
      for (const argument& each : arguments) {
        for (std::size_t axis = 0; axis < Rank; ++axis)
          reach_[axis] = std::max(reach_[axis], each.radius[axis]);
      }
    }
  }

  /// Calls `visit(position)` for each index in order.
  template <class Visit>
  SPANWISE_LOOP_PART void operator()(interval chunk, Visit visit) const {
    std::array<std::int64_t, Rank> at{};
    std::int64_t outer = chunk.first;
    for (std::size_t axis = row; axis > 0; outer /= space_.sizes[axis--])
      at[axis] = outer % space_.sizes[axis];
    at[0] = rows_before_ + outer;

    if constexpr (is_one_loop) return run<false>(chunk, chunk.first - at[0], at, visit);
    while (!chunk.empty()) {
      const std::int64_t start = chunk.first - at[row];
      interval rest = chunk.take(space_.sizes[row] - at[row]);
      const interval inner = HasWindow ? interior_of(at, start) & rest : interval{};
      // The edge before the interior, and then the one after it.
      for (bool has_inner = !inner.empty();; has_inner = false) {
        run<false>(has_inner ? rest.take(inner.first - rest.first) : rest, start, at, visit);
        if (!has_inner) break;
        if constexpr (HasWindow) run<true>(rest.take(inner.size()), start, at, visit);
      }
      at[row] = space_.sizes[row];
      for (std::size_t axis = row; axis > 0 && at[axis] == space_.sizes[axis]; ++at[--axis])
        at[axis] = 0;
    }
  }

 private:
  static constexpr std::size_t row = Rank - 1;

  /// The indices of a row that are clear of the edges. Its first index is `start`.
  [[nodiscard]] interval interior_of(const std::array<std::int64_t, Rank>& at,
                                     std::int64_t start) const {
    for (std::size_t axis = 0; axis < row; ++axis) {
      if (at[axis] < reach_[axis] || at[axis] >= space_.sizes[axis] - reach_[axis]) return {};
    }
    return {start + reach_[row], start + space_.sizes[row] - reach_[row]};
  }

  template <bool Interior, class Visit>
  SPANWISE_LOOP_PART static void run(interval part, std::int64_t row_start,
                                     std::array<std::int64_t, Rank> at, Visit& visit) {
    const auto step = [&](std::int64_t index) {
      at[row] = index - row_start;
      visit(host_position<Rank, Interior>{index, at});
    };
    if constexpr (Accumulates) {
      for (std::int64_t index = part.first; index < part.last; ++index) step(index);
    } else {
      SPANWISE_INDEPENDENT
      for (std::int64_t index = part.first; index < part.last; ++index) step(index);
    }
  }

  shape space_;
  std::int64_t rows_before_;
  std::array<std::int64_t, Rank> reach_{};
};

template <class View>
inline constexpr bool has_bytes = requires { requires sizeof(decltype(*View::first)) == 1; };

/// A body together with its views of one chunk.
template <std::size_t Rank, class Body, class... Views>
struct host_body {
  // A copy keeps captures in registers, since no store can alias it.
  static constexpr bool is_cheap =
      std::is_const_v<Body> && std::is_trivially_copy_constructible_v<Body> && sizeof(Body) <= 256;
  using held = std::conditional_t<is_cheap, std::remove_const_t<Body>, Body&>;

  /// As narrow as the elements, so that tests on them need no wider lanes.
  using flag = std::conditional_t<(has_bytes<Views> && ...), std::uint8_t, int>;

  held body;
  std::tuple<Views...> views;
  bool is_uncached;  // Prefetching slows the reading of what is in a cache already.

  SPANWISE_LOOP_PART void prefetch(interval part) const {
    const auto ask = [&](const auto& view) {
      if constexpr (requires { view.prefetch(part); }) view.prefetch(part);
    };
    if (is_uncached) std::apply([&](const auto&... view) { (ask(view), ...); }, views);
  }

  template <bool Interior>
  SPANWISE_LOOP_PART auto operator()(const host_position<Rank, Interior>& position) {
    index_for<Rank, std::int64_t> index;
    if constexpr (Rank == 1) {
      index = known_range<Interior>(position.at[0]);
    } else {
      index = position.at;
    }
    return std::apply(
        [&](const auto&... view) {
          return call_with_lvalues(static_cast<Body&>(body), index, view(position)...);
        },
        views);
  }

  /// Lets the compiler drop a test for the first index, which would take 64-bit lanes.
  template <bool Interior>
  SPANWISE_LOOP_PART static std::int64_t known_range(std::int64_t index) {
    constexpr bool is_positive = Interior && (requires { Views::keeps_first_index_out; } || ...);
    return is_positive && index < 1 ? 1 : index;
  }

  /// For a body with views, in one dimension.
  template <bool Interior, class Visitor>
  SPANWISE_LOOP_PART void visit(const host_position<1, Interior>& position,
                                const Visitor& visitor) {
    std::int64_t index = known_range<Interior>(position.index);
    std::apply([&](const auto&... view) { body.visit(visitor, index, view(position)...); }, views);
  }
};

/// Whether the body hands on the elements of an array as they are.
template <class HostBody>
concept passes_elements_on = std::derived_from<typename HostBody::held, adaptor<std::identity>>;

template <class HostBody, class T>
concept passes_values_on = passes_elements_on<HostBody> && requires(HostBody body) {
  { std::get<0>(body.views).first } -> std::convertible_to<const T*>;
};

}  // namespace spanwise::detail
