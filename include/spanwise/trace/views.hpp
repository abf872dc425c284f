#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <type_traits>

#include "../core/access.hpp"
#include "../core/error.hpp"
#include "../core/extent.hpp"
#include "control.hpp"
#include "select.hpp"

// What a recorded body receives for `blocks`, `segments`, `whole`, `accumulate` and `window`.

namespace spanwise::detail {

using recorded_index = value<std::int64_t>;

template <class X>
concept index_value =
    number<X> && std::convertible_to<plain_t<X>, std::int64_t> && !std::floating_point<plain_t<X>>;

inline void require(const value<bool>& condition, fault kind, node_id found, node_id bound) {
  recorder::current().emit(operation::require, scalar_type::none, condition.id(), found, bound,
                           static_cast<std::uint64_t>(kind));
}

/// Makes the call throw unless `position` lies in [0, size).
template <index_value J, number Size>
SPANWISE_INLINE void check_index(const J& position, const Size& size) {
  const auto found = cast<std::int64_t>(position);
  if constexpr (recorded_scalar<J>) {
    const recorded_index bound = lift<std::int64_t>(size);
    require(cast<std::uint64_t>(found) < cast<std::uint64_t>(bound), fault::index, found.id(),
            bound.id());
  } else if (SPANWISE_IS_LITERAL(found < 0)  // Then a loop up to `size` can drop both halves.
                 ? found < 0 || found >= size
                 : cast<std::uint64_t>(found) >= cast<std::uint64_t>(size)) {
    throw_fault(fault::index, found, size);
  }
}

/// A run of elements in one argument.
class recorded_run {
 public:
  /// `length` is the run's size if the host knows it, which spares the device some checks.
  recorded_run(std::uint16_t argument, const recorded_index& first, const recorded_index& size,
               std::optional<std::int64_t> length, bool checked)
      : argument_(argument),
        first_(first.id()),
        size_(size.id()),
        length_(length),
        checked_(checked) {}

  [[nodiscard]] recorded_index size() const { return recorded_index(from_node{size_}); }

 protected:
  /// The position in the argument of the run's element j.
  template <index_value J>
  [[nodiscard]] SPANWISE_INLINE node_id locate(const J& j) const {
    const recorded_index offset = lift<std::int64_t>(j);
    if constexpr (!recorded_scalar<J>) {
      if (length_) {
        const auto plain = static_cast<std::int64_t>(j);
        if (checked_ && (plain < 0 || plain >= *length_))
          throw_fault(fault::index, plain, *length_);
        return position(offset, false);
      }
    }
    return position(offset, checked_);
  }

  [[nodiscard]] std::uint16_t argument() const { return argument_; }

 private:
  [[nodiscard]] node_id position(const recorded_index& offset, bool check) const {
    if (check) check_index(offset, size());
    return (recorded_index(from_node{first_}) + offset).id();
  }

  std::uint16_t argument_;
  node_id first_;
  node_id size_;
  std::optional<std::int64_t> length_;
  bool checked_;
};

template <class T>
class recorded_span : public recorded_run {
 public:
  using value_type = std::remove_const_t<T>;
  using reference = std::conditional_t<std::is_const_v<T>, const recorded_t<T>, recorded_t<T>>&;

  explicit recorded_span(const recorded_run& run) : recorded_run(run) {}

  /// A real reference, so that `auto` copies and `auto&` aliases, as they do on the host.
  template <index_value J>
  SPANWISE_INLINE reference operator[](const J& j) const {
    return element(locate(j));
  }

 private:
  [[nodiscard]] reference element(node_id position) const {
    auto* bound = new (recorder::current().allocate(sizeof(recorded_t<T>))) recorded_t<T>{};
    for_each_leaf(*bound, [&](auto& leaf, std::size_t offset) {
      recorder::discharge(leaf.cell());
      leaf.cell() = {position, cell::in_memory, static_cast<std::uint32_t>(offset), argument()};
    });
    return *bound;
  }
};

template <scalar T, accumulation Rule>
class recorded_accumulator : public recorded_run {
 public:
  explicit recorded_accumulator(const recorded_run& run) : recorded_run(run) {}

  template <index_value J, number X>
  SPANWISE_INLINE void add(const J& j, const X& amount) const {
    const node_id position = locate(j);
    recorder::current().emit(operation::accumulate, scalar_type_of<T>(), position,
                             node_as<T>(amount), no_node, static_cast<std::uint64_t>(Rule),
                             argument());
  }
};

template <class T, std::size_t Rank>
class recorded_window {
 public:
  /// `outside` is the value past the edges, or null if an edge rule applies.
  recorded_window(std::uint16_t argument, const std::array<std::int64_t, max_rank>& radius,
                  const T* outside, bool checked)
      : argument_(argument), radius_(radius), outside_(outside), checked_(checked) {}

  template <index_value... Offsets>
  SPANWISE_INLINE recorded_t<T> operator()(Offsets... offsets) const {
    static_assert(sizeof...(Offsets) == Rank,
                  "spanwise: give a window one offset for each axis of the extent");
    std::array<node_id, max_rank> nodes{no_node, no_node, no_node};
    std::size_t axis = 0;
    ((nodes[axis] = checked_offset(offsets, radius_[axis]), ++axis), ...);
    return read(nodes);
  }

 private:
  template <class Offset>
  [[nodiscard]] SPANWISE_INLINE node_id checked_offset(Offset offset, std::int64_t radius) const {
    if constexpr (recorded_scalar<Offset>) {
      const recorded_index steps = lift<std::int64_t>(offset);
      if (checked_) {
        const recorded_index bound = uniform(radius);
        require(cast<bool>((steps >= -bound) & (steps <= bound)), fault::window_offset, steps.id(),
                bound.id());
      }
      return steps.id();
    } else {
      const auto steps = static_cast<std::int64_t>(offset);
      if (steps < -radius || steps > radius) throw_fault(fault::window_offset, steps, radius);
      return node_as<std::int64_t>(steps);
    }
  }

  [[nodiscard]] recorded_t<T> read(const std::array<node_id, max_rank>& offsets) const {
    recorded_t<T> neighbour = record_leaves<T>(operation::neighbour, argument_, offsets);
    if (outside_ == nullptr) return neighbour;
    const auto inside = record<bool>(operation::inside, offsets[0], offsets[1], offsets[2]);
    return select(inside, neighbour, *outside_);
  }

  std::uint16_t argument_;
  std::array<std::int64_t, max_rank> radius_;
  const T* outside_;
  bool checked_;
};

}  // namespace spanwise::detail
