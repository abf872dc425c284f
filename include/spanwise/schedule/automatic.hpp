#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "../opencl/inventory.hpp"
#include "recovery.hpp"

namespace spanwise::detail {

/// Runs a job on whichever team finishes it soonest: host threads, the OpenCL CPU device, the best
/// GPU, or the better of the first two beside every GPU.
///
/// It goes by measured times. A team is tried when it could win, and only once the host has spent
/// as long on the kernel as starting that team will take; so trying never costs more than the work
/// itself. A long call makes its trials on parts of its range.
class automatic_run {
 public:
  automatic_run(job& work, const engine_spec& settings, kernel_history& history, observer& watcher)
      : job_(work),
        settings_(settings),
        base_(work.runs_on_host ? engine_spec{} : settings),
        history_(history),
        watcher_(watcher),
        count_(work.space.count()) {}

  /// Chooses one of `engines`, for a job that a split cannot share.
  automatic_run(job& work, std::span<const engine_spec> engines, kernel_history& history,
                observer& watcher)
      : automatic_run(work, engines[0], history, watcher) {
    const auto threads = std::ranges::find(engines, nullptr, &engine_spec::device);
    base_ = threads != engines.end()
                ? *threads
                : *std::ranges::min_element(engines, {}, &engine_spec::uses_host_cores);
    named_ = engines;
  }

  void run() {
    for (interval rest{0, count_}; !rest.empty();) {
      const choice next = choose(rest);
      const interval part = rest.front(next.items);
      if (attempt(*next.team, part)) rest.first = part.last;
    }
  }

 private:
  // Cautious figures for what has not been measured yet.
  static constexpr double start_up_seconds = 0.3;
  static constexpr double cpu_build_seconds = 0.5;
  static constexpr double gpu_build_seconds = 0.15;
  // Generous figures: no device is faster than these.
  static constexpr double least_launch_seconds = 12e-6;
  static constexpr double least_split_seconds = 150e-6;
  static constexpr double core_bytes_per_second = 100e9;
  static constexpr double bus_bytes_per_second = 120e9;

  static constexpr double long_call_seconds = 20e-3;
  static constexpr double settled_calls = 8;
  static constexpr double one_thread_stake = 8e-3;  // The most that its trial may lose.
  static constexpr double retry_patience = 400;  // A retry waits this many times what it may lose.

  struct choice {
    team_history* team;
    std::int64_t items;
  };

  struct candidate {
    team_history* team;
    double at_best = 0;    // No run can be quicker.
    double migration = 0;  // To move resident data there, now.
    double charged = 0;    // The part of that, and of the way back, which one call should bear.
    double set_up = 0;

    [[nodiscard]] bool timed() const { return team->time.item_seconds() > 0; }
  };

  [[nodiscard]] double expected(const candidate& c) const {
    const double doubt = c.team->engines.size() > 1 ? 1.05 : 1;  // A split's times vary more.
    return doubt * c.team->time.item_seconds() * static_cast<double>(count_) + c.charged;
  }

  [[nodiscard]] engine_spec spec_for(const device& chosen) const {
    engine_spec spec = settings_;
    spec.device = &chosen.state();
    return spec;
  }

  bool attempt(team_history& team, interval part) {
    const bool is_base =
        team.engines.size() == 1 && (team.engines[0] == base_ || team.engines[0].device == nullptr);
    setback left;
    {
      const any_balancer default_balancer;
      scheduler phase(job_, part, team.engines, default_balancer, history_, watcher_,
                      has_device(team.engines) ? failover::allowed : failover::none);
      try {
        if (!is_base) job_.inspect();
        phase.prepare();
      } catch (const error& failure) {
        if (is_base) throw;
        watcher_.note(text("not run on ", team.engines.back().name(), ": ", failure.what()));
        shun(team);
        return false;
      }
      left = phase.run();
    }
    if (!left.cause) return true;
    shun(team);
    const engine_spec other = stand_in(left);
    recover(job_, left, {&other, 1}, history_, watcher_);
    if (is_base) base_ = other;
    return true;
  }

  void shun(team_history& team) {
    const std::lock_guard lock(history_.mutex);
    team.unusable = true;
  }

  /// The surest engine that has not failed.
  [[nodiscard]] engine_spec stand_in(const setback& left) const {
    std::vector<engine_spec> others{base_};
    others.insert(others.end(), named_.begin(), named_.end());
    if (!job_.runs_on_host) {
      for (const auto* kind : {&immortal<inventory>().cpus, &immortal<inventory>().gpus}) {
        for (const device& each : *kind) others.push_back(spec_for(each));
      }
    }
    for (const engine_spec& other : others) {
      if (std::ranges::count(left.failures, other, &setback::failure::first) == 0) return other;
    }
    std::rethrow_exception(left.cause);
  }

