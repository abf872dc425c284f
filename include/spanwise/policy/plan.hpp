#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "../engine/job.hpp"
#include "../schedule/any_balancer.hpp"

namespace spanwise::detail {

/// An engine as a policy names it. Devices are looked for only when a call needs them.
struct engine_choice {
  enum class source : std::uint8_t { given, best_cpu, best_gpu, numbered_gpu };

  engine_spec spec{};
  source from = source::given;
  std::int64_t gpu_number = 0;
  std::int64_t reserved_cores = 0;
  std::int64_t parts = 1;
  std::shared_ptr<const cl::CommandQueue> queue{};  // Keeps spec.queue alive.
};

/// What any policy comes down to.
struct plan {
  std::vector<engine_choice> engines{};
  bool is_automatic = false;  // Its one entry then holds only the settings for devices.
  any_balancer balancer{};
  options settings{};

  [[nodiscard]] std::vector<engine_spec> team() const;
};

/// What has been learned about one kernel.
struct kernel_history;
kernel_history& new_history();

/// Checks a job, waits for the calls that it depends on, and runs it.
void execute(const plan& chosen, job& work, kernel_history& history);

/// Waits for the async calls that use this call's memory. Only the first step of a call does.
void await_conflicts(const plan& chosen, std::span<const argument> arguments);

/// Queues `run` as an async call, which keeps the `sw::vector`s among its arguments alive.
void take_off(const plan& chosen, std::span<const argument> arguments,
              const std::shared_ptr<flight>& call, std::function<void()> run);

/// Makes each engine's likely share of a vector current in its memory.
void prefetch(const plan& chosen, residency& data);

[[noreturn]] void refuse_empty_split();

}  // namespace spanwise::detail
