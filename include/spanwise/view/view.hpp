#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../memory/kinds.hpp"

// A view is a tree over arrays, its leaves. Engines see only the leaves (`leaves<Reach>()`), and
// the body gets what the view's `accessor()` computes from them, so any chain is one kernel.
// `part(first, count)` and `every(step)` select elements by passing the choice down to the leaves.

namespace spanwise {
namespace detail {

/// What one index does to a view.
enum class reach : std::uint8_t {
  own,       // Reads its element, and writes it if it is not const.
  input,     // Reads its element.
  output,    // Assigns its element.
  adjacent,  // Reads its element and the one before.
  lookup,    // Reads any element.
  target,    // Assigns any element.
  append,    // Assigns the next free element.
};

constexpr bool only_reads(reach way) {
  return way == reach::input || way == reach::adjacent || way == reach::lookup;
}

struct view_base {};

template <class V>
concept view = std::derived_from<std::remove_cvref_t<V>, view_base>;

/// A leaf that the accessor indexes. Its positions are valid by construction, so none is checked.
template <class Storage, argument_kind Kind>
struct indexed_kind : basic_kind<Storage, Kind> {
  using typename indexed_kind::basic_kind::element;

  detail::spacing spacing{};
  appending appends = appending::none;

  void describe(argument* to) const {
    indexed_kind::basic_kind::describe(to);
    to->spacing = spacing;
    to->block = std::max<std::int64_t>(1, spacing.step * spacing.pitch / spacing.columns);
    to->appends = appends;
    to->surely_writes = Kind == argument_kind::whole && to->use.writes;
  }

  template <bool Checked>
  [[nodiscard]] auto on_host(host_setting& call, std::size_t k) const {
    return [all = host_span<element, false>(this->elements(call.arguments[k]), this->data.size)](
               const auto&) { return all; };
  }

  template <std::size_t Rank>
  [[nodiscard]] auto recorded(const recorded_setting& call, std::size_t k) const {
    return recorded_span<element>({call.id(k), {}, {}, std::nullopt, false});
  }
};

/// A window that is asked only for its own element and the one before.
template <class Storage>
struct adjacent_kind : window_kind<Storage> {
  explicit adjacent_kind(const Storage& all)
      : window_kind<Storage>{{all}, {1, 0, 0}, 1, edge_rule::clamp, std::nullopt} {}

  struct on_chunk {
    static constexpr bool keeps_first_index_out = true;  // Of the interior.

    const typename adjacent_kind::plain* first;

    SPANWISE_LOOP_PART void prefetch(interval part) const { detail::prefetch(first, part); }

    template <bool Interior>
    auto operator()(const host_position<1, Interior>& position) const {
      return [own = first + position.index, is_first = !Interior && position.index == 0](
                 int offset) { return own[is_first ? 0 : offset]; };
    }
  };

  template <bool Checked>
  [[nodiscard]] on_chunk on_host(host_setting& call, std::size_t k) const {
    return {this->elements(call.arguments[k])};
  }
};

template <reach Way, class Storage>
auto storage_for(Storage data) {
  if constexpr (only_reads(Way)) {
    return typed_storage<const typename Storage::element, Storage::lasting>{data};
  } else {
    return data;
  }
}

// An accessor is asked for the element at one of three places. `position()` is its number in the
// view, and `of(leaf)` finds it in a contiguous leaf.

template <class Index>
struct own_place {
  const Index& index;
  const shape& space;

  [[nodiscard]] SPANWISE_LOOP_PART auto position() const {
    if constexpr (array_like<Index>) {
      auto linear = index[0];
      for (std::size_t axis = 1; axis < index.size(); ++axis)
        linear = linear * space.sizes[axis] + index[axis];
      return linear;
    } else {
      return index;
    }
  }

  template <class Leaf>
  SPANWISE_LOOP_PART Leaf& of(Leaf& leaf) const {
    return leaf;  // NOLINT(*-return-const-ref-from-parameter): the body's caller holds it
  }
};

/// The first element stands in for the one before it.
template <class Index, int Offset>
struct adjacent_place {
  const Index& index;

  [[nodiscard]] SPANWISE_LOOP_PART auto position() const {
    return spanwise::max(index + constant<Offset>, constant<0>);
  }

  template <class Leaf>
  SPANWISE_LOOP_PART auto of(Leaf& leaf) const {
    return leaf(constant<Offset>);
  }
};

template <class Index>
struct any_place {
  const Index& index;

  [[nodiscard]] SPANWISE_LOOP_PART const Index& position() const { return index; }

  template <class Leaf>
  SPANWISE_LOOP_PART decltype(auto) of(Leaf& leaf) const {
    return leaf[index];
  }
};

/// Where each of several runs with these lengths starts, and last their total.
template <std::size_t... Lengths>
inline constexpr auto starts_of = [] {
  std::array<std::size_t, sizeof...(Lengths) + 1> sums{0, Lengths...};
  for (std::size_t k = 1; k < sums.size(); ++k) sums[k] += sums[k - 1];
  return sums;
}();

template <class... Accessors>
inline constexpr auto leaf_starts = starts_of<Accessors::leaf_count...>;

}  // namespace detail

/// A range, or a view from `sw::views`.
template <class S>
concept sequence = range<S> || detail::view<S>;

}  // namespace spanwise
