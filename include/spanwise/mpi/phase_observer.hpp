#pragma once

#include <cstdint>

#include "../core/function_ref.hpp"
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
    add_report(sum_, latest);
    publish_report(*asked.report, sum_);
  }

 private:
  const plan& chosen_;
  std::int64_t total_;
  std::int64_t done_ = 0;
  report sum_;
};

}  // namespace spanwise::detail::mpi
