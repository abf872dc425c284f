#pragma once

#include <concepts>
#include <type_traits>

#include "conversion.hpp"
#include "operators.hpp"

namespace spanwise {
namespace detail {

/// Runs one step of a loop. A step that returns nothing goes on.
template <class Step, class... Counter>
SPANWISE_LOOP_PART constexpr auto run_step(Step& step, const Counter&... counter) {
  if constexpr (std::is_void_v<decltype(step(counter...))>) {
    step(counter...);
    return true;
  } else {
    return step(counter...);
  }
}

/// As `if_`, for code that calls nothing of the user's.
template <class Condition, class Then>
SPANWISE_LOOP_PART void own_if(const Condition& condition, Then then) {
  const auto branch = [&] {
    if (condition) then();
  };
  if constexpr (recorded_scalar<Condition>) {
    record_scope(branch, authorship::ours);
  } else {
    branch();
  }
}

template <class Test, class Body>
SPANWISE_NOINLINE void record_loop(Test& test, Body& body) {
  value<bool> proceed;
  const auto run = [&](auto& step) {
    proceed = std::false_type{};  // What a path that throws leaves behind.
    const auto answer = run_step(step);
    if constexpr (recorded_scalar<decltype(answer)>) {
      proceed = answer;
    } else if (answer) {
      proceed = std::true_type{};
    }
  };
  record_loop(proceed.cell(), [&] { run(test); }, [&] { run(body); });
}

}  // namespace detail

/// `if (condition) then(); else otherwise();`, with paths that merge again at its end. Returns
/// what the two return.
template <number Condition, std::invocable Then, std::invocable Otherwise>
constexpr auto if_(const Condition& condition, Then&& then, Otherwise&& otherwise) {
  using then_result = decltype(then());
  using other_result = decltype(otherwise());
  if constexpr (std::is_void_v<then_result> || std::is_void_v<other_result>) {
    const auto branch = [&] { condition ? void(then()) : void(otherwise()); };
    if constexpr (detail::recorded_scalar<Condition>) {
      detail::record_scope(branch);
    } else {
      branch();
    }
  } else {
    using plain = std::common_type_t<plain_t<then_result>, plain_t<other_result>>;
    if constexpr (detail::any_recorded<Condition, then_result, other_result>) {
      detail::recorded_t<plain> result{};
      if_(
          condition, [&] { detail::assign(result, then()); },
          [&] { detail::assign(result, otherwise()); });
      return result;
    } else {
      return condition ? static_cast<plain>(then()) : static_cast<plain>(otherwise());
    }
  }
}

template <number Condition, std::invocable Then>
constexpr void if_(const Condition& condition, Then&& then) {
  if_(condition, then, [] {});
}

/// `while (condition()) body();`, kept as a loop on a device. A body that returns false breaks.
template <std::invocable Condition, std::invocable Body>
SPANWISE_LOOP_PART void while_(Condition&& condition, Body&& body) {
  // A condition with && is a plain bool even while it is recorded, so its type cannot tell.
  if (detail::is_recording()) return detail::record_loop(condition, body);
  while (condition() && detail::run_step(body)) {
  }
}

/// Runs `body(j)` for j in [first, last). It stays a loop on a device if a bound is recorded.
template <number First, number Last, class Body>
  requires std::integral<plain_t<First>> && std::integral<plain_t<Last>>
SPANWISE_LOOP_PART void for_(const First& first, const Last& last, Body&& body) {
  using counter = std::common_type_t<plain_t<First>, plain_t<Last>>;
  auto j = like(last, cast<counter>(first));
  const auto end = cast<counter>(last);
  if constexpr (detail::any_recorded<First, Last>) {
    const auto test = [&] { return j < end; };
    const auto step = [&] { return detail::run_step(body, j++); };
    detail::record_loop(test, step);
  } else {
    while (j < end && detail::run_step(body, j)) ++j;
  }
}

template <number Count, class Body>
  requires std::integral<plain_t<Count>>
SPANWISE_LOOP_PART void for_(const Count& count, Body&& body) {
  for_(constant<plain_t<Count>{0}>, count, body);
}

}  // namespace spanwise
