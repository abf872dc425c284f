#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "../balancer/fixed.hpp"
#include "../opencl/inventory.hpp"
#include "../policy/plan.hpp"
#include "../schedule/dispatcher.hpp"

namespace spanwise::detail {

SPANWISE_RUNTIME void prefetch(const plan& chosen, residency& data) {
  if (data.host_writers > 0)
    throw argument_error("let the result of write() go out of scope before prefetch");
  await_flights(std::array{claim::on_object(&data, false)});
  std::vector<engine_spec> team = chosen.team();
  // The host's copy stays current, so `automatic` loses no choice.
  if (chosen.is_automatic && !immortal<inventory>().gpus.empty())
    team[0].device = &immortal<inventory>().gpus[0].state();
  if (data.size() == 0) return;

  // Without rates a balancer only probes, so shares are in proportion to its first answers.
  std::vector<double> weights(team.size(), 1);
  std::vector<speed_model> unknown(team.size());
  std::vector<engine_profile> profiles;
  profiles.reserve(unknown.size());
  for (speed_model& speed : unknown) profiles.push_back({&speed, {}, 0});
  const auto deal = [&](running_balancer& sizer) {
    return dispatcher({0, data.size()}, grain_for(data.size()), sizer, profiles).start(0);
  };
  if (chosen.balancer) {
    const std::vector<interval_set> first = deal(*chosen.balancer());
    for (std::size_t e = 0; e < team.size(); ++e)
      weights[e] = static_cast<double>(first[e].count());
  }
  running_copy<balancers::fixed> by_weight{balancers::fixed(weights)};
  const std::vector<interval_set> shares = deal(by_weight);

  for (std::size_t e = 0; e < team.size(); ++e) {
    const place where = team[e].uses_host_cores() ? nullptr : &team[e].device->open();
    if (shares[e].empty() || (where != nullptr && data.buffer_on(*where) == nullptr)) continue;
    traffic unreported;
    for (const interval part : shares[e]) data.fetch(where, part, unreported);
  }
}

}  // namespace spanwise::detail
