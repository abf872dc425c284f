#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace spanwise::detail {

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t unit) {
  return (count + unit - 1) / unit;
}

constexpr std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return divide_up(count, unit) * unit;
}

/// The largest power of two that is at most `count`, and at least 1.
constexpr std::int64_t floor_power_of_two(std::int64_t count) {
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(count, 1))));
}

constexpr std::int64_t ceil_power_of_two(std::int64_t count) {
  return floor_power_of_two(2 * count - 1);
}

/// The half-open range [first, last).
struct interval {
  std::int64_t first = 0;
  std::int64_t last = 0;

  [[nodiscard]] constexpr std::int64_t size() const { return last - first; }
  [[nodiscard]] constexpr bool empty() const { return last <= first; }

  /// The first `count` indices, or all if there are fewer.
  [[nodiscard]] constexpr interval front(std::int64_t count) const {
    return {first, first + std::min(count, size())};
  }

  /// Removes and returns `front(count)`.
  constexpr interval take(std::int64_t count) {
    const interval taken = front(count);
    first = taken.last;
    return taken;
  }

  friend constexpr interval operator&(interval a, interval b) {
    return {std::max(a.first, b.first), std::min(a.last, b.last)};
  }
  friend constexpr bool operator==(interval, interval) = default;
};

/// A set of indices, as sorted intervals that do not touch.
class interval_set {
 public:
  interval_set() = default;
  explicit interval_set(interval part) { add(part); }

  [[nodiscard]] std::vector<interval>::const_iterator begin() const { return parts_.begin(); }
  [[nodiscard]] std::vector<interval>::const_iterator end() const { return parts_.end(); }
  [[nodiscard]] bool empty() const { return parts_.empty(); }

  [[nodiscard]] std::int64_t count() const {
    std::int64_t total = 0;
    for (const interval part : parts_) total += part.size();
    return total;
  }

  [[nodiscard]] bool contains(interval wanted) const {
    const auto part =
        std::partition_point(begin(), end(), [&](interval p) { return p.last < wanted.last; });
    return wanted.empty() || (part != end() && part->first <= wanted.first);
  }

  void clear() { parts_.clear(); }

  void add(interval added) {
    if (contains(added)) return;
    const auto from =
        std::partition_point(begin(), end(), [&](interval p) { return p.last < added.first; });
    auto to = from;
    for (; to != end() && to->first <= added.last; ++to) {
      added = {std::min(added.first, to->first), std::max(added.last, to->last)};
    }
    parts_.insert(parts_.erase(from, to), added);
  }

  void remove(interval removed) {
    if (removed.empty()) return;
    const auto from =
        std::partition_point(begin(), end(), [&](interval p) { return p.last <= removed.first; });
    auto to = from;
    while (to != end() && to->first < removed.last) ++to;
    if (from == to) return;
    const interval before{from->first, removed.first};
    const interval after{removed.last, (to - 1)->last};
    parts_.erase(from, to);
    add(before);
    add(after);
  }

  friend interval_set operator-(interval_set kept, const interval_set& removed) {
    for (const interval part : removed) kept.remove(part);
    return kept;
  }
  friend interval_set operator&(const interval_set& a, const interval_set& b) {
    return a - (a - b);
  }

 private:
  std::vector<interval> parts_;
};

}  // namespace spanwise::detail