  choice choose(interval rest) {
    std::unique_lock lock(history_.mutex);
    scale_history& scale = history_.scale(count_);
    if (is_settled(scale)) return {scale.leader, rest.size()};
    const candidate host = assess(scale, {&base_, 1}, &base_);
    const double on_host = expected(host);
    if (!host.timed() && !job_.runs_on_host) return {host.team, rest.size()};
    if (!host.timed() && host.migration < 1e-3) return {host.team, first_look(rest)};
    if (host.timed() && on_host < least_launch_seconds) return {host.team, rest.size()};

    const double remaining =
        on_host * static_cast<double>(rest.size()) / static_cast<double>(count_);
    // Data that is on a device already is a reason to start there.
    const double allowance =
        host.timed() ? std::max(history_.spent_without_devices, remaining / 2) : 1e9;
    const bool started = inventory::taken;
    std::vector<candidate> field{host};
    if (host.timed() && on_host * (core_count() - 1) < one_thread_stake && may_contend())
      add_one_thread(field, scale);
    if (!named_.empty()) {
      add_named(field, scale);
    } else if (!has_left_drivers() &&
               (started || allowance >= start_up_seconds + gpu_build_seconds)) {
      lock.unlock();
      const inventory& machine = immortal<inventory>();
      lock.lock();
      add_devices(field, scale, machine, allowance);
    }
    const choice chosen = pick(field, scale, rest);
    if (!has_device(chosen.team->engines)) {
      history_.spent_without_devices +=
          on_host * static_cast<double>(chosen.items) / static_cast<double>(count_);
    }
    return chosen;
  }

  /// Weighing all teams takes microseconds, so a short call's choice stands while its data stays.
  bool is_settled(scale_history& scale) {
    if (scale.clock >= scale.settled_until || scale.settled_for != settings_ || !named_.empty() ||
        has_left_drivers())
      return false;
    const team_history& leader = *scale.leader;
    return !leader.unusable && assess(scale, leader.engines, leader.engines.data()).migration == 0;
  }

  /// Enough to estimate the job, and to keep every thread busy meanwhile.
  [[nodiscard]] std::int64_t first_look(interval rest) const {
    const double likely = history_.on_host.item_seconds() * static_cast<double>(count_);
    if (likely > 0 && likely < long_call_seconds) return rest.size();
    return round_up(std::max<std::int64_t>(count_ / 32, 8 * std::int64_t{core_count()}),
                    job_.grain());
  }

  /// Threads that write all over one range, or pass a carry on, can be slower than one.
  [[nodiscard]] bool may_contend() const {
    const auto scatters = [](const argument& each) {
      return each.kind == argument_kind::whole && each.use.writes;
    };
    return named_.empty() && base_ == engine_spec{} && core_count() > 1 &&
           (job_.runs_alone || std::ranges::any_of(job_.arguments, scatters));
  }

  void add_one_thread(std::vector<candidate>& field, scale_history& scale) {
    const engine_spec alone{.threads = 1};
    field.push_back(assess(scale, {&alone, 1}, &alone));
  }

  void add_named(std::vector<candidate>& field, scale_history& scale) {
    for (const engine_spec& engine : named_) {
      if (engine == base_ || (job_.shuns_cpu_device && engine.uses_host_cores())) continue;
      if (const candidate c = assess(scale, {&engine, 1}, &engine); !c.team->unusable)
        field.push_back(c);
    }
  }

  void add_devices(std::vector<candidate>& field, scale_history& scale, const inventory& machine,
                   double allowance) {
    field.reserve(5);
    const auto enter = [&](const candidate& c) -> const candidate* {
      if (c.team == field[0].team) return field.data();
      return !c.team->unusable && c.set_up <= allowance ? &field.emplace_back(c) : nullptr;
    };
    const auto enter_alone = [&](const device& one) {
      const engine_spec spec = spec_for(one);
      return enter(assess(scale, {&spec, 1}, &spec));
    };
    // `host` and `cpu` use the same cores, so a split takes only the faster.
    const candidate* cores = base_.uses_host_cores() ? field.data() : nullptr;
    if (!job_.shuns_cpu_device && !machine.cpus.empty() &&
        machine.cpus[0].state().properties.is_host_cpu()) {
      const candidate* const cpu = enter_alone(machine.cpus[0]);
      if (cores == nullptr || (cpu != nullptr && cpu->timed() && expected(*cpu) < expected(*cores)))
        cores = cpu;
    }
    const candidate* const best_gpu =
        machine.gpus.empty() || machine.gpus[0].is_cpu() ? nullptr : enter_alone(machine.gpus[0]);
    if (cores == nullptr || best_gpu == nullptr || job_.unit == count_) return;

    std::vector<engine_spec> together = cores->team->engines;
    for (const device& gpu : machine.gpus) {
      if (!gpu.is_cpu()) together.push_back(spec_for(gpu));
    }
    const candidate& left = *cores;
    const candidate& right = *best_gpu;
    if (!left.timed() || !right.timed()) return;
    candidate both = assess(scale, together, nullptr);
    const double rate = 1 / left.team->time.item_seconds() +
                        static_cast<double>(together.size() - 1) / right.team->time.item_seconds();
    both.at_best = std::max(least_split_seconds, 1.03 * static_cast<double>(count_) / rate);
    both.migration = std::abs(left.migration - right.migration) / 2;
    both.charged = std::abs(left.charged - right.charged) / 2;
    enter(both);
  }

