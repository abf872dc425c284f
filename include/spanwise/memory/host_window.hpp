#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "host_views.hpp"

// What a body receives on the host for `window`.

namespace spanwise::detail {

constexpr std::int64_t apply_edge(edge_rule rule, std::int64_t position, std::int64_t size) {
  if (position >= 0 && position < size) return position;
  if (rule == edge_rule::clamp || size == 1) return position < 0 ? 0 : size - 1;
  const std::int64_t period = rule == edge_rule::wrap ? size : 2 * size - 2;
  const std::int64_t folded = (position % period + period) % period;
  return folded < size ? folded : period - folded;
}

constexpr bool is_within(std::int64_t offset, std::int64_t radius) {
  return static_cast<std::uint64_t>(offset) + static_cast<std::uint64_t>(radius) <=
         2 * static_cast<std::uint64_t>(radius);
}

/// Tells `told` at its end whether an offset has strayed. Until then that can stay in registers.
class stray_note {
 public:
  stray_note(bool* told, const std::array<std::int64_t, max_rank>& radius)
      : told_(told), radius_(radius) {}
  stray_note(const stray_note&) = default;
  stray_note& operator=(const stray_note&) = delete;
  ~stray_note() {
    const auto overstepped = [&](std::size_t axis) {
      return has_stepped_[axis] != 0 && radius_[axis] == 0;
    };
    if (strays_ != 0 || overstepped(0) || overstepped(1) || overstepped(2)) *told_ = true;
  }

  /// The offset, or 0 if it strays. It has no branch, and costs a loop nothing for -1, 0 or 1.
  SPANWISE_LOOP_PART std::int64_t within(std::int64_t offset, std::int64_t radius,
                                         std::size_t axis) {
    const bool fits = is_within(offset, radius);
    if (!SPANWISE_IS_LITERAL(offset) || offset < -1 || offset > 1) {
      strays_ |= fits ? 0 : 1;
    } else if (offset != 0) {
      has_stepped_[axis] = 1;
    }
    return offset & -std::int64_t{fits};
  }

 private:
  bool* told_;
  std::array<std::int64_t, max_rank> radius_;
  std::array<int, max_rank> has_stepped_{};
  int strays_ = 0;
};

/// Where an offset that leaves the grid comes to, from index 0 of a window's range.
template <std::size_t Rank, class... Numbers>
[[nodiscard]] SPANWISE_NOINLINE std::int64_t past_edge(const host_setting& call,
                                                       const argument& window,
                                                       Numbers... place_and_offsets) {
  const std::array numbers{place_and_offsets...};
  const auto at = std::span(numbers).first(Rank);
  const auto offsets = std::span(numbers).last(Rank);
  const shape grid = call.in_grid.grid(call.space);
  std::int64_t position = 0;
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    position = position * grid.sizes[axis] +
               apply_edge(window.edge, at[axis] + offsets[axis], grid.sizes[axis]) -
               (axis == 0 ? call.in_grid.rows_before : 0);
    count *= grid.sizes[axis];
  }
  // Under the wrap rule, a halo may lie beyond the grid's other end.
  if (position < -window.skipped) return position + count;
  return position >= window.data.size - window.skipped ? position - count : position;
}

/// What all indices' windows on one argument share. Nothing takes its address.
template <class T>
struct window_frame {
  const T* elements;
  shape space;  // The whole grid.
  std::array<std::int64_t, max_rank> radius;
  const host_setting* call;
  const argument* window;
  const T* outside;  // The value past the edges, or null.
  bool clamps;
  mutable stray_note note;  // Of offsets beyond the radius.
};

/// An interior window has no edge within its radius. A stray offset is noted instead of thrown,
/// which keeps a loop free of exits, so that it vectorises.
template <class T, std::size_t Rank, bool Interior>
class host_window {
 public:
  host_window(const window_frame<T>& frame, std::int64_t index,
              const std::array<std::int64_t, Rank>& at)
      : frame_(frame), index_(index), at_(at) {}

  template <index_value... Offsets>
  T operator()(const Offsets&... given) const {
    static_assert(sizeof...(Offsets) == Rank,
                  "spanwise: give a window one offset for each axis of the extent");
    return at_offsets(std::make_index_sequence<Rank>{}, static_cast<std::int64_t>(given)...);
  }

 private:
  /// Arrays of offsets would go through memory.
  template <std::size_t... Axis, class... Offsets>
  [[nodiscard]] SPANWISE_LOOP_PART T at_offsets(std::index_sequence<Axis...> /*all*/,
                                                Offsets... offsets) const {
    std::int64_t step = 0;
    bool leaves_grid = false;
    ((offsets = frame_.note.within(offsets, frame_.radius[Axis], Axis)), ...);
    const auto move = [&](std::size_t axis, std::int64_t offset) {
      const std::int64_t size = frame_.space.sizes[axis];
      if (!Interior && offset != 0 &&
          static_cast<std::uint64_t>(at_[axis] + offset) >= static_cast<std::uint64_t>(size)) {
        leaves_grid = true;
        offset = (offset < 0 ? 0 : size - 1) - at_[axis];
      }
      step = step * size + offset;
    };
    (move(Axis, offsets), ...);
    if (leaves_grid && !frame_.clamps) [[unlikely]] {
      if (frame_.outside != nullptr) return *frame_.outside;
      return frame_
          .elements[past_edge<Rank>(*frame_.call, *frame_.window, at_[Axis]..., offsets...)];
    }
    return frame_.elements[index_ + step];
  }

  const window_frame<T>& frame_;
  std::int64_t index_;
  std::array<std::int64_t, Rank> at_;
};

}  // namespace spanwise::detail
