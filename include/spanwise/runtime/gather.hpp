#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "../algorithm/reduce_each.hpp"
#include "../opencl/context.hpp"
#include "../opencl/inventory.hpp"

namespace spanwise::detail {

SPANWISE_RUNTIME traffic gather_parts(const plan& chosen, std::span<const argument> parts,
                                      residency& gathered) {
  const std::vector<engine_spec> team = chosen.team();
  place target = team.size() == 1 && !team[0].uses_host_cores() ? &team[0].device->open() : nullptr;
  if (chosen.is_automatic && !immortal<inventory>().gpus.empty())
    target = &immortal<inventory>().gpus[0].state().open();
  cl_mem on_device = target != nullptr ? gathered.buffer_on(*target) : nullptr;
  const auto used =
      on_device != nullptr ? target->lanes.take(false) : lane_pool::lease(nullptr, {nullptr});
  traffic moved;
  interval rest{0, gathered.size()};
  for (const argument& part : parts) {
    const interval filled = rest.take(part.data.size);
    const interval bytes = part.bytes(filled);
    cl_mem source = on_device != nullptr && part.data.resident != nullptr && !bytes.empty()
                        ? part.data.resident->buffer_on(*target)
                        : nullptr;
    fetch(part, source != nullptr ? target : nullptr, part.all(), moved);
    if (source != nullptr) {
      used->commands.copy(on_device, bytes.first, source,
                          part.bytes(part.data.in_resident(part.all())));
    } else {
      std::copy_n(part.data.host(), bytes.size(), gathered.host() + bytes.first);
    }
    gathered.mark_written(source != nullptr ? target : nullptr, filled);
  }
  if (used) used->commands.wait();
  return moved;
}

}  // namespace spanwise::detail
