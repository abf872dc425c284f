#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "value.hpp"

// A pair, tuple, array or struct is recorded as the same aggregate of recorded scalars, its leaves.
// Devices see only leaves and their byte offsets, so any layout and padding works.

/// Global, so that lookup finds a SPANWISE_STRUCT there as well as in the struct's own namespace.
template <class T>
struct spanwise_struct_tag {};

namespace spanwise::detail {

template <class T>
concept described_struct = requires { spanwise_describe(spanwise_struct_tag<T>{}); };

template <class X>
concept recorded_struct = requires { typename X::spanwise_plain; };

template <class T>
struct recorded_of {
  static_assert(scalar<T>,
                "spanwise: describe this type with SPANWISE_STRUCT(type, fields...): a device "
                "takes arithmetic types up to 64 bits, pairs, tuples, arrays and such structs");
  using type = value<T>;
};

template <class T>
using recorded_t = typename recorded_of<std::remove_cv_t<T>>::type;

template <described_struct T>
struct recorded_of<T> {
  using type = typename decltype(spanwise_describe(spanwise_struct_tag<T>{}))::type;
};
template <recorded_struct X>
struct plain_of<X> {
  using type = typename X::spanwise_plain;
};

template <class A, class B>
struct recorded_of<std::pair<A, B>> {
  using type = std::pair<recorded_t<A>, recorded_t<B>>;
};
template <class A, class B>
struct plain_of<std::pair<A, B>> {
  using type = std::pair<plain_t<A>, plain_t<B>>;
};

template <class... Ts>
struct recorded_of<std::tuple<Ts...>> {
  using type = std::tuple<recorded_t<Ts>...>;
};
template <class... Xs>
struct plain_of<std::tuple<Xs...>> {
  using type = std::tuple<plain_t<Xs>...>;
};

template <class T, std::size_t N>
struct recorded_of<std::array<T, N>> {
  using type = std::array<recorded_t<T>, N>;
};
template <class X, std::size_t N>
struct plain_of<std::array<X, N>> {
  using type = std::array<plain_t<X>, N>;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): users' structs have them
template <class T, std::size_t N>
struct recorded_of<T[N]> {
  using type = recorded_t<T>[N];
};
template <class X, std::size_t N>
struct plain_of<X[N]> {
  using type = plain_t<X>[N];
};
// NOLINTEND(modernize-avoid-c-arrays)

template <class X>
inline constexpr bool has_recorded_leaf = recorded_scalar<X> || recorded_struct<X>;
template <class A, class B>
inline constexpr bool has_recorded_leaf<std::pair<A, B>> = has_recorded_leaf<std::tuple<A, B>>;
template <class... Xs>
inline constexpr bool has_recorded_leaf<std::tuple<Xs...>> =
    (has_recorded_leaf<std::remove_cvref_t<Xs>> || ...);
template <class X, std::size_t N>
inline constexpr bool has_recorded_leaf<std::array<X, N>> = has_recorded_leaf<X>;

template <class... Xs>
concept any_recorded =
    (has_recorded_leaf<std::remove_all_extents_t<std::remove_cvref_t<Xs>>> || ...);

template <class X>
concept array_like = requires(X& x) { std::size(x); };

template <std::size_t Count, class Action>
void for_each_position(Action&& action) {
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    (action(std::integral_constant<std::size_t, K>{}), ...);
  }(std::make_index_sequence<Count>{});
}

template <class Tuple, std::size_t K>
std::size_t tuple_offset() {
  const Tuple sample{};
  return static_cast<std::size_t>(
      reinterpret_cast<const char*>(std::addressof(std::get<K>(sample))) -
      reinterpret_cast<const char*>(&sample));
}

/// Calls `action(leaf, offset)` for each leaf of a recorded value.
template <class X, class Action>
void for_each_leaf(X& recorded, Action&& action, std::size_t offset = 0) {
  if constexpr (recorded_scalar<X>) {
    action(recorded, offset);
  } else if constexpr (recorded_struct<X>) {
    constexpr auto offsets = X::spanwise_offsets();
    const auto fields = recorded.spanwise_fields();
    for_each_position<offsets.size()>(
        [&](auto k) { for_each_leaf(std::get<k>(fields), action, offset + offsets[k]); });
  } else if constexpr (array_like<X>) {
    for (auto& item : recorded) {
      for_each_leaf(item, action, offset);
      offset += sizeof(plain_t<decltype(item)>);
    }
  } else {
    for_each_position<std::tuple_size_v<X>>([&](auto k) {
      for_each_leaf(std::get<k>(recorded), action, offset + tuple_offset<plain_t<X>, k>());
    });
  }
}

/// Converts each part of `source`, plain or recorded, into the same part of `target`.
template <class X, class Source>
SPANWISE_INLINE void assign(X& target, const Source& source) {
  if constexpr (recorded_scalar<X>) {
    write_cell(target.cell(), scalar_type_of<plain_t<X>>(), node_as<plain_t<X>>(source));
  } else if constexpr (recorded_struct<X>) {
    target = source;
  } else if constexpr (array_like<X>) {
    for (std::size_t k = 0; k < std::size(target); ++k) assign(target[k], source[k]);
  } else {
    for_each_position<std::tuple_size_v<X>>(
        [&](auto k) { assign(std::get<k>(target), std::get<k>(source)); });
  }
}

/// `source` as a wholly recorded T.
template <class T, class Source>
SPANWISE_INLINE recorded_t<T> lift(const Source& source) {
  if constexpr (scalar<T>) {
    return value<T>(from_node{node_as<T>(source)});
  } else {
    recorded_t<T> lifted{};
    assign(lifted, source);
    return lifted;
  }
}

/// A recorded T whose leaves are the nodes `op`, with the leaf's offset as their immediate.
template <class T>
recorded_t<T> record_leaves(operation op, std::uint16_t argument,
                            std::array<node_id, 3> operands = {no_node, no_node, no_node},
                            std::size_t first_offset = 0) {
  recorded_t<T> recorded{};
  for_each_leaf(
      recorded,
      [&]<class Leaf>(value<Leaf>& leaf, std::size_t offset) {
        leaf.cell().node =
            recorder::current().emit({op, scalar_type_of<Leaf>(), argument, operands, offset});
      },
      first_offset);
  return recorded;
}

/// A plain struct on its way into a recorded one. Braces cannot make one, so they mean the fields.
template <class T>
class plain_struct {
 public:
  template <std::same_as<T> U>
  plain_struct(const U& plain) : bytes_(reinterpret_cast<const char*>(std::addressof(plain))) {}

  template <class X>
  void assign_to(X& target) const {
    for_each_leaf(target, [&]<class Leaf>(value<Leaf>& leaf, std::size_t offset) {
      Leaf plain;
      std::memcpy(&plain, bytes_ + offset, sizeof plain);
      leaf = value<Leaf>(from_node{
          recorder::current().host_value(scalar_type_of<Leaf>(), bits_of(plain), false,
                                         bytes_ + offset - recorder::current().closure())});
    });
  }

 private:
  const char* bytes_;
};

}  // namespace spanwise::detail
