#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "../core/interval.hpp"

namespace spanwise::detail {

/// Decides which grains an engine gets. Each engine works outwards through a home of its own, and
/// then into its neighbours', so its share stays in one piece and only the borders ever move.
class territory {
 public:
  territory(interval grains, std::vector<interval_set> resident)
      : all_(grains),
        free_(grains),
        resident_(std::move(resident)),
        homes_(resident_.size()),
        claimed_(resident_.size()) {}

  /// A home is the data that only this engine holds, and a part of the rest in proportion to
  /// `weights`.
  void settle(std::span<const std::int64_t> weights) {
    interval_set open = free_;
    std::int64_t weight_left = 0;
    for (std::size_t e = 0; e < homes_.size(); ++e) {
      weight_left += weights[e];
      if (weights[e] > 0) homes_[e] = resident_[e];
      for (std::size_t other = 0; other < homes_.size() && !homes_[e].empty(); ++other) {
        if (other != e && weights[other] > 0) homes_[e] = homes_[e] - resident_[other];
      }
      open = open - homes_[e];
    }
    for (std::size_t e = 0; e < homes_.size() && weight_left > 0; ++e) {
      const double part = static_cast<double>(weights[e]) / static_cast<double>(weight_left);
      weight_left -= weights[e];
      for (std::int64_t due = std::llround(part * static_cast<double>(open.count()));
           due > 0 && !open.empty();) {
        const interval taken = open.begin()->front(due);
        homes_[e].add(taken);
        open.remove(taken);
        due -= taken.size();
      }
    }
  }

  /// Takes up to `count` grains from the engine's home, or with `anywhere` from all that is free.
  void claim(std::size_t engine, std::int64_t& count, bool anywhere, interval_set& into) {
    while (count > 0) {
      const interval_set at_home = free_ & homes_[engine];
      if (free_.empty() || (at_home.empty() && !anywhere)) return;
      const interval taken =
          at_home.empty() ? steal(engine, count) : from_home(engine, at_home, count);
      free_.remove(taken);
      claimed_[engine].add(taken);
      into.add(taken);
      count -= taken.size();
    }
  }

  [[nodiscard]] std::int64_t resident(std::size_t engine) const {
    return resident_[engine].empty() ? 0 : (free_ & resident_[engine]).count();
  }

 private:
  static interval back(interval of, std::int64_t count) {
    return {std::max(of.first, of.last - count), of.last};
  }

  [[nodiscard]] bool owns_before(std::size_t engine, interval part) const {
    return claimed_[engine].contains({part.first - 1, part.first});
  }
  [[nodiscard]] bool owns_after(std::size_t engine, interval part) const {
    return claimed_[engine].contains({part.last, part.last + 1});
  }

  /// Islands are left for last, so that neighbours tend to absorb them.
  [[nodiscard]] interval from_home(std::size_t engine, const interval_set& home,
                                   std::int64_t count) const {
    const interval part = *std::ranges::max_element(home, {}, &interval::size);
    if (part.size() <= count || owns_before(engine, part)) return part.front(count);
    if (owns_after(engine, part)) return back(part, count);
    const bool at_end = part.last == all_.last && (part.first != all_.first || engine > 0);
    if (at_end) return back(part, count);
    if (part.first == all_.first) return part.front(count);
    const std::int64_t first = part.first + (part.size() - count) / 2;
    return {first, first + count};
  }

  [[nodiscard]] interval steal(std::size_t engine, std::int64_t count) const {
    const interval_set held = free_ & resident_[engine];
    const auto merit = [&](interval part) {
      return std::tuple(owns_before(engine, part) || owns_after(engine, part), part.size());
    };
    const interval part = *std::ranges::max_element(held.empty() ? free_ : held, {}, merit);
    const bool from_back = !owns_before(engine, part) && (owns_after(engine, part) || engine > 0);
    return from_back ? back(part, count) : part.front(count);
  }

  interval all_;
  interval_set free_;
  std::vector<interval_set> resident_;
  std::vector<interval_set> homes_;
  std::vector<interval_set> claimed_;
};

}  // namespace spanwise::detail
