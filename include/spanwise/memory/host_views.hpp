#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/error.hpp"
#include "../core/extent.hpp"
#include "../trace/views.hpp"
#include "accumulator.hpp"

// What a body receives on the host for `blocks`, `segments`, `whole`, `accumulate` and `window`.

namespace spanwise::detail {

/// Finds each index's own element.
template <class T>
struct host_element {
  T* first;

  template <class Position>
  T& operator()(const Position& position) const {
    return first[position.index];
  }

  SPANWISE_INLINE void prefetch(interval part) const { detail::prefetch(first, part); }
};

template <class T, bool Checked>
class host_span {
 public:
  using value_type = std::remove_const_t<T>;

  host_span(T* first, std::int64_t size) : first_(first), size_(size) {}

  [[nodiscard]] std::int64_t size() const { return size_; }

  template <index_value J>
  T& operator[](const J& j) const {
    const auto position = static_cast<std::int64_t>(j);
    if constexpr (Checked) check_index(position, size_);
    return first_[position];
  }

 private:
  T* first_;
  std::int64_t size_;
};

template <class T, accumulation Rule, bool Checked>
class host_accumulator {
 public:
  host_accumulator(T* copy, std::int64_t size, bool shared) : copy_(copy, size), shared_(shared) {}

  [[nodiscard]] std::int64_t size() const { return copy_.size(); }

  template <index_value J, number X>
  void add(const J& j, const X& amount) const {
    T& target = copy_[j];
    if (!shared_) {
      target = accumulated<Rule>(target, static_cast<T>(amount));
      return;
    }
    const std::atomic_ref<T> atomic(target);
    T seen = atomic.load(std::memory_order_relaxed);
    while (!atomic.compare_exchange_weak(seen, accumulated<Rule>(seen, static_cast<T>(amount)),
                                         std::memory_order_relaxed)) {
    }
  }

 private:
  host_span<T, Checked> copy_;
  bool shared_;
};

constexpr std::int64_t apply_edge(edge_rule rule, std::int64_t position, std::int64_t size) {
  if (position >= 0 && position < size) return position;
  if (rule == edge_rule::clamp || size == 1) return position < 0 ? 0 : size - 1;
  const std::int64_t period = rule == edge_rule::wrap ? size : 2 * size - 2;
  const std::int64_t folded = (position % period + period) % period;
  return folded < size ? folded : period - folded;
}

/// Tells `told` at its end whether an offset has strayed. Until then that can stay in a register.
struct stray_note {
  explicit stray_note(bool* target) : told(target) {}
  stray_note(const stray_note&) = default;
  stray_note& operator=(const stray_note&) = delete;
  ~stray_note() {
    if (strays != 0) *told = true;
  }

  bool* told;
  int strays = 0;
};

/// What all indices' windows on one argument share.
template <class T>
struct window_frame {
  const T* elements;
  shape space;          // The whole grid.
  std::int64_t origin;  // The grid's index at `elements`.
  interval held;        // Around `elements`. Under the wrap rule it may reach past the grid's ends.
  std::array<std::int64_t, max_rank> radius;
  edge_rule edge;
  const T* outside;         // The value past the edges, or null.
  mutable stray_note note;  // Of interior offsets beyond the radius.
};

/// An interior window has no edge within its radius. It notes a stray offset instead of throwing,
/// which keeps its loop free of exits, so that it vectorises.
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
    std::int64_t position = 0;
    bool inside = true;
    std::size_t axis = 0;
    const auto step = [&](std::int64_t offset) {
      const std::int64_t radius = frame_.radius[axis];
      const std::int64_t size = frame_.space.sizes[axis];
      const bool strays = offset < -radius || offset > radius;
      if constexpr (Interior) {
        frame_.note.strays |= strays ? 1 : 0;
        position = position * size + (strays ? 0 : offset);
      } else {
        if (strays) throw_fault(fault::window_offset, offset, radius);
        const std::int64_t moved = at_[axis] + offset;
        inside = inside && moved >= 0 && moved < size;
        position = position * size + apply_edge(frame_.edge, moved, size);
      }
      ++axis;
    };
    (step(static_cast<std::int64_t>(given)), ...);
    if constexpr (Interior) return frame_.elements[index_ + position];
    position -= frame_.origin;
    if (position < frame_.held.first) position += frame_.space.count();
    if (position >= frame_.held.last) position -= frame_.space.count();
    return inside || frame_.outside == nullptr ? frame_.elements[position] : *frame_.outside;
  }

 private:
  const window_frame<T>& frame_;
  std::int64_t index_;
  std::array<std::int64_t, Rank> at_;
};

}  // namespace spanwise::detail
