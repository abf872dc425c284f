#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "../core/compiler.hpp"
#include "../core/interval.hpp"
#include "../core/team.hpp"

// Stable merges and merge sorts on host threads. No loop trusts the comparator to end it.

namespace spanwise::detail {

struct no_values {};

/// Keys, and the values that move with them.
template <class Key, class Value = no_values>
struct columns {
  static constexpr bool has_values = !std::is_same_v<Value, no_values>;
  static constexpr bool survives_moves =
      std::is_trivially_copyable_v<Key> && std::is_trivially_copyable_v<Value>;

  Key* keys;
  Value* values = nullptr;

  columns operator+(std::int64_t steps) const {
    return {keys + steps, has_values ? values + steps : nullptr};
  }

  /// Constant elements are copied.
  template <class Source>
  SPANWISE_LOOP_PART void take(std::int64_t position, const Source& source,
                               std::int64_t from) const {
    keys[position] = std::move(source.keys[from]);
    if constexpr (has_values) values[position] = std::move(source.values[from]);
  }

  template <class Source>
  void take_all(const Source& source, std::int64_t size) const {
    std::move(source.keys, source.keys + size, keys);
    if constexpr (has_values) std::move(source.values, source.values + size, values);
  }
};

/// Sorts `from` into `to`, which may be the same.
template <class Columns, class Compare>
SPANWISE_LOOP_PART void insertion_sort(Columns from, Columns to, std::int64_t size,
                                       Compare& before) {
  for (std::int64_t next = 0; next < size; ++next) {
    auto key = std::move(from.keys[next]);
    auto value = [&] {
      if constexpr (Columns::has_values) {
        return std::move(from.values[next]);
      } else {
        return no_values{};
      }
    }();
    std::int64_t slot = next;
    for (; slot > 0 && before(key, to.keys[slot - 1]); --slot) to.take(slot, to, slot - 1);
    to.take(slot, Columns{&key, &value}, 0);
  }
}

/// Parts of two runs, whose merge starts at `out + in_a.first + in_b.first`. Runs that are not
/// constant lie in one array.
template <class In, class Out>
struct merge_part {
  In a;
  interval in_a;
  In b;
  interval in_b;
  Out out;

  static constexpr std::int64_t stretch = 8;

  [[nodiscard]] std::int64_t size() const { return in_a.size() + in_b.size(); }

  /// Removes and returns the first `count` results.
  template <class Compare>
  merge_part take(std::int64_t count, Compare& before) {
    std::int64_t low = std::max<std::int64_t>(0, count - in_b.size());
    for (std::int64_t high = std::min(in_a.size(), count); low < high;) {
      const std::int64_t probe = (low + high) / 2;
      before(b.keys[in_b.first + count - 1 - probe], a.keys[in_a.first + probe]) ? high = probe
                                                                                 : low = probe + 1;
    }
    return {a, in_a.take(low), b, in_b.take(count - low), out};
  }

  template <class Compare>
  SPANWISE_LOOP_PART void step(Compare& before) {
    std::int64_t& i = in_a.first;
    std::int64_t& j = in_b.first;
    const std::int64_t takes_b = before(b.keys[j], a.keys[i]) ? 1 : 0;
    if constexpr (std::is_same_v<In, Out>) {
      out.take(i + j, a, i + ((b.keys - a.keys + j - i) & -takes_b));  // `?:` would branch.
    } else {
      out.take(i + j, takes_b != 0 ? b + j : a + i, 0);
    }
    i += 1 - takes_b;
    j += takes_b;
  }

  /// Moves whole stretches while one run stays ahead of the other.
  template <class Compare>
  SPANWISE_LOOP_PART void skip(Compare& before) {
    while (std::min(in_a.size(), in_b.size()) >= stretch) {
      const std::int64_t i = in_a.first;
      const std::int64_t j = in_b.first;
      const bool takes_a = !before(b.keys[j], a.keys[i + stretch - 1]);
      if (!takes_a && !before(b.keys[j + stretch - 1], a.keys[i])) return;
      (out + (i + j)).take_all(takes_a ? a + i : b + j, stretch);
      in_a.first += takes_a ? stretch : 0;
      in_b.first += takes_a ? 0 : stretch;
    }
  }

