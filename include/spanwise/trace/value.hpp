#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "../core/compiler.hpp"
#include "../core/scalar.hpp"
#include "recorder.hpp"

namespace spanwise {

/// Holds recorded values, their operators and nothing else that argument-dependent lookup may find.
namespace recording {
template <detail::scalar T>
class value;
}

/// An integer that is baked into the generated source.
template <std::integral auto N>
inline constexpr std::integral_constant<decltype(N), N> constant{};

namespace detail {

using recording::value;

template <class X>
struct plain_of {
  using type = X;
};
template <class T>
struct plain_of<value<T>> {
  using type = T;
};
template <class T, T N>
struct plain_of<std::integral_constant<T, N>> {
  using type = T;
};

}  // namespace detail

/// The plain type that a recorded one stands for; any other type is its own.
template <class X>
using plain_t = typename detail::plain_of<std::remove_cvref_t<X>>::type;

/// A plain or recorded arithmetic value or enumerator.
template <class X>
concept number = std::is_arithmetic_v<plain_t<X>> || std::is_enum_v<plain_t<X>>;

namespace detail {

template <class X>
concept recorded_scalar =
    scalar<plain_t<X>> && std::same_as<std::remove_cvref_t<X>, value<plain_t<X>>>;

template <class... Xs>
concept any_recorded_scalar = (recorded_scalar<Xs> || ...);

/// Whether `condition ? From : To` has the type To.
template <class From, class To>
concept widens_to = std::same_as<std::common_type_t<From, To>, To>;

struct from_node {
  node_id id;
};

inline node_id literal_node(std::size_t position) {
  return recorder::current().host_value(scalar_type::i32, position, true);
}

/// Calls `action(variable, is_chosen)` for each variable that a cell may stand for.
template <class Action>
void for_each_choice(const cell& chooser, Action action) {
  for (std::size_t k = 0; k < chooser.argument; ++k) {
    action(*reinterpret_cast<cell*>(chooser.choices + k * chooser.leaf),
           recorder::current().emit(operation::equal, scalar_type::boolean, chooser.node,
                                    literal_node(k)));
  }
}

SPANWISE_NOINLINE inline node_id read_cell(const cell& source, scalar_type type) {
  if (source.slot != cell::in_memory) return source.node;
  recorder& out = recorder::current();
  if (source.choices == nullptr)
    return out.emit(operation::load, type, source.node, no_node, no_node, source.leaf,
                    source.argument);
  node_id found = no_node;
  for_each_choice(source, [&](const cell& variable, node_id is_chosen) {
    const node_id held = read_cell(variable, type);
    found = found == no_node ? held : out.emit(operation::select, type, is_chosen, held, found);
  });
  return found;
}

SPANWISE_NOINLINE inline void write_cell(cell& target, scalar_type type, node_id held) {
  if (target.slot != cell::in_memory) {
    target.node = held;
  } else if (target.choices == nullptr) {
    recorder::current().emit(operation::store, type, target.node, held, no_node, target.leaf,
                             target.argument);
  } else {
    for_each_choice(target, [&](cell& variable, node_id is_chosen) {
      write_cell(variable, type,
                 recorder::current().emit(operation::select, type, is_chosen, held,
                                          read_cell(variable, type)));
    });
  }
}

/// The node for `x` converted to T.
template <scalar T, number X>
SPANWISE_INLINE node_id node_as(const X& x) {
  constexpr scalar_type type = scalar_type_of<T>();
  if constexpr (recorded_scalar<X>) {
    if constexpr (scalar_type_of<plain_t<X>>() == type) {
      return x.id();
    } else {
      return recorder::current().emit(operation::convert, type, x.id());
    }
  } else {
    const plain_t<X> plain = x;
    bool is_literal = std::is_class_v<X>;
    if (SPANWISE_IS_LITERAL(plain)) is_literal = true;
    recorder& out = recorder::current();
    // Only a difference may leave: once its address does, the optimiser forgets what x holds.
    const std::ptrdiff_t offset = reinterpret_cast<const char*>(&x) - out.closure();
    return out.host_value(type, bits_of(static_cast<T>(plain)), is_literal, offset);
  }
}

template <scalar T>
value<T> record(operation op, node_id a = no_node, node_id b = no_node, node_id c = no_node,
                std::uint64_t immediate = 0) {
  return value<T>(from_node{recorder::current().emit(op, scalar_type_of<T>(), a, b, c, immediate)});
}

/// A host value that is always a kernel argument.
template <scalar T>
value<T> uniform(T plain) {
  return value<T>(
      from_node{recorder::current().host_value(scalar_type_of<T>(), bits_of(plain), false)});
}

}  // namespace detail

namespace recording {

/// Stands for a T while a body is recorded for a device.
template <detail::scalar T>
class value {
 public:
  value() : value(detail::from_node{detail::recorder::current().host_value(type, 0, true)}) {}
  value(const value& other) : value(detail::from_node{other.id()}) {}
  explicit value(detail::from_node held) { detail::recorder::current().enlist(cell_, held.id); }
  ~value() { detail::recorder::discharge(cell_); }

  // Only widening is implicit, so `?:` picks the type that it picks for plain values. A recorded
  // bool converts the other way.
  template <detail::recorded_scalar X>
  explicit(!detail::widens_to<plain_t<X>, T>) value(const X& other)
      : value(detail::from_node{detail::node_as<T>(other)}) {}

  template <number X>
    requires(!detail::recorded_scalar<X>)
  SPANWISE_INLINE explicit(std::same_as<T, bool>) value(const X& plain)
      : value(detail::from_node{detail::node_as<T>(plain)}) {
    static_assert(detail::widens_to<plain_t<X>, T>,
                  "spanwise: give both values one type with sw::cast<T>, or use sw::select: this "
                  "plain value would narrow into a recorded one");
  }

  value& operator=(const value& other) {  // NOLINT(*-self-assignment): it copies one id
    detail::write_cell(cell_, type, other.id());
    return *this;
  }

  template <number X>
    requires std::convertible_to<plain_t<X>, T>
  SPANWISE_INLINE value& operator=(const X& other) {
    detail::write_cell(cell_, type, detail::node_as<T>(other));
    return *this;
  }

  /// A native branch: the body is recorded once for each answer.
  explicit(!std::same_as<T, bool>) operator bool() const {
    return detail::decide(detail::node_as<bool>(*this));
  }

  template <detail::scalar U>
    requires(!std::same_as<U, bool> && !std::same_as<T, bool>)
  explicit operator U() const {
    static_assert(detail::never<U>,
                  "spanwise: write sw::cast<T>(x): a recorded value cannot become a plain one");
    return {};
  }

  [[nodiscard]] detail::node_id id() const { return detail::read_cell(cell_, type); }
  [[nodiscard]] detail::cell& cell() { return cell_; }

 private:
  static constexpr detail::scalar_type type = detail::scalar_type_of<T>();

  detail::cell cell_;
};

}  // namespace recording
}  // namespace spanwise

template <class T>
struct std::numeric_limits<spanwise::recording::value<T>> : std::numeric_limits<T> {};
