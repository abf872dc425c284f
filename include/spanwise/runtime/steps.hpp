#pragma once

#include <memory>
#include <utility>

#include "../engine/device_merger.hpp"
#include "../engine/device_scan.hpp"
#include "../engine/radix_sorter.hpp"

namespace spanwise::detail {

SPANWISE_RUNTIME std::unique_ptr<device_steps> prepare_scan(workspace& space, job& work,
                                                            scan_steps& steps) {
  auto scan = std::make_unique<device_scan>(space, work, steps);
  return scan->has_room() ? std::move(scan) : nullptr;
}

SPANWISE_RUNTIME std::unique_ptr<device_steps> prepare_radix_sort(workspace& space, const job& work,
                                                                  scalar_type key,
                                                                  bool descending) {
  if (!has_room(space, work, 1) || work.space.count() > radix_sorter::most_keys) return nullptr;
  return std::make_unique<radix_sorter>(space, work, key, descending);
}

SPANWISE_RUNTIME std::unique_ptr<device_steps> prepare_merges(workspace& space, const job& work,
                                                              const recording_of_job& comparator,
                                                              ordering_task task) {
  if (!has_room(space, work, task == ordering_task::merge ? 0 : 1)) return nullptr;
  return std::make_unique<device_merger>(space, work, comparator, task);
}

}  // namespace spanwise::detail
