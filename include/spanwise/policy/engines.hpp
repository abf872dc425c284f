#pragma once

#include <concepts>
#include <cstdint>

#include "policy.hpp"

// The policies that name one engine, and `automatic`.

namespace spanwise {

class host_policy : public detail::modifiable<host_policy> {
 public:
  static constexpr bool may_use_devices = false;

  host_policy() : modifiable({.engines = {{}}}) {}

  /// At most `count` threads, the caller's included.
  [[nodiscard]] host_policy threads(std::int64_t count) const {
    if (count < 1 || count > most_threads) {
      throw argument_error(detail::text("host.threads takes 1 to ", most_threads, ", not ", count));
    }
    return with_engines(
        [&](detail::engine_choice& engine) { engine.spec.threads = static_cast<int>(count); });
  }

 private:
  static constexpr int most_threads = 4096;
};

class cpu_policy : public detail::modifiable<cpu_policy> {
 public:
  cpu_policy() : modifiable({.engines = {{.from = detail::engine_choice::source::best_cpu}}}) {}
};

class gpu_policy : public detail::modifiable<gpu_policy> {
 public:
  gpu_policy() : modifiable({.engines = {{.from = detail::engine_choice::source::best_gpu}}}) {}

  /// The GPU with this number, counting the GPUs in `sw::devices()` from 0.
  [[nodiscard]] gpu_policy operator()(std::int64_t number) const {
    return with_engines([&](detail::engine_choice& engine) {
      engine.from = detail::engine_choice::source::numbered_gpu;
      engine.gpu_number = number;
    });
  }
};

/// C++ threads. Alone, it takes any callable and needs no OpenCL driver.
inline const host_policy host;

/// The OpenCL CPU device.
inline const cpu_policy cpu;

/// The best GPU.
inline const gpu_policy gpu;

/// Whichever engines of this machine finish the call soonest.
inline const any_policy automatic(detail::plan{.engines = {{}}, .is_automatic = true});

inline any_policy on(const device& chosen) {
  return any_policy(detail::plan{.engines = {{.spec = {.device = &chosen.state()}}}});
}

}  // namespace spanwise
