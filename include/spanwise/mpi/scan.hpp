#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

#include "../algorithm/reduce.hpp"
#include "../algorithm/scan.hpp"
#include "joined_policy.hpp"

// Scans across ranks. Each returns the number of this rank's results.

namespace spanwise {
namespace detail::mpi {

/// Each rank reduces its part, and then scans it from the total of the parts before.
template <bool Inclusive, class T, bool Devices, sequence In, sequence Out, class Op>
std::int64_t scan_across(const spanwise::mpi::across_policy<Devices>& where, const In& in, Out& out,
                         Op op, std::optional<T> carry) {
  collective call(where.comm());
  const local_policy<Devices> local = where.local(call);
  std::optional<T> total;
  call.attempt([&] {
    require_room(std::ssize(out), std::ssize(in));
    if (call.rank() + 1 == call.size()) return;
    total = reduce_without_init<T>(local.unwatched(), op,
                                   mapped_element<std::identity>(std::identity{}), input(in));
  });
  std::vector<std::optional<T>> totals = call.gather(total);
  call.attempt([&] {
    const auto join = [&](T left, T right) {
      return combine_on_host<T>(op, std::move(left), std::move(right));
    };
    if (const std::optional<T> before = fold<T>(join, std::span(totals).first(call.rank())))
      carry = carry ? join(*carry, *before) : *before;
    detail::scan<Inclusive, T>(local, in, out, op, carry);
  });
  call.agree();
  return std::ssize(in);
}

}  // namespace detail::mpi

template <bool Devices, sequence In, detail::writable_sequence Out,
          std::copy_constructible Op = std::plus<>>
std::int64_t inclusive_scan(const mpi::across_policy<Devices>& where, In&& in, Out&& out,
                            Op op = {}) {
  return detail::mpi::scan_across<true, detail::value_t<In>>(
      where, in, out, detail::generic(std::move(op)), std::nullopt);
}

template <bool Devices, sequence In, detail::writable_sequence Out, std::copy_constructible Op,
          std::semiregular T>
std::int64_t inclusive_scan(const mpi::across_policy<Devices>& where, In&& in, Out&& out, Op op,
                            T init) {
  return detail::mpi::scan_across<true, T>(where, in, out, detail::generic(std::move(op)),
                                           std::move(init));
}

template <bool Devices, sequence In, detail::writable_sequence Out,
          std::semiregular T = detail::value_t<In>, std::copy_constructible Op = std::plus<>>
std::int64_t exclusive_scan(const mpi::across_policy<Devices>& where, In&& in, Out&& out,
                            T init = {}, Op op = {}) {
  return detail::mpi::scan_across<false, T>(where, in, out, detail::generic(std::move(op)),
                                            std::move(init));
}

template <bool Devices, sequence In, detail::writable_sequence Out, std::copy_constructible Op,
          std::copy_constructible F, std::semiregular... Init>
  requires(sizeof...(Init) <= 1)
std::int64_t transform_inclusive_scan(const mpi::across_policy<Devices>& where, In&& in, Out&& out,
                                      Op op, F function, Init... init) {
  return spanwise::inclusive_scan(where, views::transform(in, std::move(function)), out,
                                  std::move(op), std::move(init)...);
}

template <bool Devices, sequence In, detail::writable_sequence Out, std::semiregular T,
          std::copy_constructible Op, std::copy_constructible F>
std::int64_t transform_exclusive_scan(const mpi::across_policy<Devices>& where, In&& in, Out&& out,
                                      T init, Op op, F function) {
  return spanwise::exclusive_scan(where, views::transform(in, std::move(function)), out,
                                  std::move(init), std::move(op));
}

}  // namespace spanwise
