#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <span>
#include <utility>
#include <vector>

#include "scheduler.hpp"

namespace spanwise::detail {

/// Runs what failed engines left undone on the rest of `team`, or throws if none is left.
inline void recover(job& work, const setback& first, std::span<const engine_spec> team,
                    kernel_history& history, observer& watcher) {
  std::vector<engine_spec> survivors(team.begin(), team.end());
  std::erase_if(survivors,
                [&](const engine_spec& each) { return !work.runs_on_host && !each.device; });
  const any_balancer default_balancer;
  interval_set undone;
  for (setback latest = first;;) {
    for (const interval part : latest.undone) undone.add(part);
    for (const auto& [engine, reason] : latest.failures) {
      if (const auto found = std::ranges::find(survivors, engine); found != survivors.end())
        survivors.erase(found);
      if (survivors.empty() && !undone.empty()) std::rethrow_exception(first.cause);
      watcher.note(
          text(engine.name(), " failed, so its unfinished work ran again elsewhere: ", reason));
    }
    if (undone.empty()) return;
    const interval part = *undone.begin();
    undone.remove(part);
    scheduler phase(work, part, survivors, default_balancer, history, watcher, failover::allowed);
    phase.prepare();
    latest = phase.run();
  }
}

/// Runs all of a job on the engines that a policy names.
inline void run_on_team(job& work, std::span<const engine_spec> team, const any_balancer& sizer,
                        kernel_history& history, observer& watcher) {
  const setback left = [&] {
    scheduler all(work, {0, work.space.count()}, team, sizer, history, watcher,
                  team.size() > 1 ? failover::allowed : failover::none);
    all.prepare();
    return all.run();
  }();
  if (left.cause) recover(work, left, team, history, watcher);
}

}  // namespace spanwise::detail