  /// `alone` is the team's one engine, or null.
  candidate assess(scale_history& scale, std::span<const engine_spec> engines,
                   const engine_spec* alone) {
    candidate c{&scale.team(engines)};
    for (const engine_spec& engine : engines) {
      if (!history_.is_built_on(engine.device))
        c.set_up += engine.uses_host_cores() ? cpu_build_seconds : gpu_build_seconds;
    }
    if (alone == nullptr) return c;
    const bool on_cores = alone->uses_host_cores();
    double streamed = 0;
    for (const argument& each : job_.arguments) {
      if (!each.use.any()) continue;
      if (each.follows_chunk() && (on_cores || each.data.resident == nullptr))
        streamed += static_cast<double>(each.bytes(each.data.size));
      if (each.data.resident == nullptr) continue;
      const double per_byte = history_.bus_seconds_per_byte;
      const std::int64_t stale =
          each.use.needs_values
              ? each.bytes(each.data.size - available_to(*alone, each.data).count())
              : 0;
      const std::int64_t returning = each.use.writes && !on_cores ? each.bytes(each.data.size) : 0;
      c.migration += static_cast<double>(stale) * per_byte;
      c.charged += amortised(stale + returning, *each.data.resident) * per_byte;
    }
    c.at_best = streamed / (on_cores ? core_bytes_per_second * core_count() : bus_bytes_per_second);
    if (alone->device != nullptr) c.at_best += least_launch_seconds;
    return c;
  }

  choice pick(std::vector<candidate>& field, scale_history& scale, interval rest) {
    const auto merit = [&](const candidate& c) {
      return c.timed() ? expected(c) : std::numeric_limits<double>::infinity();
    };
    const candidate& best = *std::ranges::min_element(field, {}, merit);
    if (!best.timed()) {
      return {std::ranges::min_element(field, {}, &candidate::migration)->team, rest.size()};
    }
    scale.settled_until = 0;
    forget_if_changed(scale, *best.team);

    const double to_beat = expected(best);
    const std::int64_t trial =
        to_beat > long_call_seconds ? round_up(count_ / 16 + 1, job_.grain()) : rest.size();
    for (const candidate& c : field) {
      if (&c == &best || c.at_best + c.charged >= to_beat) continue;
      if (!c.timed()) return {c.team, trial};
    }
    if (rest.size() < count_ || best.team->time.calls() < 2) return {best.team, rest.size()};
    for (const candidate& c : field) {
      if (&c == &best || c.at_best + c.charged >= to_beat) continue;
      const bool is_close =
          expected(c) < (c.team->time.calls() == 0 && trial < count_ ? 2 : 4) * to_beat;
      if (!has_been_heard(c, to_beat) && (is_close || expected(c) < long_call_seconds / 10))
        return {c.team, rest.size()};
      // Two unlucky calls must not exile a team that has been far quicker.
      const bool was_quicker =
          c.team->time.quickest_since_retry() * static_cast<double>(count_) + c.charged <
          to_beat / 1.5;
      if (scale.clock - c.team->last_run >
          (was_quicker ? 1 : retry_patience) * (expected(c) - to_beat / 2 + 2 * c.migration)) {
        c.team->time.retry();
        return {c.team, rest.size()};
      }
    }
    if (to_beat < least_split_seconds && best.team->engines.size() == 1 &&
        has_device(best.team->engines) && named_.empty()) {
      scale.settled_until = scale.clock + settled_calls * to_beat;
      scale.settled_for = settings_;
    }
    return {best.team, rest.size()};
  }

  /// First calls are slow, and a split needs a few to find its balance. A long call has had its
  /// slow start on a part, and an engine that loses much is not heard out.
  [[nodiscard]] bool has_been_heard(const candidate& c, double to_beat) const {
    const std::size_t calls = c.team->time.calls_since_retry();
    if (c.team->engines.size() > 1) return calls >= 5;
    return calls >= 3 || (calls >= (to_beat > long_call_seconds ? 1 : 2) &&
                          static_cast<double>(calls) * (expected(c) - to_beat) > long_call_seconds);
  }

  /// New captured values can make the same kernel far lighter or heavier.
  static void forget_if_changed(scale_history& scale, team_history& best) {
    const double ratio = scale.reference > 0 ? best.time.item_seconds() / scale.reference : 1;
    const bool same_leader = std::exchange(scale.leader, &best) == &best;
    if (same_leader && scale.reference > 0 && ratio < 4 && ratio > 0.25) return;
    if (same_leader && scale.reference > 0) {
      for (team_history& other : scale.teams) {
        if (&other != &best) other.time = {};
      }
    }
    scale.reference = best.time.calls() >= 3 ? best.time.item_seconds() : 0;
  }

  job& job_;
  const engine_spec& settings_;
  engine_spec
      base_;  // Needs no trial: host threads, or the device that a user's kernel is built for.
  std::span<const engine_spec> named_;
  kernel_history& history_;
  observer& watcher_;
  std::int64_t count_;
};

}  // namespace spanwise::detail
