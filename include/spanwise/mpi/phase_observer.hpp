#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "../policy/plan.hpp"

namespace spanwise::detail::mpi {

/// Makes several local calls look like one to `report_to` and `on_progress`.
class phase_observer {
 public:
  phase_observer(const plan& chosen, std::int64_t total) : chosen_(chosen), total_(total) {}

  /// `local_call` runs `items` of the total.
  void watch(std::int64_t items, function_ref<void(const plan&)> local_call) {
    const options& asked = chosen_.settings;
    if (items == total_ || (asked.report == nullptr && !asked.progress)) return local_call(chosen_);
    plan phase = chosen_;
    report latest;
    if (asked.report != nullptr) phase.settings.report = &latest;
    if (asked.progress) {
      phase.settings.progress = [&](std::int64_t done, std::int64_t /*of_phase*/) {
        asked.progress(done_ + done, total_);
      };
    }
    local_call(phase);
    done_ += items;
    if (asked.report == nullptr) return;
    add(latest);
    *asked.report = sum_;
  }

 private:
  void add(const report& latest) {
    // One device may stand in a team twice, and `automatic` may change teams.
    std::vector<bool> is_matched(sum_.engines.size());
    for (const engine_report& engine : latest.engines) {
      std::size_t e = 0;
      while (e < is_matched.size() && (is_matched[e] || sum_.engines[e].name != engine.name)) ++e;
      if (e == is_matched.size()) {
        sum_.engines.push_back(engine);
        continue;
      }
      is_matched[e] = true;
      engine_report& entry = sum_.engines[e];
      entry.items += engine.items;
      entry.chunks += engine.chunks;
      entry.seconds += engine.seconds;
      entry.bytes_to_device += engine.bytes_to_device;
      entry.bytes_from_device += engine.bytes_from_device;
    }
    sum_.builds += latest.builds;
    add_new(sum_.sources, latest.sources);
    add_new(sum_.notes, latest.notes);
  }

  static void add_new(std::vector<std::string>& known, const std::vector<std::string>& added) {
    for (const std::string& each : added) {
      if (std::ranges::count(known, each) == 0) known.push_back(each);
    }
  }

  const plan& chosen_;
  std::int64_t total_;
  std::int64_t done_ = 0;
  report sum_;
};

}  // namespace spanwise::detail::mpi
