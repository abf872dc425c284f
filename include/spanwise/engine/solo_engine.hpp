#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "host_engine.hpp"
#include "workspace.hpp"

namespace spanwise::detail {

/// The steps of a job that one engine runs whole. Its `run_on_host` gets the whole range too.
class solo_steps {
 public:
  /// Builds its programs, and returns whether the device has room for it.
  virtual bool prepare_on(workspace& space) = 0;
  virtual void run_on(workspace& space) = 0;

  /// Forgets a run that failed.
  virtual void restart() {}

  /// What it has written of argument k, if that is appended to.
  [[nodiscard]] virtual interval appended(std::size_t /*k*/) const { return {}; }

  int threads = 1;  // For `run_on_host`.

 protected:
  ~solo_steps() = default;
};

/// Runs `task(member)` on several threads, as users' code. Any member may be the only one.
inline void run_bodies(int threads, function_ref<void(int)> task) {
  run_team(threads, attendance::optional, [&](int member) {
    const body_scope scope;
    task(member);
  });
}

/// Runs `task(0)` to `task(count - 1)`, each on whichever thread is free.
inline void run_tasks(int threads, std::int64_t count, function_ref<void(std::int64_t)> task) {
  std::atomic<std::int64_t> next = 0;
  run_bodies(static_cast<int>(std::min<std::int64_t>(threads, count)), [&](int) {
    for (std::int64_t k = next++; k < count; k = next++) task(k);
  });
}

class solo_engine final : public engine {
 public:
  solo_engine(job& work, solo_steps& steps, const engine_spec& spec)
      : job_(work), steps_(steps), spec_(spec) {}

  void prepare() override {
    if (spec_.device == nullptr || steps_.prepare_on(space_.emplace(job_, spec_, moved))) return;
    space_.reset();
    job_.notes.push_back(text("ran on host threads: ", spec_.name(), " has no room for it"));
  }

  void run(interval all) override { space_ ? run_on_device(*space_) : run_on_host(all); }

  void finish() override {}

  bool salvage(interval_set& /*completed*/) override {
    steps_.restart();
    return space_ && !space_->has_changed_inputs();
  }

  void describe(spanwise::report& to) const override {
    if (!space_ || space_->source == nullptr) return;
    to.builds += space_->builds;
    if (std::ranges::count(to.sources, *space_->source) == 0) to.sources.push_back(*space_->source);
  }

 private:
  void run_on_device(workspace& space) {
    try {
      steps_.run_on(space);
    } catch (const device_error& failure) {
      space.for_each_exposed([&](const argument& of, place where, interval touched) {
        of.data.resident->spoil(where, of.data.in_resident(touched), failure.what());
      });
      throw;
    } catch (...) {
      space.for_each_exposed(distrust);
      throw;
    }
  }

  void run_on_host(interval all) {
    const auto touched = [&](std::size_t k) {
      return job_.arguments[k].appends != appending::none
                 ? steps_.appended(k)
                 : footprint(job_.arguments, k, job_.space, all, moved);
    };
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      if (job_.arguments[k].appends == appending::none)
        fetch(job_.arguments[k], nullptr, touched(k), moved);
    }
    steps_.threads = host_threads(spec_.threads, cores);
    try {
      job_.run_on_host(all);
    } catch (...) {
      for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
        const argument& each = job_.arguments[k];
        each.use.needs_values&& each.appends == appending::none
            ? mark_written(each, nullptr, touched(k))
            : distrust(each, nullptr, each.all());
      }
      throw;
    }
    for (std::size_t k = 0; k < job_.arguments.size(); ++k)
      mark_written(job_.arguments[k], nullptr, touched(k));
  }

  job& job_;
  solo_steps& steps_;
  engine_spec spec_;
  std::optional<workspace> space_;
};

}  // namespace spanwise::detail
