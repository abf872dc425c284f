#pragma once

#include <concepts>
#include <cstdint>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "plan.hpp"

namespace spanwise {
namespace detail {

/// The modifiers, which every policy has. Each returns a changed copy.
template <class Policy>
class modifiable {
 public:
  /// Whether bodies must be recordable.
  static constexpr bool may_use_devices = true;
  static constexpr bool blocks = true;

  /// Lets devices trade accuracy, infinities and NaN for speed.
  [[nodiscard]] Policy fast_math() const {
    return with_engines([](engine_choice& engine) { engine.spec.fast_math = true; });
  }

  /// Drops the checks on indices that depend on data.
  [[nodiscard]] Policy unchecked() const {
    return with([](detail::plan& changed) { changed.settings.checked = false; });
  }

  [[nodiscard]] Policy work_group(std::int64_t items) const {
    if (items < 1) throw argument_error(text("a work-group needs at least 1 item, not ", items));
    return with_engines([&](engine_choice& engine) { engine.spec.work_group = items; });
  }

  [[nodiscard]] Policy report_to(report& target) const {
    return with([&](detail::plan& changed) { changed.settings.report = &target; });
  }

  /// `callback(done, total)` runs on the engines' threads, one call at a time.
  template <std::invocable<std::int64_t, std::int64_t> Callback>
  [[nodiscard]] Policy on_progress(Callback callback) const {
    return with([&](detail::plan& changed) { changed.settings.progress = std::move(callback); });
  }

  /// A stop request makes the call throw `sw::stopped`.
  [[nodiscard]] Policy stop_on(std::stop_token token) const {
    return with([&](detail::plan& changed) { changed.settings.stop = std::move(token); });
  }

  [[nodiscard]] const detail::plan& plan() const { return plan_; }

  void prefetch(residency& data) const { detail::prefetch(plan_, data); }

  /// Makes an algorithm's task from `parts`, and runs it.
  template <class Task, class... Parts>
  auto submit(Parts&&... parts) const {
    return Task(std::forward<Parts>(parts)...).run(plan_);
  }

 protected:
  template <class Change>
  [[nodiscard]] Policy with(Change change) const {
    Policy changed = static_cast<const Policy&>(*this);
    change(changed.plan_);
    return changed;
  }

  template <class Change>
  [[nodiscard]] Policy with_engines(Change change) const {
    return with([&](detail::plan& changed) {
      for (engine_choice& engine : changed.engines) change(engine);
    });
  }

 private:
  friend Policy;
  explicit modifiable(detail::plan made) : plan_(std::move(made)) {}

  detail::plan plan_;
};

}  // namespace detail

/// What every algorithm takes first.
template <class P>
concept policy = requires(const P& p) {
  { P::may_use_devices } -> std::convertible_to<bool>;
  { p.plan() } -> std::same_as<const detail::plan&>;
};

/// A policy whose calls return with their results in place.
template <class P>
concept blocking_policy = policy<P> && P::blocks;

/// Holds any blocking policy, for a choice made at run time.
class any_policy : public detail::modifiable<any_policy> {
 public:
  explicit any_policy(detail::plan made) : modifiable(std::move(made)) {}

  template <blocking_policy P>
  any_policy(const P& other) : modifiable(other.plan()) {}
};

}  // namespace spanwise
