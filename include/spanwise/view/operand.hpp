#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../memory/arguments.hpp"
#include "../memory/validation.hpp"
#include "views.hpp"

// An operand is an argument kind, or a view together with what the body does to it.

namespace spanwise {
namespace detail {

/// What a body gets for a view in which it may pick any element. Positions are not checked.
template <class Accessor, std::size_t First, class Leaves>
struct indexable {
  const Accessor& accessor;
  Leaves& leaves;

  template <class J>
  SPANWISE_LOOP_PART decltype(auto) operator[](const J& j) const {
    const auto position = cast<std::int64_t>(j);
    return accessor.template get<First>(any_place<decltype(position)>{position}, leaves);
  }
};

/// Turns a view's leaves into what the body receives.
template <reach Way, class Accessor>
struct view_port {
  static constexpr std::size_t leaf_count = Accessor::leaf_count;

  Accessor accessor;
  std::int64_t size;

  [[nodiscard]] bool fits(const shape& space) const {
    return Way > reach::adjacent || size == space.count();
  }

  template <std::size_t First, class Index, class Leaves>
  [[nodiscard]] SPANWISE_LOOP_PART decltype(auto) get(const own_place<Index>& at,
                                                      Leaves& leaves) const {
    if constexpr (Way <= reach::output) {
      return accessor.template get<First>(at, leaves);
    } else if constexpr (Way == reach::adjacent) {
      return std::pair{accessor.template get<First>(adjacent_place<Index, -1>{at.index}, leaves),
                       accessor.template get<First>(adjacent_place<Index, 0>{at.index}, leaves)};
    } else {
      return indexable<Accessor, First, Leaves>{accessor, leaves};
    }
  }
};

template <reach Way, class View>
struct view_operand {
  View source;

  [[nodiscard]] auto leaves() const { return source.template leaves<Way>(); }
  [[nodiscard]] auto port() const {
    return view_port<Way, decltype(source.accessor())>{source.accessor(), std::ssize(source)};
  }
};

/// An array's own element needs no accessor.
template <reach Way, sequence S>
auto operand(S&& source) {
  if constexpr (range<S> && Way <= reach::output) {
    return std::get<0>(view_of(std::forward<S>(source)).template leaves<Way>());
  } else {
    return view_operand<Way, view_t<S>>{view_of(std::forward<S>(source))};
  }
}

template <sequence S>
  requires(!range<S>)
auto input(S&& source) {
  return operand<reach::input>(source);
}

template <writable_sequence S>
  requires(!range<S>)
auto output(S&& target) {
  return operand<reach::output>(target);
}

template <sequence S>
  requires(!range<S>)
auto kind_of(S&& given) {
  return operand<reach::own>(given);
}

template <class Operand>
auto leaves_of(const Operand& given) {
  if constexpr (wrapped_argument<Operand>) {
    return std::tuple(given);
  } else {
    return given.leaves();
  }
}

template <class Operand>
auto port_of(const Operand& given) {
  if constexpr (wrapped_argument<Operand>) {
    return array_accessor{};
  } else {
    return given.port();
  }
}

template <class Operand>
shape shape_of_operand(const Operand& given) {
  if constexpr (wrapped_argument<Operand>) {
    return extent{given.data.size}.shape();
  } else {
    return extent{given.source.size()}.shape();
  }
}

/// Takes the leaves of a call's operands, and gives `Body` one value for each operand.
template <class Body, class... Ports>
class viewing_body : checks_itself {
 public:
  viewing_body(Body wrapped, const shape& space, const Ports&... ports)
      : body(std::move(wrapped)), space_(space), ports_(ports...) {}

  template <class Index, class... Leaves>
  SPANWISE_LOOP_PART auto operator()(Index& index, Leaves&&... leaves) const {
    return visit([&](Index& at, const auto&... get) { return call(at, get...); }, index, leaves...);
  }

  /// Calls `visitor(index, get...)`, where each `get()` computes one operand's value.
  template <class Visitor, class Index, class... Leaves>
  SPANWISE_LOOP_PART auto visit(const Visitor& visitor, Index& index, Leaves&&... leaves) const {
    const std::tuple<Leaves&...> all(leaves...);
    return visit_each(visitor, index, all, std::index_sequence_for<Ports...>{});
  }

  /// The operand that a leaf belongs to, from 1.
  static constexpr int number_of(std::size_t leaf) {
    return static_cast<int>(std::ranges::upper_bound(starts, leaf) - starts.begin());
  }

  void check_lengths() const {
    for_each_position<sizeof...(Ports)>([&](auto k) {
      if constexpr (const auto& port = std::get<k>(ports_); requires { port.size; }) {
        if (!port.fits(space_))
          refuse_length(static_cast<int>(k + 1), port.size, "elements", space_,
                        text(space_.count()));
      }
    });
  }

  mutable Body body;  // `host` takes mutable callables too.

 private:
  static constexpr auto starts = leaf_starts<Ports...>;

  template <class Visitor, class Index, class Leaves, std::size_t... K>
  SPANWISE_LOOP_PART auto visit_each(const Visitor& visitor, Index& index, Leaves& leaves,
                                     std::index_sequence<K...> /*all*/) const {
    [[maybe_unused]] const own_place<Index> at{index, space_};
    return visitor(index, getter<K, Index, Leaves>{std::get<K>(ports_), at, leaves}...);
  }

  template <std::size_t K, class Index, class Leaves>
  struct getter {
    const std::tuple_element_t<K, std::tuple<Ports...>>& port;
    const own_place<Index>& at;
    Leaves& leaves;

    SPANWISE_LOOP_PART decltype(auto) operator()() const {
      return port.template get<starts[K]>(at, leaves);
    }
  };

  template <class Index, class... Getters>
  SPANWISE_LOOP_PART auto call(Index& index, const Getters&... get) const {
    if constexpr (requires { Body::takes_getters; }) {
      return body(index, get...);
    } else {
      return [&](auto&&... values) { return call_user(body, index, values...); }(get()...);
    }
  }

  shape space_;
  std::tuple<Ports...> ports_;
};

/// Whether a body says that sharing it between engines cannot pay.
template <class Body>
inline constexpr bool is_unshared = requires { requires Body::runs_alone; };
template <class Body, class... Ports>
inline constexpr bool is_unshared<viewing_body<Body, Ports...>> = is_unshared<Body>;

/// Calls `action(body, kinds...)` with the operands' leaves, and a body that takes those.
template <class Action, class Body, class... Operands>
auto with_leaves(Action action, const shape& space, Body body, const Operands&... operands) {
  if constexpr ((wrapped_argument<Operands> && ...) && !requires { Body::takes_getters; }) {
    return action(std::move(body), operands...);
  } else {
    return std::apply(
        [&](const auto&... kinds) {
          return action(viewing_body<Body, decltype(port_of(operands))...>(std::move(body), space,
                                                                           port_of(operands)...),
                        kinds...);
        },
        std::tuple_cat(leaves_of(operands)...));
  }
}

}  // namespace detail

/// A sequence, or what `blocks`, `segments`, `window`, `whole` or `accumulate` makes of a range.
template <class A>
concept body_argument = sequence<A> || call_argument<A>;

}  // namespace spanwise
