#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "../balancer/adaptive.hpp"
#include "../engine/device_engine.hpp"
#include "../engine/host_engine.hpp"
#include "../engine/solo_engine.hpp"
#include "dispatcher.hpp"
#include "history.hpp"
#include "locality.hpp"
#include "observer.hpp"

namespace spanwise::detail {

/// What a run has left undone, because engines failed.
struct setback {
  using failure = std::pair<engine_spec, std::string>;

  interval_set undone;
  std::vector<failure> failures;
  std::exception_ptr cause;  // The first failure, or null.
};

/// Runs a range of a job on a team of engines. One engine is a team too.
class scheduler {
 public:
  /// An empty `sizer` means `adaptive`.
  scheduler(job& work, interval range, std::span<const engine_spec> team, const any_balancer& sizer,
            kernel_history& history, observer& watcher, failover spare)
      : job_(work),
        range_(range),
        team_(team),
        history_(history),
        watcher_(watcher),
        failover_(spare),
        is_default_(!sizer),
        members_(team.size()) {
    if (team.size() > 1)
      balancer_ = sizer
                      ? sizer()
                      : std::make_unique<running_copy<balancers::adaptive>>(balancers::adaptive{});
  }
  scheduler(const scheduler&) = delete;
  scheduler& operator=(const scheduler&) = delete;

  ~scheduler() {
    for (argument& each : job_.arguments) each.is_shared = false;
  }

  /// Chooses the first chunks and builds programs. If it throws, nothing has changed.
  void prepare() {
    if (balancer_) deal_first_chunks();
    for (std::size_t e = 0; e < team_.size(); ++e) {
      if (balancer_ && members_[e].chunk.empty()) continue;
      if (solo_steps* const steps = job_.solo()) {
        members_[e].runner = std::make_unique<solo_engine>(job_, *steps, team_[e]);
      } else if (team_[e].device == nullptr) {
        members_[e].runner = std::make_unique<host_engine>(job_, team_[e], history_.on_host);
      } else {
        members_[e].runner = std::make_unique<device_engine>(job_, team_[e], failover_);
      }
      ++taking_part_;
    }
    const bool shares = taking_part_ > 1 && has_device(team_);
    for (argument& each : job_.arguments)
      each.is_shared = shares && each.kind == argument_kind::whole && each.use.writes;
    for_each_runner([&](const engine_spec& spec, member& each) {
      try {
        if (spec.device != nullptr && !in_driver_) in_driver_.emplace();
        each.runner->prepare();
      } catch (const device_error& failure) {
        if (failover_ == failover::none) throw;
        note_failure(spec, failure);
      }
    });
    if (taking_part_ > 1) share_cores();
  }

  /// Once an engine has failed, the others take no new chunks, and the rest is left to the caller.
  [[nodiscard]] setback run() {
    const bool times_all = balancer_ || hands_results_back();
    const double start = times_all ? now() : 0;
    try {
      if (!setback_.cause) run_and_finish();
    } catch (...) {
      report();
      throw;
    }
    if (setback_.cause) {
      setback_.undone.add(range_);
      for (const member& each : members_) setback_.undone = setback_.undone - each.completed;
    } else {
      learn(times_all ? now() - start : members_[0].totals.seconds);
    }
    if (setback_.undone.count() < range_.size()) keep_scattered_writes();
    report();
    for (const engine_spec& spec : team_) {
      if (in_driver_ && spec.device != nullptr && spec.device->opened() != nullptr)
        spec.device->opened()->programs.save_new();
    }
    return std::move(setback_);
  }

 private:
  struct member {
    std::unique_ptr<engine> runner;
    interval_set chunk;
    interval_set completed;  // Kept only for a failover.
    engine_totals totals;
    std::int64_t slice = 0;
  };

  /// That may take longer than computing them. Other calls are spared two readings of the clock.
  [[nodiscard]] bool hands_results_back() const {
    return has_device(team_) ||
           std::ranges::count(job_.arguments, argument_kind::accumulate, &argument::kind) > 0;
  }

  void run_and_finish() {
    if (balancer_) {
      snapshot_shared_writes();
      run_team(taking_part_, attendance::required,
               [&](int number) { serve(nth_taking_part(number)); });
    } else {
      run_chunk(0, {&range_, 1});
    }
    for (std::size_t e = 0; e < team_.size(); ++e) {
      if (members_[e].runner) attempt(e, [&] { members_[e].runner->finish(); });
    }
  }

