#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "../algorithm/sort.hpp"
#include "across.hpp"
#include "host_elements.hpp"
#include "splitters.hpp"

// Sorts across ranks. Each rank keeps its number of elements, and each element travels once.

namespace spanwise {
namespace detail::mpi {

/// Where the runs that each rank sends to this one will lie. There are none if some rank's cuts
/// cross, which only a comparator that is no strict weak order can cause.
inline std::vector<interval> arriving_runs(const collective& call, std::span<const interval> sent) {
  const bool crosses = std::ranges::any_of(sent, [](interval run) { return run.size() < 0; });
  std::vector<std::int64_t> counts;
  for (const interval run : sent) counts.push_back(crosses ? -1 : run.size());
  check(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT64_T, counts.data(), 1, MPI_INT64_T, call.comm()));
  std::vector<interval> runs;
  for (std::int64_t first = 0; const std::int64_t count : counts) {
    if (count < 0) return {};
    runs.push_back({first, first + count});
    first += count;
  }
  return runs;
}

/// Merges neighbouring runs until one is left, and returns whichever array holds it.
template <policy P, class T, class Compare>
std::span<T> merge_runs(const P& local, std::span<T> from, std::span<T> to,
                        std::vector<interval> runs, const Compare& compare) {
  std::erase_if(runs, [](interval run) { return run.empty(); });
  for (; runs.size() > 1; std::swap(from, to)) {
    std::vector<interval> merged;
    for (std::size_t k = 0; k < runs.size(); k += 2) {
      const interval left = runs[k];
      const interval both{left.first, runs[std::min(k + 1, runs.size() - 1)].last};
      spanwise::merge(local, views::slice(from, left.first, left.last),
                      views::slice(from, left.last, both.last),
                      views::slice(to, both.first, both.last), compare);
      merged.push_back(both);
    }
    runs = std::move(merged);
  }
  return from;
}

/// The order of the local sort, which gives NaN a place when it sorts by radix.
template <class T, class Compare>
bool sorts_before(Compare& compare, const std::byte* a, const std::byte* b) {
  const T& left = *reinterpret_cast<const T*>(a);
  const T& right = *reinterpret_cast<const T*>(b);
  if constexpr (sorts_by_radix<T, Compare>) {
    constexpr bool descends = std::same_as<Compare, std::greater<>>;
    return radix_code<descends>(left) < radix_code<descends>(right);
  } else {
    return static_cast<bool>(compare(left, right));
  }
}

}  // namespace detail::mpi

template <bool Devices, detail::writable_range R, std::copy_constructible Compare = std::less<>>
void stable_sort(const mpi::across_policy<Devices>& where, R&& elements, Compare compare = {}) {
  using namespace detail::mpi;
  using element = detail::element_t<R>;
  static_assert(can_travel<element>());
  constexpr std::int64_t element_size = sizeof(element);
  auto before = detail::ordering<element>(std::move(compare));
  constexpr bool needs_spare = !detail::sorts_by_radix<element, decltype(before)>;

  collective call(where.comm());
  const local_policy<Devices> local = where.local(call);
  std::span<element> own;
  buffer received;
  buffer spare;
  call.attempt([&] {
    spanwise::stable_sort(local, elements, before);
    if (call.size() == 1) return;
    own = take_to_host(elements);
    received = buffer(std::ssize(own) * element_size);
    if (needs_spare) spare = buffer(std::ssize(own) * element_size);
  });
  boundaries parts;
  for (const auto& count : call.gather(std::optional(std::ssize(own)))) parts.append(*count);
  if (call.size() == 1) return;

  const auto less = [&](const std::byte* a, const std::byte* b) {
    return sorts_before<element>(before, a, b);
  };
  const std::vector<detail::interval> sent =
      splitter_search(call, parts, std::as_bytes(own).data(), element_size, less).run();
  const std::vector<detail::interval> runs = arriving_runs(call, sent);
  if (runs.empty()) return;
  call.exchange(own.data(), sent, received.data(), runs, element_size);

  std::span<element> result = received.as<element>();
  call.attempt([&] {
    if constexpr (needs_spare) {
      result = merge_runs(local.unwatched(), result, spare.as<element>(), runs, before);
    } else {
      spanwise::stable_sort(local.unwatched(), result, before);
    }
  });
  // Until all have their results, each keeps what it sent, so that an error loses no element.
  call.agree();
  std::ranges::copy(std::as_bytes(result), std::as_writable_bytes(own).begin());
}

template <bool Devices, detail::writable_range R, std::copy_constructible Compare = std::less<>>
void sort(const mpi::across_policy<Devices>& where, R&& elements, Compare compare = {}) {
  spanwise::stable_sort(where, elements, std::move(compare));
}

}  // namespace spanwise
