#pragma once

#include <cstddef>
#include <cstdint>

#include "adaptor.hpp"
#include "aggregate.hpp"

// Records the functions that skeletons call: a body, an operator, and any further steps.

namespace spanwise::detail {

/// Hides from the optimiser what a callable has captured, or captures would pass for literals.
template <class Callable>
const Callable& opaque(const Callable& callable) {
  recorder::current().set_closure(&callable, sizeof callable);
  const Callable* volatile hidden = &callable;
  return *hidden;
}

inline void end_function() { recorder::current().emit(operation::end_function, scalar_type::none); }

/// Returns the leaves of `returned`, as if it lay `first_offset` bytes into the result.
template <class X>
void record_fields(X&& returned, std::size_t first_offset) {
  for_each_leaf(
      returned,
      [&]<class Leaf>(const value<Leaf>& leaf, std::size_t offset) {
        recorder::current().emit(operation::result, scalar_type_of<Leaf>(), leaf.id(), no_node,
                                 no_node, offset);
      },
      first_offset);
}

/// Ends a function that returns `returned`.
template <class X>
void record_result(X&& returned) {
  record_fields(returned, 0);
  end_function();
}

/// Stores the leaves of an index's own element that no longer hold what they were loaded with.
template <class X>
void store_if_changed(X& element, std::uint16_t argument) {
  recorder& out = recorder::current();
  for_each_leaf(element, [&]<class Leaf>(value<Leaf>& leaf, std::size_t offset) {
    if (out.at(leaf.id()).op == operation::own) return;
    out.emit(operation::store_own, scalar_type_of<Leaf>(), leaf.id(), no_node, no_node, offset,
             argument);
  });
}

/// Records `op` as a function of two operands of type T.
template <class T, class Result = T, class Op>
void record_operator(const Op& op) {
  const Op& hidden = opaque(op);
  recorded_t<T> left = record_leaves<T>(operation::operand, 0);
  recorded_t<T> right = record_leaves<T>(operation::operand, 1);
  recorded_t<Result> combined{};
  record_scope([&] { assign(combined, call_user(hidden, left, right)); });
  record_result(combined);
}

}  // namespace spanwise::detail
