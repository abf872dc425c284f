#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "../policy/execute.hpp"
#include "../policy/runway.hpp"

namespace spanwise::detail {

SPANWISE_RUNTIME void run_team(int size, attendance members, function_ref<void(int)> task) {
  if (size <= 1) return task(0);
  crew helpers(size - 1);
  helpers.start(task);
  task(0);
  if (members == attendance::covered) helpers.withdraw(task);
  if (members == attendance::optional) helpers.withdraw([](int) {});
  if (const std::exception_ptr failure = helpers.join()) std::rethrow_exception(failure);
}

SPANWISE_RUNTIME std::shared_ptr<residency> make_residency(std::int64_t count,
                                                           std::span<const std::byte> initial) {
  return std::make_shared<replicas>(count, initial);
}

SPANWISE_RUNTIME kernel_history& new_history() { return *new kernel_history; }

SPANWISE_RUNTIME void execute(const plan& chosen, job& work, kernel_history& history) {
  execute_on(chosen, chosen.team(), work, history);
}

SPANWISE_RUNTIME void await_flights(std::span<const claim> claims) {
  if (air_traffic::is_busy() && air_traffic::own == nullptr && !inside_body)
    air_traffic::instance().clear(nullptr, claims);
}

SPANWISE_RUNTIME void await_conflicts(const plan& chosen, std::span<const argument> arguments) {
  flight* const own = inside_body ? nullptr : air_traffic::own;
  if (own != nullptr && !std::exchange(own->is_cleared, true))
    return air_traffic::instance().clear(own, claims_of(chosen, arguments));
  if (air_traffic::is_busy()) await_flights(claims_of(chosen, arguments));
}

SPANWISE_RUNTIME void take_off(const plan& chosen, std::span<const argument> arguments,
                               const std::shared_ptr<flight>& call, std::function<void()> run) {
  if (inside_body || air_traffic::own != nullptr)
    throw error("use a blocking policy here: an async call cannot start inside another call");
  call->claims = claims_of(chosen, arguments);
  std::vector<std::shared_ptr<residency>> kept;
  for (const argument& each : arguments) {
    if (each.data.resident != nullptr) kept.push_back(each.data.resident->shared_from_this());
  }
  per_process<runway>().submit(call, [run = std::move(run), kept = std::move(kept)] { run(); });
}

SPANWISE_RUNTIME bool observe_flight(flight& call, bool waits, bool reports) {
  return air_traffic::instance().observe(call, waits, reports);
}

}  // namespace spanwise::detail