  /// Returns false if engine e failed in a way that others can make up for.
  template <class Step>
  bool attempt(std::size_t e, Step step) try {
    step();
    return true;
  } catch (const device_error& failure) {
    member& own = members_[e];
    if (failover_ == failover::none || !own.runner->salvage(own.completed)) throw;
    const std::int64_t kept = own.completed.count();
    if (kept % job_.unit != 0) throw;
    watcher_.advance(kept - std::exchange(own.totals.items, kept));
    note_failure(team_[e], failure);
    return false;
  }

  void note_failure(const engine_spec& spec, const device_error& failure) {
    const std::lock_guard lock(mutex_);
    if (!setback_.cause) setback_.cause = std::current_exception();
    setback_.failures.emplace_back(spec, failure.what());
  }

  /// A later part of the range must not discard what this one has written anywhere in a `whole`.
  void keep_scattered_writes() {
    if (range_.size() == job_.space.count() && !setback_.cause) return;
    for (argument& each : job_.arguments) {
      if (each.kind == argument_kind::whole && each.use.writes) each.use.needs_values = true;
    }
  }

  void deal_first_chunks() {
    {
      const std::lock_guard lock(history_.mutex);
      const team_history& known = history_.scale(job_.space.count()).team(team_);
      speeds_ = known.speeds;
      feeders_ = known.feeders;
    }
    std::vector<engine_profile> profiles;
    for (std::size_t e = 0; e < team_.size(); ++e) {
      locality data = locality_of(job_, team_[e]);
      speeds_[e].least_latency = pipeline_latency(job_, team_[e]);
      profiles.push_back({&speeds_[e], std::move(data.resident),
                          data.bytes_per_item * history_.bus_seconds_per_byte,
                          job_.runs_on_host || team_[e].device != nullptr});
    }
    dispatcher_ = std::make_unique<dispatcher>(range_, job_.grain(), *balancer_, profiles);
    std::vector<interval_set> chunks = dispatcher_->start(0);
    for (std::size_t e = 0; e < team_.size(); ++e) members_[e].chunk = std::move(chunks[e]);
  }

  /// Devices write into copies of a shared `whole`; comparing with this shows what each changed.
  void snapshot_shared_writes() {
    for (argument& each : job_.arguments) {
      if (!each.is_shared) continue;
      fetch(each, nullptr, each.all(), members_[nth_taking_part(0)].runner->moved);
      const std::span held(each.data.host(), static_cast<std::size_t>(each.bytes(each.data.size)));
      if (!each.use.needs_values)
        std::ranges::fill(held, std::byte{});  // Devices clear theirs too.
      each.before = snapshots_.emplace_back(held.begin(), held.end()).data();
    }
  }

  /// Driving a device takes a core, and feeding it host data takes several.
  void share_cores() {
    int streaming = 0;
    int driven = 0;
    bool computes_on_cores = false;
    for_each_runner([&](const engine_spec& spec, member& each) {
      computes_on_cores = computes_on_cores || spec.uses_host_cores();
      if (!spec.uses_host_cores()) ++(each.runner->streams() ? streaming : driven);
    });
    if (streaming + driven == 0) return;
    const int spare =
        std::max(1, (core_count() - driven - (computes_on_cores ? 1 : 0)) / std::max(streaming, 1));
    feeders_ =
        computes_on_cores ? std::clamp(feeders_ > 0 ? feeders_ : spare / 2, 1, spare) : spare;
    for_each_runner([&](const engine_spec& spec, member& each) {
      const int left = std::max(1, core_count() - driven - streaming * feeders_);
      each.runner->cores = spec.uses_host_cores() ? left : each.runner->streams() ? feeders_ : 1;
      speeds_[static_cast<std::size_t>(&each - members_.data())].use_cores(
          spec.uses_host_cores() ? left : 0);
    });
  }

  template <class Action>
  void for_each_runner(Action action) {
    for (std::size_t e = 0; e < team_.size(); ++e) {
      if (members_[e].runner) action(team_[e], members_[e]);
    }
  }

  [[nodiscard]] std::size_t nth_taking_part(int number) const {
    std::size_t e = 0;
    while (!members_[e].runner || number-- > 0) ++e;
    return e;
  }

