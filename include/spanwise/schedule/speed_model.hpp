#pragma once

#include <algorithm>
#include <cstdint>

namespace spanwise::detail {

/// Learns `seconds = latency + items / rate` for one kernel on one engine.
class speed_model {
 public:
  [[nodiscard]] double rate() const {
    return recent_.seconds > 0 ? recent_.items / recent_.seconds : 0;
  }
  [[nodiscard]] double latency() const { return std::max(latency_, least_latency); }

  void observe(std::int64_t count, double seconds) {
    const sample seen{static_cast<double>(count), std::max(seconds, 1e-9)};
    fit_latency(seen);
    const sample net{seen.items, std::max(seen.seconds - latency_, seen.seconds / 4)};
    call_ = {call_.items + net.items, call_.seconds + net.seconds};
    // A chunk displaces the past as far as it outweighs it, in items or in time.
    const double past = std::min(recent_.items / (recent_.items + net.items),
                                 recent_.seconds / (recent_.seconds + net.seconds));
    recent_ = {recent_.items * past * past + net.items,
               recent_.seconds * past * past + net.seconds};
  }

  /// The next call starts where this one did, so the average suits it better than the latest rate.
  void end_call() {
    if (call_.seconds > 0) {
      recent_ = {call_.items / 2, call_.seconds / 2};
      quickest_.seconds *= 1.02;  // Lets a latency that has grown be seen.
      idle_calls_ = 0;
    } else if (++idle_calls_ > patience_) {
      // An engine that gets nothing is never measured, and might have recovered.
      const int longer = std::min(2 * patience_, 1024);
      *this = {};
      patience_ = longer;
      warm = true;
    }
    call_ = {};
  }

  /// Says how many cores compute for it from now on; its rate follows.
  void use_cores(int cores) {
    if (cores_ > 0 && cores > 0) recent_.items *= static_cast<double>(cores) / cores_;
    cores_ = cores;
  }

  double least_latency = 0;  // What long chunks are known to pay, though short ones do not show it.
  bool warm = false;         // Its first chunk, which pays for first use, is behind it.

 private:
  struct sample {
    double items = 0;
    double seconds = 0;
  };

  /// The line through the quickest chunk and a much larger one meets zero items at the latency.
  void fit_latency(const sample& seen) {
    if (quickest_.items == 0 || seen.seconds < quickest_.seconds) quickest_ = seen;
    if (seen.items >= largest_.items / 2) largest_ = seen;
    if (largest_.items < 3 * quickest_.items) {
      latency_ = std::min(latency_, quickest_.seconds);
      return;
    }
    const double slope =
        (largest_.seconds - quickest_.seconds) / (largest_.items - quickest_.items);
    latency_ = std::clamp(quickest_.seconds - slope * quickest_.items, 0.0, quickest_.seconds);
  }

  sample recent_;
  sample call_;
  sample quickest_;
  sample largest_;
  double latency_ = 0;
  int cores_ = 0;
  int idle_calls_ = 0;
  int patience_ = 8;
};

}  // namespace spanwise::detail
