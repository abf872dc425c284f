#pragma once

#include <cstdint>

namespace spanwise::detail {

/// What moving data has cost.
struct traffic {
  std::int64_t to_device = 0;
  std::int64_t from_device = 0;
  double migration_seconds = 0;  // Moving resident data, which later calls will not pay again.
  double feeding_seconds = 0;    // Core time that feeders spent other than waiting.

  traffic& operator+=(const traffic& more) {
    to_device += more.to_device;
    from_device += more.from_device;
    migration_seconds += more.migration_seconds;
    feeding_seconds += more.feeding_seconds;
    return *this;
  }
};

}  // namespace spanwise::detail
