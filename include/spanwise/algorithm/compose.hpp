#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <utility>

#include "../policy/policy.hpp"
#include "../view/operand.hpp"

namespace spanwise::detail {

/// The blocking policy of the calls that an algorithm is made of. They add up to one report.
template <bool Devices>
class step_policy {
 public:
  static constexpr bool may_use_devices = Devices;
  static constexpr bool blocks = true;

  step_policy(const detail::plan& chosen, report* total) : plan_(chosen), total_(total) {}

  [[nodiscard]] const detail::plan& plan() const { return plan_; }

  template <class Task, class... Parts>
  auto submit(Parts&&... parts) const {
    const struct addition {
      const step_policy& step;
      ~addition() {
        if (step.total_ != nullptr)
          add_report(*step.total_, std::exchange(*step.plan_.settings.report, {}));
      }
    } at_end{*this};
    return Task(std::forward<Parts>(parts)...).run(plan_);
  }

 private:
  const detail::plan& plan_;
  report* total_;
};

/// Collects the reports of several steps, and hands their sum to the user when it ends.
class summed_report {
 public:
  explicit summed_report(detail::plan chosen)
      : steps(std::move(chosen)), users_(std::exchange(steps.settings.report, &latest_)) {}
  summed_report(const summed_report&) = delete;
  summed_report& operator=(const summed_report&) = delete;
  ~summed_report() { publish_report(*users_, std::move(total)); }

  detail::plan steps;
  report total;

 private:
  report latest_;
  report* users_;
};

template <bool Devices, class Steps, class... Kinds>
class composite_task {
 public:
  static constexpr bool lasting = (Kinds::lasting && ...);

  explicit composite_task(Steps steps, const Kinds&... kinds) : steps_(std::move(steps)) {
    [[maybe_unused]] argument* next = arguments.data();
    (kinds.describe(next++), ...);
  }

  auto run(const plan& chosen) {
    await_conflicts(chosen, arguments);
    if (chosen.settings.report == nullptr) return steps_(step_policy<Devices>(chosen, nullptr));
    summed_report sum(chosen);
    return steps_(step_policy<Devices>(sum.steps, &sum.total));
  }

  std::array<argument, sizeof...(Kinds)> arguments{};

 private:
  Steps steps_;
};

/// Runs `steps(policy, views...)` as one call of `where`. `Ways` say which views it writes.
/// `steps` must not state its return type, or Clang leaves its jobs' virtual functions undefined
/// (LLVM issue 60965).
template <reach... Ways, policy P, class Steps, sequence... Sequences>
auto compose(const P& where, Steps steps, Sequences&&... sequences) {
  const std::tuple<view_t<Sequences>...> views(view_of(std::forward<Sequences>(sequences))...);
  auto bound = [steps = std::move(steps),
                views](const step_policy<P::may_use_devices>& each) mutable {
    return std::apply([&](const auto&... view) { return steps(each, view...); }, views);
  };
  return std::apply(
      [&]<class... Kinds>(const Kinds&... kinds) {
        return where.template submit<composite_task<P::may_use_devices, decltype(bound), Kinds...>>(
            std::move(bound), kinds...);
      },
      std::apply(
          [](const auto&... view) { return std::tuple_cat(view.template leaves<Ways>()...); },
          views));
}

inline void require_room(std::int64_t room, std::int64_t needed) {
  if (room < needed)
    throw argument_error(text("the output has ", room, " elements, but the result has ", needed));
}

/// The start of an output, where `count` results go.
template <view V>
auto room_in(const V& out, std::int64_t count) {
  require_room(std::ssize(out), count);
  return out.part(0, count);
}

inline void require_length(std::int64_t size, const char* what, std::int64_t wanted,
                           const char* other) {
  if (size != wanted)
    throw argument_error(text("there are ", size, " ", what, " for ", wanted, " ", other));
}

}  // namespace spanwise::detail
