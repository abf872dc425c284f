#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "device.hpp"

namespace spanwise::detail {

/// `parts` sub-devices that share all but `reserved` of the device's cores as evenly as they can.
inline const std::vector<device_state*>& partition_device(device_state& whole,
                                                          std::int64_t reserved,
                                                          std::int64_t parts) {
  struct registry {
    std::mutex mutex;
    std::map<std::tuple<device_state*, std::int64_t, std::int64_t>, std::vector<device_state*>>
        made;
  };
  whole.properties.require_own_process();
  auto& known = immortal<registry>();
  const std::lock_guard lock(known.mutex);
  std::vector<device_state*>& found = known.made[{&whole, reserved, parts}];
  if (!found.empty()) return found;

  const device_properties& device = whole.properties;
  const std::int64_t cores = device.compute_units - reserved;
  if (cores < parts) {
    throw no_device(text(device.device_name, " has ", device.compute_units,
                         " cores, too few to reserve ", reserved, " and make ", parts,
                         parts == 1 ? " device" : " devices", " of the rest"));
  }
  std::vector<cl_device_partition_property> counts{CL_DEVICE_PARTITION_BY_COUNTS};
  for (std::int64_t k = 0; k < parts; ++k) counts.push_back((cores + k) / parts);
  counts.insert(counts.end(), {CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0});
  std::vector<cl_device_id> ids(static_cast<std::size_t>(parts));
  const auto entered = device.enter();
  if (const cl_int status = clCreateSubDevices(device.id, counts.data(),
                                               static_cast<cl_uint>(parts), ids.data(), nullptr);
      status != CL_SUCCESS) {
    throw no_device(text("use host.threads(n), or a driver such as PoCL: ", device.device_name,
                         " cannot be partitioned (", status_name(status), ")"));
  }
  std::vector<device_state*> made;
  made.reserve(ids.size());
  for (cl_device_id id : ids)
    made.push_back(new device_state(
        id, nullptr, parts == 1 ? "" : text(", part ", made.size() + 1, " of ", parts)));
  return found = std::move(made);
}

}  // namespace spanwise::detail
