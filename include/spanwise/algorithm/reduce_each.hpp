#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "reduce_segments.hpp"

namespace spanwise {
namespace detail {

/// Copies `parts` one after another, inside the device that the plan will use if it can.
traffic gather_parts(const plan& chosen, std::span<const argument> parts, residency& gathered);

/// Host threads reduce the ranges where they are. For a device they are gathered into one array
/// first, inside the device if they are there already, and reduced as its segments.
template <bool Recordable, bool Lasting, class Element, class T, class Op, class Out>
class each_task {
 public:
  static constexpr bool lasting = Lasting && Out::lasting;

  each_task(std::vector<argument> parts, T init, Op op, const Out& out)
      : arguments(std::move(parts)), init_(std::move(init)), op_(std::move(op)), out_(out) {
    argument& results = arguments.emplace_back();
    out.describe(&results);
    results.number = 2;
    results.surely_writes = true;
  }

  void run(const plan& chosen) {
    const std::span<const argument> parts = std::span(arguments).first(arguments.size() - 1);
    if (out_.data.size != std::ssize(parts)) {
      throw argument_error(text("the output has ", out_.data.size, " elements, but there are ",
                                parts.size(), " ranges"));
    }
    await_conflicts(chosen, arguments);
    for (const argument& each : arguments) check_live_access(each);
    for (const argument& part : parts) {
      if (overlap(part, arguments.back())) refuse_overlap(arguments.back(), part);
    }

    const std::vector<engine_spec> team = chosen.team();
    const bool is_on_device = std::ranges::any_of(parts, [](const argument& part) {
      return part.data.resident != nullptr && part.data.resident->has_device_copy();
    });
    if constexpr (Recordable) {
      if (has_device(team) || (chosen.is_automatic && is_on_device))
        return run_gathered(chosen, parts);
    }
    run_on_host(chosen, parts);
  }

  std::vector<argument> arguments;

 private:
  void run_on_host(plan threads, std::span<const argument> parts) {
    threads.is_automatic = false;
    std::vector<std::span<const Element>> runs;
    runs.reserve(parts.size());
    traffic unreported;
    for (const argument& part : parts) {
      fetch(part, nullptr, part.all(), unreported);
      runs.emplace_back(reinterpret_cast<const Element*>(part.data.host()),
                        static_cast<std::size_t>(part.data.size));
    }
    const argument& results = arguments.back();
    reduce_runs_on_host(threads, runs, init_, op_, [&](std::size_t k, T value) {
      store(Out::elements(results)[k], std::move(value));
    });
    mark_written(results, nullptr, results.all());
  }

  void run_gathered(const plan& chosen, std::span<const argument> parts) {
    std::vector<std::int64_t> offsets{0};
    for (const argument& part : parts) offsets.push_back(offsets.back() + part.data.size);
    const auto gathered = make_residency(offsets.back(), std::array<std::byte, sizeof(Element)>{});
    const traffic moved = gather_parts(chosen, parts, *gathered);

    const segments_kind<typed_storage<const Element, true>, const_storage_t<decltype(offsets)&>> in{
        {{{nullptr, gathered.get(), offsets.back()}}}, {const_storage_of(offsets)}};
    segments_job<Recordable, T, Op, std::remove_const_t<decltype(in)>, Out> job(
        init_, std::move(op_), in, out_);
    job.moved_before = moved;
    job.run(chosen);
  }

  T init_;
  Op op_;
  Out out_;
};

}  // namespace detail

/// `out[i]` is what `reduce` gives for `ranges[i]`. A device reduces them all in one launch.
template <policy P, std::ranges::forward_range Ranges, detail::writable_range Out,
          std::copyable T = detail::element_t<Out>, std::move_constructible Op = std::plus<>>
  requires range<std::ranges::range_reference_t<Ranges>> &&
           detail::storage_t<std::ranges::range_reference_t<Ranges>>::lasting
auto reduce_each(const P& where, Ranges&& ranges, Out&& out, T init = {}, Op op = {}) {
  using inner = std::ranges::range_reference_t<Ranges>;
  std::vector<detail::argument> parts;
  parts.reserve(static_cast<std::size_t>(std::ranges::distance(ranges)) + 1);  // And the output.
  for (auto&& each : ranges) {
    detail::input(each).describe(&parts.emplace_back());
    parts.back().number = 1;
  }
  const auto results = detail::output(std::forward<Out>(out));
  constexpr bool lasting = std::ranges::borrowed_range<Ranges> ||
                           std::ranges::enable_borrowed_range<std::remove_cvref_t<inner>>;
  using task = detail::each_task<P::may_use_devices, lasting, detail::element_t<inner>, T,
                                 detail::generic_t<Op>, std::remove_const_t<decltype(results)>>;
  return where.template submit<task>(std::move(parts), std::move(init),
                                     detail::generic(std::move(op)), results);
}

}  // namespace spanwise
