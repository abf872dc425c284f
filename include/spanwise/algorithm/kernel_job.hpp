#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "../engine/kernel_launcher.hpp"
#include "../engine/operand_check.hpp"
#include "../policy/execute.hpp"

namespace spanwise::detail {

/// Runs a user's kernel.
class kernel_job final : public job {
 public:
  kernel_job(const ndrange& range, known_kernel& known, std::span<argument> ranges,
             std::span<const kernel_operand> given)
      : grid_(range), known_(known), operands_(given) {
    arguments = ranges;
    space = grid_.space();
    runs_on_host = false;
    whole_buffer_alignment = known.survey.alignment;
  }

  void run(const plan& chosen) {
    std::vector<engine_spec> all = engines_of(chosen);
    const std::vector<engine_spec> team = devices_among(all);
    const bool is_one_launch =
        all.size() == 1 && !chosen.is_automatic && !chosen.settings.watched();
    if (!grid_.has_local && team[0].work_group != 0) use_work_group(team[0].work_group);
    // The group size and the signature can only be learned from a program.
    choose_cut(team, is_one_launch);
    const signature& parameters = known_.parameters(
        team[0].device->open(), known_.built_for(team[0], prelude_, builds), builds);
    check_operands(known_.name, operands_, parameters);
    describe_ranges(parameters, team);
    unit = grid_.slab();
    if (const std::string obstacle = obstacle_to_splitting(parameters); !obstacle.empty()) {
      unit = std::max<std::int64_t>(space.count(), 1);
      if (team.size() > 1 || chosen.is_automatic)
        notes.push_back(text("kernel ", known_.name, " ran on one engine: ", obstacle));
      all = {*std::ranges::max_element(
          team, {}, [](const engine_spec& e) { return !e.device->properties.is_cpu; })};
    }
    execute_on(chosen, all, *this, history());
  }

  void run_on_host(interval /*chunk*/) override {
    throw error("an OpenCL C kernel cannot run on host threads");
  }
  void inspect() override {}
  void check_lengths() const override {}  // describe_ranges has.

  std::unique_ptr<launcher> launcher_for(const engine_spec& spec) override {
    return std::make_unique<kernel_launcher>(*this, known_, grid_, prelude_, operands_, spec);
  }

 private:
  kernel_history& history() {
    struct registry {
      std::mutex mutex;
      std::map<const known_kernel*, kernel_history> histories;
    };
    auto& all = immortal<registry>();
    const std::lock_guard lock(all.mutex);
    return all.histories[&known_];
  }

  /// Under `automatic`, the device to start from.
  static std::vector<engine_spec> engines_of(const plan& chosen) {
    std::vector<engine_spec> team = chosen.team();
    if (chosen.is_automatic) {
      const inventory& machine = immortal<inventory>();
      if (machine.all.empty())
        throw no_device(machine.missing("device for an OpenCL C kernel", inventory::install_pocl));
      const bool has_gpu = !machine.gpus.empty() && !machine.gpus[0].is_cpu();
      team[0].device = &(has_gpu                ? machine.gpus
                         : machine.cpus.empty() ? machine.all
                                                : machine.cpus)[0]
                            .state();
    }
    return team;
  }

  std::vector<engine_spec> devices_among(std::vector<engine_spec> team) {
    if (std::erase_if(team, [](const engine_spec& e) { return e.device == nullptr; }) > 0) {
      notes.emplace_back("host threads took no part: they cannot run OpenCL C");
    }
    if (team.empty())
      throw argument_error("use sw::cpu for a kernel in OpenCL C: host threads cannot run it");
    return team;
  }

  void use_work_group(std::int64_t items) {
    if (grid_.global[0] % items != 0)
      throw argument_error(
          text("work_group(", items, ") does not divide the global size ", grid_.global[0]));
    grid_.local[0] = items;
    grid_.has_local = true;
  }

  void choose_cut(std::span<const engine_spec> team, bool is_one_launch) {
    const bool has_promises = std::ranges::any_of(arguments, [](const argument& each) {
      return each.kind == argument_kind::blocks || each.kind == argument_kind::window;
    });
    const auto cut = [&] {
      grid_.axis = grid_.rank - 1;
      grid_.choose_axis(has_promises);
      if (!is_one_launch) prelude_ = grid_.prelude();
    };
    constexpr std::int64_t usual_group = 256;
    if (!grid_.has_local) grid_.choose_local(usual_group);
    cut();

    std::int64_t limit = usual_group;
    std::array<std::size_t, 3> required{};
    for (const engine_spec& engine : team) {
      const device_kernel& built = *known_.built_for(engine, prelude_, builds).kernel;
      limit = std::min(limit, built.max_group());
      required = built.required_group();
    }
    const kernel_grid::sizes before = grid_.local;
    if (required[0] != 0) {
      require_group(required);
    } else if (!grid_.has_local && limit < usual_group) {
      grid_.choose_local(limit);
    }
    if (grid_.local != before) cut();
  }

