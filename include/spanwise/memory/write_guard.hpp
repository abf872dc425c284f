#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "validation.hpp"

namespace spanwise::detail {

/// Catches a conflicting write by a body that cannot be recorded, and undoes it.
class write_guard {
 public:
  explicit write_guard(std::span<const argument> arguments) : arguments_(arguments) {
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      const argument& each = arguments[k];
      if (!each.is_bytes || !may_conflict(arguments, k)) continue;
      traffic unreported;
      fetch_to_host(each.data, each.all(), unreported);
      saved_.emplace_back(
          k, std::vector(each.data.host(), each.data.host() + each.bytes(each.data.size)));
    }
  }

  void check() const {
    const auto changed = std::ranges::find_if(saved_, [&](const auto& saved) {
      return !std::equal(saved.second.begin(), saved.second.end(),
                         arguments_[saved.first].data.host());
    });
    if (changed == saved_.end()) return;
    for (const auto& [k, bytes] : saved_) std::ranges::copy(bytes, arguments_[k].data.host());
    if (const argument* rival = rival_of(arguments_, changed->first))
      refuse_overlap(arguments_[changed->first], *rival);
    refuse_live_access(arguments_[changed->first]);
  }

 private:
  std::span<const argument> arguments_;
  std::vector<std::pair<std::size_t, std::vector<std::byte>>> saved_;
};

}  // namespace spanwise::detail
