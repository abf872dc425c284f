#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../engine/job.hpp"

// Where a job's `sw::vector` arguments are, and what moving them would cost.

namespace spanwise::detail {

/// A device that has never been opened holds nothing, and asking must not open it.
inline interval_set available_to(const engine_spec& engine, const storage& data) {
  context* const opened = engine.uses_host_cores() ? nullptr : engine.device->opened();
  interval_set available;
  if (opened == nullptr && !engine.uses_host_cores()) return available;
  for (const interval part : data.resident->available_in(opened))
    available.add(interval{part.first - data.first, part.last - data.first} &
                  interval{0, data.size});
  return available;
}

/// Bytes of a move count for less the more calls are likely to profit from it.
inline double amortised(std::int64_t bytes, const residency& data) {
  return static_cast<double>(bytes) / static_cast<double>(1 + data.calls_since_host_access);
}

struct locality {
  interval_set resident;      // The indices that need no transfer.
  double bytes_per_item = 0;  // Amortised, for the others.
};

inline locality locality_of(const job& work, const engine_spec& engine) {
  const auto decides = [](const argument& each) {
    return each.data.resident != nullptr && each.block > 0 && each.use.any() &&
           (each.kind == argument_kind::element || each.kind == argument_kind::blocks ||
            each.kind == argument_kind::window);
  };
  // Outputs matter only when nothing is read: then their owners may as well keep them.
  const bool reads = std::ranges::any_of(
      work.arguments, [&](const argument& each) { return decides(each) && each.use.needs_values; });
  locality found;
  bool is_first = true;
  for (const argument& each : work.arguments) {
    if (!decides(each) || each.use.needs_values != reads) continue;
    interval_set indices;
    for (const interval part : available_to(engine, each.data))
      indices.add({divide_up(std::max<std::int64_t>(part.first - each.skipped, 0), each.block),
                   (part.last - each.skipped) / each.block});
    found.resident = std::exchange(is_first, false) ? indices : found.resident & indices;
    if (reads) found.bytes_per_item += amortised(each.bytes(each.block), *each.data.resident);
  }
  return found;
}

/// The time that the pipeline of host data takes to fill and to drain, in each long chunk.
inline double pipeline_latency(const job& work, const engine_spec& engine) {
  double bytes = 0;
  for (const argument& each : work.arguments) {
    if (each.follows_chunk() && each.data.resident == nullptr)
      bytes += static_cast<double>(each.bytes(each.data.size));
  }
  return engine.uses_host_cores() ? 0 : std::min(600e-6, bytes / 100e9);
}

}  // namespace spanwise::detail
