#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "../memory/air_traffic.hpp"
#include "../memory/write_guard.hpp"
#include "../schedule/automatic.hpp"
#include "../schedule/recovery.hpp"
#include "../trace/recorder.hpp"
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
  work.check_lengths();
  if (work.runs_on_host) find_leaders(work.arguments);
  if (needs_device) {
    work.inspect();
  } else if (air_traffic::is_busy() || usage_matters(work.arguments)) {
    inspect_if_possible(work);
  }
  check_conflicts(work.arguments);
}

/// Calls on a user's queue keep their order, since they may share its buffers.
inline std::vector<claim> claims_of(const plan& chosen, std::span<const argument> arguments) {
  std::vector<claim> claims;
  for (const argument& each : arguments) {
    if (each.use.any()) claims.push_back(claim_of(each));
  }
  for (const engine_choice& engine : chosen.engines) {
    if (engine.spec.queue != nullptr) claims.push_back(claim::on_object(engine.spec.queue, true));
  }
  return claims;
}

/// Makes an async call's read-only host ranges resident, so that calls in flight upload them once.
inline std::vector<std::shared_ptr<residency>> share_inputs(job& work) {
  std::vector<std::shared_ptr<residency>> shared;
  if (air_traffic::own == nullptr || inside_body) return shared;
  for (argument& each : work.arguments) {
    if (each.data.resident != nullptr || each.data.size == 0 || !each.use.any()) continue;
    shared.push_back(air_traffic::instance().share(*air_traffic::own, each.data.borrowed,
                                                   each.data.size, each.element_size));
    each.data.resident = shared.back().get();
  }
  return shared;
}

/// Runs a job on `team`, which the plan has named or, if it is automatic, starts from.
SPANWISE_NOINLINE inline void execute_on(const plan& chosen, std::span<const engine_spec> team,
                                         job& work, kernel_history& history) {
  const interval range{0, work.space.count()};
  observer watcher(chosen.settings, work);
  work.checked = chosen.settings.checked;
  validate(work, has_device(team));
  await_conflicts(chosen, work.arguments);
  if (range.empty()) {
    for (std::size_t e = 0; e < team.size(); ++e) watcher.report(team, e, nullptr, {});
    return;
  }

  const write_guard guard(work.arguments);
  const auto shared =
      has_device(team) ? share_inputs(work) : std::vector<std::shared_ptr<residency>>();
  if (chosen.is_automatic) {
    automatic_run(work, team[0], history, watcher).run();
  } else if (work.runs_alone && team.size() > 1) {
    watcher.note("ran on the fastest engine alone: sharing this algorithm does not pay");
    for (std::size_t e = 0; e < team.size(); ++e) watcher.report(team, e, nullptr, {});
    automatic_run(work, team, history, watcher).run();
  } else {
    run_on_team(work, team, chosen.balancer, history, watcher);
  }
  guard.check();
  for (const argument& each : work.arguments) {
    if (each.data.resident != nullptr) ++each.data.resident->calls_since_host_access;
  }
}

}  // namespace spanwise::detail
