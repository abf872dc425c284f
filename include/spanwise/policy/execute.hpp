#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "../memory/validation.hpp"
#include "../schedule/automatic.hpp"
#include "../schedule/scheduler.hpp"
#include "plan.hpp"

namespace spanwise::detail {

/// Whether knowing exactly what the body writes would change what happens on the host.
inline bool usage_matters(std::span<const argument> arguments) {
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    residency* const resident = arguments[k].data.resident;
    if (may_conflict(arguments, k) ||
        (arguments[k].use.writes && resident != nullptr && resident->has_device_copy()))
      return true;
  }
  return false;
}

/// Inspects a job that can do without: the host runs even a body that devices refuse.
inline void inspect_if_possible(job& work) {
  try {
    work.inspect();
  } catch (const body_error&) {  // NOLINT(bugprone-empty-catch): the cautious usage stays
  }
}

/// Refuses a call whose arguments do not fit, before anything runs.
inline void validate(job& work, bool needs_device) {
  if (recorder::active() != nullptr) {
    recorder::active()->refuse(
        "use sw::for_ in a body, or run it under sw::host: a device cannot call an algorithm");
  }
  for (const argument& each : work.arguments) check_length(each, work.space);
  find_leaders(work.arguments);
  if (needs_device) {
    work.inspect();
  } else if (usage_matters(work.arguments)) {
    inspect_if_possible(work);
  }
  check_conflicts(work.arguments);
}

inline bool has_device(std::span<const engine_spec> team) {
  return std::ranges::any_of(team,
                             [](const engine_spec& engine) { return engine.device != nullptr; });
}

/// Runs a job under a policy.
SPANWISE_NOINLINE inline void execute(const plan& chosen, job& work, kernel_history& history) {
  const interval range{0, work.space.count()};
  observer watcher(chosen.settings, range.size());
  const std::vector<engine_spec> team = chosen.team();
  work.checked = chosen.settings.checked;
  validate(work, has_device(team));
  if (range.empty()) {
    for (std::size_t e = 0; e < team.size(); ++e) watcher.report(team, e, nullptr, {});
    return;
  }

  const write_guard guard(work.arguments);
  if (chosen.is_automatic) {
    automatic_run(work, team[0], history, watcher).run();
  } else {
    scheduler all(work, range, team, chosen.balancer, history, watcher);
    all.prepare();
    all.run();
  }
  guard.check();
  for (const argument& each : work.arguments) {
    if (each.data.resident != nullptr) ++each.data.resident->calls_since_host_access;
  }
}

}  // namespace spanwise::detail
