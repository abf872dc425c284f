#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "../core/function_ref.hpp"
#include "recorder.hpp"

namespace spanwise::detail {

inline constexpr std::size_t max_paths = 256;

/// Records control flow by running code once for each path through its native branches.
///
/// Each scope and loop of the user's runs at least twice, and the later runs skip the scopes and
/// loops inside it. A plain variable that one of those changed then has another value, and the tape
/// differs.
class explorer {
 public:
  /// A thorough one replays loops long enough to see a plain counter reach its bound.
  explorer(recorder& output, bool thorough)
      : out_(output), thorough_(thorough), outer_(std::exchange(current_, this)) {
    saved_.reserve(64);
  }
  explorer(const explorer&) = delete;
  explorer& operator=(const explorer&) = delete;
  ~explorer() { current_ = outer_; }

  static explorer& current() {
    recorder::current();
    return *current_;
  }

  SPANWISE_NOINLINE bool decide(node_id condition) {
    if (out_.at(condition).op == operation::constant) return out_.at(condition).immediate != 0;
    for (std::size_t earlier = floor_; earlier < depth_; ++earlier) {
      if (decisions_[earlier].condition != condition) continue;
      out_.spend(earlier - floor_ + 1);
      if (++repeats_ > max_recorded_operations) refuse_paths();
      return decisions_[earlier].taken;
    }
    out_.emit(operation::begin_if, scalar_type::none, condition);
    if (depth_ == decisions_.size()) {
      if (depth_ - floor_ == max_paths - 1) refuse_paths();
      decisions_.push_back({.condition = condition});
    }
    const decision& made = decisions_[depth_++];
    if (!made.taken) {
      out_.cursor_ = made.else_position;
      out_.emit(operation::begin_else, scalar_type::none);
    }
    return made.taken;
  }

  SPANWISE_NOINLINE void scope(function_ref<void()> code, authorship author) {
    record_and_replay(operation::begin_scope, author == authorship::users ? 1 : 0,
                      [&] { run_scope(code); });
  }

  SPANWISE_NOINLINE void loop(const cell& proceed, function_ref<void()> test,
                              function_ref<void()> body) {
    record_and_replay(operation::begin_loop, thorough_ ? thorough_replays : 1,
                      [&] { run_loop(proceed, test, body); });
  }

 private:
  static constexpr std::size_t thorough_replays = 4096;

  struct decision {
    node_id condition = no_node;
    bool taken = true;
    std::size_t else_position = 0;
  };

  struct saved_variable {
    cell* variable;
    node_id held;
    bool changed;
  };

  /// The live variables at one moment.
  class snapshot {
   public:
    explicit snapshot(explorer& owner)
        : out_(owner.out_), saved_(owner.saved_), first_(saved_.size()), size_(out_.live_.size()) {
      out_.spend(size_ + first_);  // Nested snapshots take memory too.
      saved_.resize(first_ + size_);
      for (saved_variable* saved = saved_.data() + first_; cell* const variable : out_.live_)
        *saved++ = {variable, variable != nullptr ? variable->node : no_node, false};
    }
    snapshot(const snapshot&) = delete;
    snapshot& operator=(const snapshot&) = delete;
    ~snapshot() { saved_.resize(first_); }

    void restore() {
      each([](saved_variable& saved, std::size_t) { saved.variable->node = saved.held; });
    }

    void carry() {
      each([&](saved_variable& saved, std::size_t slot) {
        saved.held = saved.variable->node = mark(operation::carried, saved.held, slot);
      });
    }

    void yield_changes() {
      each([&](saved_variable& saved, std::size_t slot) {
        if (saved.variable->node == saved.held) return;
        saved.changed = true;
        mark(operation::yield, saved.variable->node, slot);
      });
    }

    void emit_outcomes() {
      each([&](saved_variable& saved, std::size_t slot) {
        const node& entry = out_.at(saved.held);
        const bool was_carried = entry.op == operation::carried && saved.held > loop_start;
        const node_id before = was_carried ? entry.operands[0] : saved.held;
        saved.variable->node = saved.changed ? mark(operation::outcome, before, slot) : before;
      });
    }

    node_id loop_start = std::numeric_limits<node_id>::max();

   private:
    template <class Action>
    void each(Action action) {
      out_.spend(size_);
      const std::span<cell* const> live = out_.live_;
      const std::span all = std::span(saved_).subspan(first_, size_);
      bool same = live.size() == all.size();
      for (std::size_t slot = 0; same && slot < all.size(); ++slot) {
        same = live[slot] == all[slot].variable;
        if (same && live[slot] != nullptr) action(all[slot], slot);
      }
      if (!same) {
        out_.refuse(
            "assign to variables that exist before sw::if_ or a loop: a recorded value cannot be "
            "added to, or removed from, a container that outlives the code that does so");
      }
    }

    node_id mark(operation op, node_id operand, std::size_t slot) {
      return out_.emit(op, out_.at(operand).type, operand, no_node, no_node, slot);
    }

    recorder& out_;
    std::vector<saved_variable>& saved_;
    std::size_t first_;
    std::size_t size_;
  };

