#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "fork.hpp"
#include "text.hpp"

namespace spanwise {

/// One engine's part of a call.
struct engine_report {
  std::string name;
  std::int64_t items = 0;
  std::int64_t chunks = 0;
  double seconds = 0;
  std::int64_t bytes_to_device = 0;
  std::int64_t bytes_from_device = 0;
  int cores = 0;  ///< Host cores that a split gave it, to compute or to feed it; 0 if not limited.
};

/// Describes the latest call of a policy made with `report_to`.
struct report {
  std::vector<engine_report> engines;
  int builds = 0;                    ///< Programs compiled from source.
  std::vector<std::string> sources;  ///< The OpenCL C that ran.
  std::vector<std::string> notes;    ///< Why the call ran differently than asked.

  friend std::ostream& operator<<(std::ostream& out, const report& shown) {
    std::int64_t total = 0;
    for (const engine_report& engine : shown.engines) total += engine.items;
    for (const engine_report& engine : shown.engines) {
      const double share =
          static_cast<double>(engine.items) / static_cast<double>(total ? total : 1);
      out << detail::text(engine.name, ": ", engine.items, " items (", std::lround(100 * share),
                          "%) in ", engine.chunks, engine.chunks == 1 ? " chunk, " : " chunks, ",
                          std::llround(engine.seconds * 1e6), " us, ", engine.bytes_to_device,
                          " bytes to the device, ", engine.bytes_from_device, " from it\n");
    }
    for (const std::string& note : shown.notes) out << note << '\n';
    return out << detail::text("programs built: ", shown.builds, "\n");
  }
};

namespace detail {

/// Calls that overlap may share one report.
inline void publish_report(report& users, report finished) {
  const std::lock_guard lock(fork_safe_mutexes<report>::next());
  users = std::move(finished);
}

inline void add_once(std::vector<std::string>& texts, const std::string& added) {
  if (std::ranges::count(texts, added) == 0) texts.push_back(added);
}

/// Adds the report of a later step of the same call.
inline void add_report(report& total, const report& step) {
  for (auto added = step.engines.begin(); added != step.engines.end(); ++added) {
    // One device may stand in a report twice.
    auto earlier =
        std::ranges::count(step.engines.begin(), added, added->name, &engine_report::name);
    const auto own = std::ranges::find_if(total.engines, [&](const engine_report& each) {
      return each.name == added->name && earlier-- == 0;
    });
    engine_report& sum =
        own != total.engines.end() ? *own : total.engines.emplace_back(engine_report{added->name});
    sum.items += added->items;
    sum.chunks += added->chunks;
    sum.seconds += added->seconds;
    sum.bytes_to_device += added->bytes_to_device;
    sum.bytes_from_device += added->bytes_from_device;
    sum.cores = std::max(sum.cores, added->cores);
  }
  total.builds += step.builds;
  for (const std::string& each : step.sources) add_once(total.sources, each);
  for (const std::string& each : step.notes) add_once(total.notes, each);
}

}  // namespace detail
}  // namespace spanwise