  template <class Compare>
  SPANWISE_LOOP_PART void finish(Compare& before) {
    while (!in_a.empty() && !in_b.empty()) step(before);
    (out + (in_a.first + in_b.first)).take_all(a + in_a.first, in_a.size());
    (out + (in_a.last + in_b.first)).take_all(b + in_b.first, in_b.size());
  }
};

/// Each step waits for the one before it, so two halves are merged side by side.
template <class Part, class Compare>
SPANWISE_HOST_LOOP void merge_on_host(Part back, Compare before) {
  if (back.size() >= 64) {
    Part front = back.take(back.size() / 2, before);
    for (;;) {
      front.skip(before);
      back.skip(before);
      std::int64_t steps = std::min({front.in_a.size(), front.in_b.size(), back.in_a.size(),
                                     back.in_b.size(), Part::stretch});
      if (steps == 0) break;
      for (; steps > 0; --steps) {
        front.step(before);
        back.step(before);
      }
    }
    front.finish(before);
  }
  back.finish(before);
}

/// Merges the two halves of `from`, from both ends at once and without a branch. Returns false if
/// the ends do not meet, which takes an inconsistent comparator.
template <class Columns, class Compare>
SPANWISE_HOST_LOOP bool merge_inwards(Columns from, Columns to, std::int64_t size, Compare before) {
  interval a{0, size / 2};
  interval b{size / 2, size};
  const auto either = [](std::int64_t first, std::int64_t second, std::int64_t takes_second) {
    return first + ((second - first) & -takes_second);
  };
  for (std::int64_t k = 0; k < size / 2; ++k) {
    const std::int64_t starts_b = before(from.keys[b.first], from.keys[a.first]) ? 1 : 0;
    const std::int64_t ends_a = before(from.keys[b.last - 1], from.keys[a.last - 1]) ? 1 : 0;
    to.take(k, from, either(a.first, b.first, starts_b));
    to.take(size - 1 - k, from, either(b.last, a.last, ends_a) - 1);
    a = {a.first + 1 - starts_b, a.last - ends_a};
    b = {b.first + starts_b, b.last - 1 + ends_a};
  }
  if (a.size() < 0 || b.size() < 0) return false;
  if (size % 2 == 1) to.take(size / 2, from, either(b.first, a.first, a.size()));
  return true;
}

/// Runs merges on several threads, each cut into `cuts` parts.
template <class Part, class Compare>
void merge_in_parallel(std::vector<Part> merges, std::int64_t cuts, int threads, Compare& before) {
  std::vector<Part> parts;
  for (Part& rest : merges) {
    for (std::int64_t left = cuts; left > 0; --left)
      parts.push_back(rest.take(rest.size() / left, before));
  }
  run_tasks(threads, std::ssize(parts),
            [&](std::int64_t k) { merge_on_host(parts[static_cast<std::size_t>(k)], before); });
}

/// The result is in `spare` if `ends_in_spare`, and otherwise in `data`.
template <class Columns, class Compare>
void merge_sort_alone(Columns data, Columns spare, std::int64_t size, bool ends_in_spare,
                      Compare& before) {
  const Columns target = ends_in_spare ? spare : data;
  if (size <= (sizeof(*data.keys) <= 2 ? 8 : 4)) return insertion_sort(data, target, size, before);
  const std::int64_t half = size / 2;
  merge_sort_alone(data, spare, half, !ends_in_spare, before);
  merge_sort_alone(data + half, spare + half, size - half, !ends_in_spare, before);
  const Columns halves = ends_in_spare ? data : spare;
  if (!before(halves.keys[half], halves.keys[half - 1])) return target.take_all(halves, size);
  if constexpr (Columns::survives_moves) {
    if (size <= 256 && merge_inwards(halves, target, size, before)) return;
  }
  merge_on_host(
      merge_part<Columns, Columns>{halves, {0, half}, halves + half, {0, size - half}, target},
      before);
}

template <class Columns, class Compare>
void merge_sort(Columns data, Columns spare, std::int64_t size, int threads, Compare& before) {
  threads = static_cast<int>(std::clamp<std::int64_t>(size / 512, 1, threads));
  const std::int64_t runs = threads == 1 ? 1 : 4 * ceil_power_of_two(threads);
  const auto start = [&](std::int64_t run) {
    return size / runs * run + std::min(run, size % runs);
  };
  bool is_in_spare = std::countr_zero(static_cast<std::uint64_t>(runs)) % 2 == 1;
  run_tasks(threads, runs, [&](std::int64_t k) {
    merge_sort_alone(data + start(k), spare + start(k), start(k + 1) - start(k), is_in_spare,
                     before);
  });
  for (std::int64_t width = 1; width < runs; width *= 2, is_in_spare = !is_in_spare) {
    const Columns from = is_in_spare ? spare : data;
    std::vector<merge_part<Columns, Columns>> merges;
    for (std::int64_t k = 0; k < runs; k += 2 * width) {
      const std::int64_t middle = start(k + width);
      merges.push_back({from + start(k),
                        {0, middle - start(k)},
                        from + middle,
                        {0, start(k + 2 * width) - middle},
                        (is_in_spare ? data : spare) + start(k)});
    }
    merge_in_parallel(std::move(merges), 2 * width, threads, before);
  }
}

}  // namespace spanwise::detail