  void record_and_replay(operation begin, std::size_t replays, function_ref<void()> run) {
    if (out_.replaying()) return skip(begin);
    if (replays == 0) return run();
    const std::size_t start = out_.cursor_;
    const bool is_outermost = saved_.empty();
    snapshot entry(*this);
    const std::size_t number = ++recorded_;
    const std::size_t steps_before = out_.steps_;
    run();
    // A body without scopes or loops of its own can only be impure in ways that show the first
    // time.
    if (!thorough_ && recorded_ == number && is_outermost) return;
    // Long replays get a sixteenth of the steps for each loop, and a quarter for all.
    const std::size_t cost = out_.steps_ - steps_before;
    replays =
        std::clamp<std::size_t>(std::min(max_recording_steps / 16, spare_) / cost, 1, replays);
    for (spare_ -= (replays - 1) * cost; replays > 0; --replays) {
      entry.restore();
      out_.cursor_ = start;
      run();
      if (out_.replaying()) out_.refuse_impure();
    }
  }

  void skip(operation begin) {
    const std::vector<node>& nodes = out_.tape_.nodes;
    if (nodes[out_.cursor_].op != begin) out_.refuse_impure();
    std::size_t& cursor = out_.cursor_;
    cursor = nodes[cursor].immediate + 1;
    for (; out_.replaying() && nodes[cursor].op == operation::outcome; ++cursor) {
      const std::size_t slot = nodes[cursor].immediate;
      if (slot >= out_.live_.size() || out_.live_[slot] == nullptr) out_.refuse_impure();
      out_.live_[slot]->node = static_cast<node_id>(cursor);
    }
  }

  node_id open(operation begin) {
    const std::uint64_t end = out_.replaying() ? out_.tape_.nodes[out_.cursor_].immediate : 0;
    return out_.emit({.op = begin, .immediate = end});
  }

  void close(node_id start, operation end) {
    const auto position = static_cast<std::uint64_t>(out_.emit({.op = end}));
    out_.tape_.nodes[static_cast<std::size_t>(start)].immediate = position;
  }

  /// Returns whether the code branched or threw.
  bool run_scope(function_ref<void()> code) {
    const node_id start = open(operation::begin_scope);
    const std::size_t outer_floor = std::exchange(floor_, decisions_.size());
    const std::size_t outer_depth = depth_;
    snapshot entry(*this);
    std::size_t paths = 0;
    bool threw = false;
    do {
      if (++paths > max_paths) refuse_paths();
      if (paths > 1) entry.restore();
      out_.cursor_ = static_cast<std::size_t>(start) + 1;
      depth_ = floor_;
      repeats_ = 0;
      try {
        code();
      } catch (...) {
        out_.raise();
        threw = true;
      }
      if (out_.refusal_) std::rethrow_exception(out_.refusal_);
      if (depth_ != decisions_.size()) out_.refuse_impure();
      entry.yield_changes();
    } while (flip_last_open_decision());
    floor_ = outer_floor;
    depth_ = outer_depth;
    close(start, operation::end_scope);
    entry.emit_outcomes();
    return paths > 1 || threw;
  }

  bool flip_last_open_decision() {
    while (decisions_.size() > floor_ && !decisions_.back().taken) {
      out_.emit(operation::end_if, scalar_type::none);
      decisions_.pop_back();
    }
    if (decisions_.size() == floor_) return false;
    decisions_.back().taken = false;
    decisions_.back().else_position = out_.cursor_;
    return true;
  }

  void run_loop(const cell& proceed, function_ref<void()> test, function_ref<void()> body) {
    snapshot entry(*this);
    entry.loop_start = open(operation::begin_loop);
    entry.carry();
    bool can_end = false;
    for (const function_ref<void()> step : {test, body}) {
      const bool branched = run_scope(step);
      can_end = can_end || branched || !ended_scope_with_true(proceed);
      entry.yield_changes();
      out_.emit(operation::exit_unless, scalar_type::none, proceed.node);
    }
    if (!can_end) {
      out_.refuse(
          "make the loop's variables with sw::like(i, value): the condition of this sw::while_ "
          "depends on no recorded value, so it would never end on a device");
    }
    close(entry.loop_start, operation::end_loop);
    entry.emit_outcomes();
  }

  /// Whether the one path of the latest scope left a plain `true` in `variable`.
  [[nodiscard]] bool ended_scope_with_true(const cell& variable) const {
    node_id yield = variable.node;
    while (out_.at(yield).op != operation::yield ||
           out_.at(yield).immediate != static_cast<std::uint64_t>(variable.slot)) {
      --yield;
    }
    const node& held = out_.at(out_.at(yield).operands[0]);
    return held.op == operation::constant && held.immediate != 0;
  }

  [[noreturn]] void refuse_paths() {
    out_.refuse(text(
        "use sw::if_(condition, then, otherwise), whose paths merge, and sw::while_ or sw::for_ ",
        "for a loop on data: the native branches and loops of this body have more than ", max_paths,
        " paths"));
  }

  static inline thread_local explorer* current_ = nullptr;

  recorder& out_;
  bool thorough_;
  explorer* outer_;
  std::vector<decision> decisions_;  // Of all open scopes; the innermost one's start at floor_.
  std::size_t floor_ = 0;
  std::size_t depth_ = 0;
  std::size_t repeats_ = 0;
  std::size_t spare_ = max_recording_steps / 4;
  std::size_t recorded_ = 0;           // Scopes and loops.
  std::vector<saved_variable> saved_;  // The snapshots, as a stack.
};

}  // namespace spanwise::detail