  void require_group(const std::array<std::size_t, 3>& required) {
    for (std::size_t k = 0; k < max_rank; ++k) {
      const auto size = static_cast<std::int64_t>(required[k]);
      if ((grid_.has_local && grid_.local[k] != size) || grid_.global[k] % size != 0) {
        throw argument_error(text("kernel ", known_.name, " requires groups of ", required[0],
                                  " x ", required[1], " x ", required[2],
                                  ", which this ndrange does not give"));
      }
      grid_.local[k] = size;
    }
  }

  void describe_ranges(const signature& parameters, std::span<const engine_spec> team) {
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      const kernel_operand& operand = operands_[k];
      const kernel_parameter& parameter = parameters[k];
      if (operand.kind > kernel_operand::source::local_memory &&
          (team.size() > 1 || team[0].queue == nullptr)) {
        throw argument_error(
            text("run the kernel under sw::on(queue), with a queue of the same context: ",
                 parameter.name, " is ", description_of(operand)));
      }
      if (operand.kind != kernel_operand::source::range) continue;
      argument& described = arguments[operand.range];
      if (parameter.is_const) described.use = {.needs_values = true, .writes = false};
      if (parameter.is_const && described.kind == argument_kind::accumulate) {
        throw argument_error(
            text("parameter ", parameter.name, " is const, so it cannot take accumulate"));
      }
      described.surely_writes = described.use.writes;
      described.layout = operand.layout;
      if (operand.layout == nullptr || operand.layout->boundaries.size() == 2) {
        described.merge_unit = std::max(size_of(parameter.builtin.scalar), operand.size);
        described.layout = nullptr;
      }
      place(described, parameter.name);
    }
    // Two parameters may be given one range.
    find_leaders(arguments);
    for (argument& each : arguments) {
      argument& leader = arguments[each.leader];
      if (&leader == &each) continue;
      leader.use = {leader.use.needs_values || each.use.needs_values,
                    leader.use.writes || each.use.writes};
      leader.surely_writes = leader.use.writes;
      each.use = {};
      each.surely_writes = false;
    }
  }

  /// Works out which elements a slab touches. A promise only makes a call faster, so one that
  /// cannot be followed, as over padded rows, counts as a bare range.
  void place(argument& described, const std::string& name) {
    if (described.kind == argument_kind::element) described.kind = argument_kind::whole;
    if (!described.follows_chunk() || space.count() == 0) return;
    const std::int64_t size = described.data.size;
    const std::int64_t units = described.block == 0 ? space.count() : size / described.block;
    std::int64_t fewest = 1;
    for (std::size_t k = 0; k < max_rank; ++k) fewest *= grid_.global[k] - grid_.local[k] + 1;
    const bool is_blocks = described.kind == argument_kind::blocks;
    const bool per_group =
        is_blocks && units != space.count() && units * grid_.group_size() == space.count();
    if (units < fewest && !per_group) {
      throw argument_error(text("the range for ", name, " has ", size, " elements, too few for ",
                                described.block, " for each of ", space.count(), " work-items"));
    }
    if (!is_blocks)
      std::reverse(described.radius.begin(),
                   described.radius.begin() + static_cast<std::ptrdiff_t>(grid_.rank));
    const bool has_offset = grid_.offset != kernel_grid::sizes{};
    const bool ends_early =
        grid_.rank == 1 && units < space.count() && described.edge != edge_rule::wrap;
    if (per_group) described.indices_per_block = grid_.group_size();
    if (per_group || (!has_offset && (size == described.block * space.count() || ends_early)))
      return;
    notes.push_back(
        text("all of ", name, " travelled: its length does not show which part is whose"));
    described.kind = argument_kind::whole;
    described.use.needs_values = true;
    described.radius = {};
  }

  /// Each engine has its own copy of a bare range, so atomics on one would not meet.
  [[nodiscard]] std::string obstacle_to_splitting(const signature& parameters) const {
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      if (operands_[k].kind != kernel_operand::source::range) continue;
      const argument& described = arguments[arguments[operands_[k].range].leader];
      if (described.kind == argument_kind::whole && described.use.writes &&
          known_.survey.may_be_atomic(parameters[k].name)) {
        return text("it may use atomics on ", parameters[k].name,
                    "; pass that as sw::accumulate, or make it const, if either is true");
      }
    }
    return {};
  }

  kernel_grid grid_;
  known_kernel& known_;
  std::span<const kernel_operand> operands_;
  std::string prelude_;  // Empty if the kernel is launched whole.
};

}  // namespace spanwise::detail
