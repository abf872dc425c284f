#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>

#include "host_engine.hpp"
#include "solo_steps.hpp"
#include "workspace.hpp"

namespace spanwise::detail {

/// Runs all of a job on one engine.
class solo_engine final : public engine {
 public:
  solo_engine(job& work, solo_steps& steps, const engine_spec& spec)
      : job_(work), steps_(steps), spec_(spec) {}

  void prepare() override {
    if (spec_.device == nullptr) return;
    on_device_ = steps_.prepare_on(space_.emplace(job_, spec_, moved));
    if (on_device_) return;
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
    add_once(to.sources, *space_->source);
  }

 private:
  void run_on_device(workspace& space) {
    try {
      on_device_->run();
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
        if (each.use.needs_values && each.appends == appending::none) {
          mark_written(each, nullptr, touched(k));
        } else {
          distrust(each, nullptr, each.all());
        }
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
  std::unique_ptr<device_steps> on_device_;
};

}  // namespace spanwise::detail
