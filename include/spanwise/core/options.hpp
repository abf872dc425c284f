#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "report.hpp"

namespace spanwise::detail {

/// What a policy's modifiers have set for the call as a whole.
struct options {
  bool checked = true;
  spanwise::report* report = nullptr;
  std::function<void(std::int64_t, std::int64_t)> progress{};
  std::stop_token stop{};

  /// Whether somebody wants to hear from the call between chunks.
  [[nodiscard]] bool watched() const { return progress || stop.stop_possible(); }
};

}  // namespace spanwise::detail