  void serve(std::size_t e) {
    const double start = now();
    try {
      for (interval_set chunk = members_[e].chunk; !chunk.empty() && !failed_;) {
        const traffic before = members_[e].runner->moved;
        const double seconds = run_chunk(e, {chunk.begin(), chunk.end()});
        const traffic& after = members_[e].runner->moved;
        const std::lock_guard lock(mutex_);
        if (failed_ || setback_.cause) return;
        dispatcher_->finished(
            {.engine = e,
             .items = chunk.count(),
             .seconds = seconds,
             .bytes = after.to_device + after.from_device - before.to_device - before.from_device},
            after.migration_seconds - before.migration_seconds);
        chunk = dispatcher_->next(e, now() - start);
      }
    } catch (...) {
      failed_ = true;
      throw;
    }
  }

  double run_chunk(std::size_t e, std::span<const interval> parts) {
    member& own = members_[e];
    const double start = now();
    const std::int64_t items_before = own.totals.items;
    bool is_well = true;
    for (interval rest : parts) {
      while (!rest.empty() && is_well && !failed_) {
        const interval slice = watcher_.begin_slice(team_[e], rest, own.slice);
        const double slice_start = watcher_.slices() ? now() : 0;
        is_well = attempt(e, [&] { own.runner->run(slice); });
        if (!is_well) break;
        if (failover_ == failover::allowed) own.completed.add(slice);
        own.totals.items += slice.size();
        watcher_.end_slice(slice, own.slice, slice_start);
      }
    }
    const double seconds = now() - start;
    ++own.totals.chunks;
    own.totals.seconds += seconds;
    if (timeline* const trace = timeline::active()) {
      trace->add(team_[e].name(), text("chunks of engine ", e), "chunk", start, "items",
                 own.totals.items - items_before);
    }
    return seconds;
  }

  /// Moves cores to whichever does more with one more: feeding a device, or computing. Feeders that
  /// mostly wait would gain little from company.
  [[nodiscard]] int better_feeders() {
    double feeder_gain = 0;
    double core_rate = 0;
    for_each_runner([&](const engine_spec& spec, member& each) {
      const double core_seconds = each.totals.seconds * each.runner->cores;
      if (core_seconds == 0) return;
      const double rate = static_cast<double>(each.totals.items) / core_seconds;
      const double busy = std::min(1.0, each.runner->moved.feeding_seconds / core_seconds);
      if (spec.uses_host_cores()) core_rate = rate;
      if (each.runner->streams()) feeder_gain = std::max(feeder_gain, rate * busy);
    });
    if (feeder_gain == 0 || core_rate == 0) return feeders_;
    const double change = std::clamp(std::sqrt(feeder_gain / core_rate), 0.5, 2.0);
    return std::max(1, static_cast<int>(std::lround(feeders_ * (1 + change) / 2)));
  }

  void learn(double seconds) {
    double migration = 0;
    const std::lock_guard lock(history_.mutex);
    for_each_runner([&](const engine_spec& spec, member& each) {
      const traffic& moved = each.runner->moved;
      migration = std::max(migration, moved.migration_seconds);
      if (const std::int64_t bytes = moved.to_device + moved.from_device;
          moved.migration_seconds > 0 && bytes > (1 << 20)) {
        history_.bus_seconds_per_byte =
            (history_.bus_seconds_per_byte + moved.migration_seconds / static_cast<double>(bytes)) /
            2;
      }
      if (!history_.is_built_on(spec.device)) history_.built_on.push_back(spec.device);
    });
    scale_history& scale = history_.scale(job_.space.count());
    team_history& known = scale.team(team_);
    if (has_device(team_)) seconds += job_.recording_seconds();
    scale.clock += seconds;
    known.last_run = scale.clock;
    if (is_default_)
      known.time.add((seconds - migration) / static_cast<double>(range_.size()),
                     range_.size() == job_.space.count());
    if (!balancer_) return;
    for (speed_model& speed : speeds_) speed.end_call();
    known.speeds = speeds_;
    known.feeders = better_feeders();
  }

  void report() {
    for (std::size_t e = 0; e < team_.size(); ++e)
      watcher_.report(team_, e, members_[e].runner.get(), members_[e].totals);
  }

  job& job_;
  interval range_;
  std::span<const engine_spec> team_;
  kernel_history& history_;
  observer& watcher_;
  failover failover_;
  bool is_default_;
  std::unique_ptr<running_balancer> balancer_;  // Null for one engine.
  std::vector<speed_model> speeds_;
  std::unique_ptr<dispatcher> dispatcher_;
  std::vector<std::vector<std::byte>> snapshots_;
  std::optional<driver_work> in_driver_;
  std::vector<member> members_;
  int taking_part_ = 0;
  int feeders_ = 0;
  std::mutex mutex_;
  setback setback_;
  std::atomic<bool> failed_ = false;
};

}  // namespace spanwise::detail
