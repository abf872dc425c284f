#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

#include "compose.hpp"
#include "scan_job.hpp"

// Each scan returns the number of results. Its output may be its input.

namespace spanwise {
namespace detail {

template <bool Inclusive, bool IsStored, class T, class Op>
struct plain_scan : scan_rule<T> {
  /// Whether the host reads a block twice, rather than keep a copy.
  static constexpr bool rereads = IsStored && device_value<T>;

  Op op;

  template <class Index, class In, class Out>
  auto operator()(const Index& /*index*/, const In& in, const Out& /*out*/) const {
    return std::pair(cast<T>(in()), std::tuple<>());
  }

  template <class Place, class Index, class Value, class In, class Out>
  void emit(const Place& /*place*/, const Index& /*index*/, const Value& before,
            const Value& through, std::tuple<> /*kept*/, const In& /*in*/, const Out& out) const {
    store(out(), Inclusive ? through : before);
  }
};

template <bool Inclusive, class T, policy P, sequence In, sequence Out, class Op>
auto scan(const P& where, In&& in, Out&& out, Op op, std::optional<T> init) {
  return compose<reach::input, reach::output>(
      where,
      [rule = plain_scan<Inclusive, range<In>, T, Op>{{}, std::move(op)}, init = std::move(init)](
          const auto& steps, const auto& from, const auto& to) {
        run_scan(steps, init, rule, input(from), output(room_in(to, std::ssize(from))));
        return std::int64_t{std::ssize(from)};
      },
      std::forward<In>(in), std::forward<Out>(out));
}

}  // namespace detail

/// `out[i]` combines the elements up to and including i, in their own type.
template <policy P, sequence In, detail::writable_sequence Out,
          std::copy_constructible Op = std::plus<>>
auto inclusive_scan(const P& where, In&& in, Out&& out, Op op = {}) {
  return detail::scan<true, detail::value_t<In>>(where, std::forward<In>(in),
                                                 std::forward<Out>(out),
                                                 detail::generic(std::move(op)), std::nullopt);
}

/// `out[i]` combines `init` and the elements up to and including i, each converted to T.
template <policy P, sequence In, detail::writable_sequence Out, std::copy_constructible Op,
          std::semiregular T>
auto inclusive_scan(const P& where, In&& in, Out&& out, Op op, T init) {
  return detail::scan<true, T>(where, std::forward<In>(in), std::forward<Out>(out),
                               detail::generic(std::move(op)), std::move(init));
}

/// `out[i]` combines `init` and the elements before i, each converted to T.
template <policy P, sequence In, detail::writable_sequence Out,
          std::semiregular T = detail::value_t<In>, std::copy_constructible Op = std::plus<>>
auto exclusive_scan(const P& where, In&& in, Out&& out, T init = {}, Op op = {}) {
  return detail::scan<false, T>(where, std::forward<In>(in), std::forward<Out>(out),
                                detail::generic(std::move(op)), std::move(init));
}

template <policy P, sequence In, detail::writable_sequence Out, std::copy_constructible Op,
          std::copy_constructible F, std::semiregular... Init>
  requires(sizeof...(Init) <= 1)
auto transform_inclusive_scan(const P& where, In&& in, Out&& out, Op op, F function, Init... init) {
  return spanwise::inclusive_scan(where,
                                  views::transform(std::forward<In>(in), std::move(function)),
                                  std::forward<Out>(out), std::move(op), std::move(init)...);
}

template <policy P, sequence In, detail::writable_sequence Out, std::semiregular T,
          std::copy_constructible Op, std::copy_constructible F>
auto transform_exclusive_scan(const P& where, In&& in, Out&& out, T init, Op op, F function) {
  return spanwise::exclusive_scan(where,
                                  views::transform(std::forward<In>(in), std::move(function)),
                                  std::forward<Out>(out), std::move(init), std::move(op));
}

}  // namespace spanwise
