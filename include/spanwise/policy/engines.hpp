#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>

#include "policy.hpp"

// The policies that name engines, and `automatic`.

namespace spanwise {

class split_policy : public detail::modifiable<split_policy> {
 public:
  explicit split_policy(detail::plan made) : modifiable(std::move(made)) {}

  template <balancer B>
  [[nodiscard]] split_policy balance(const B& sizer) const {
    return with([&](detail::plan& changed) { changed.balancer = detail::erase_balancer(sizer); });
  }
};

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

  /// Leaves `count` of the CPU's cores to the rest of the program.
  [[nodiscard]] cpu_policy reserve_cores(std::int64_t count) const {
    return with_engines([&](detail::engine_choice& engine) {
      engine.reserved_cores = detail::checked_count(count, "reserve_cores");
    });
  }

  /// A split over `count` devices, each with cores of its own.
  [[nodiscard]] split_policy partition(std::int64_t count) const {
    if (count < 1)
      throw argument_error(detail::text("a partition needs at least 1 part, not ", count));
    return split_policy(
        with_engines([&](detail::engine_choice& engine) { engine.parts = count; }).plan());
  }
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

/// The call's commands go to `queue`, after those that are in it already.
inline any_policy on(const cl::CommandQueue& queue) {
  return any_policy(detail::plan{
      .engines = {{.spec = {.device = &detail::device_of_queue(queue()), .queue = queue()},
                   .queue = std::make_shared<const cl::CommandQueue>(queue)}}});
}

}  // namespace spanwise
