#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "../engine/solo_steps.hpp"
#include "../view/operand.hpp"
#include "body_job.hpp"
#include "host_keyed.hpp"
#include "host_scan.hpp"
#include "host_select.hpp"

// Scans, selections and reductions by key are one job under different rules. A rule has:
//
//   rule(index, get...)   the pair of the index's `value`, and what is `kept` for later
//   op                    combines two values
//   emit(progress, index, before, through, kept, get...)   writes, given the scan on both sides
//   take_count(total)     removes from a piece's total the indices that it has counted
//
// Each `get()` computes one of the call's operands.

namespace spanwise::detail {

template <class Value, class Kept = std::tuple<>>
struct scan_rule : checks_itself {
  using value = Value;
  using kept = Kept;
  static constexpr bool takes_getters = true;
  static constexpr bool selects = false;  // Its values are 0 or 1, and the host compacts.

  static constexpr bool reduces_runs = false;
  static constexpr bool scans_runs = false;

  static std::int64_t take_count(Value& /*total*/) { return 0; }

  /// How the operand with this number, from 1, is appended to.
  static appending appending_of(int /*number*/) { return appending::counted; }
};

template <bool Recordable, class Rule, class Body, class... Kinds>
class scan_job final : public body_job<Recordable, 1, Body, Kinds...>, scan_steps {
 public:
  using value = typename Rule::value;

  scan_job(const shape& extent, std::optional<value> seed, Body body, const Kinds&... kinds)
      : scan_job::body_job(extent, std::move(body), kinds...),

        seed_(std::move(seed)),
        carry_(seed_),
        piece_{0, std::min(extent.count(), longest_piece)} {
    this->keep_whole();
    for (argument& each : this->arguments) {
      if (each.appends == appending::counted) each.appends = Rule::appending_of(each.number);
    }
  }

  /// Returns how many indices it has counted.
  std::int64_t run(const plan& chosen) {
    execute(chosen, *this, history_of<Rule, Body, Kinds...>());
    return counted;
  }

  solo_steps* solo() override { return this; }

  void run_on_host(interval rest) override {
    static std::atomic<double> item_seconds = 20e-9;
    constexpr std::int64_t block = 1 + (128 << 10) / (sizeof(value) + sizeof(typename Rule::kept));
    while (!rest.empty()) {
      const interval piece = rest.take(carry_ ? longest_piece : 1);
      host_chain::run(piece, threads, block, item_seconds, [&](host_chain& chain) {
        this->with_host_body(piece, [&](const auto& walk, const auto& body) {
          if constexpr (Rule::selects) {
            select_on_host<Rule>(chain, counted, walk, body);
          } else if constexpr (Rule::reduces_runs) {
            reduce_keyed_on_host<Rule>(chain, *carry_, {counted, piece.last}, walk, body);
          } else if constexpr (Rule::scans_runs) {
            scan_keyed_on_host<Rule>(chain, carry_->second, walk, body);
          } else if constexpr (std::floating_point<value> || adds_in_vectors<Rule>) {
            scan_on_host<Rule>(chain, carry_, {counted, piece.last}, walk, body);
          } else {
            sum_and_scan_on_host<Rule>(chain, carry_, {counted, piece.last}, walk, body);
          }
        });
      });
      counted += Rule::take_count(*carry_);
    }
  }

 private:
  static constexpr std::size_t kept_offset = sizeof(value);

  std::unique_ptr<device_steps> prepare_on(workspace& on) override {
    return prepare_scan(on, *this, *this);
  }

  [[nodiscard]] interval appended(std::size_t k) const override {
    return appended_by(this->arguments[k], {0, this->space.count()}, {0, counted});
  }

  void restart() override {
    carry_ = seed_;
    counted = 0;
    piece_ = {};
  }

  bool record_piece(interval piece) override {
    const bool is_new = std::exchange(piece_, piece) != piece;
    if (is_new) this->inspect_again();
    return is_new;
  }

  recording_of_job recording() override { return this->latest_recording(); }
  [[nodiscard]] bool is_seeded() const override { return carry_.has_value(); }

  void carry_on(const std::byte* total) override {
    if constexpr (Recordable) {
      std::memcpy(static_cast<void*>(&carry_.emplace()), total, sizeof(value));
      counted += Rule::take_count(*carry_);
    }
  }

  /// The four functions that kernels/scan_tile.cl calls.
  void record(tape& output) override {
    if constexpr (Recordable) {
      using kept = typename Rule::kept;
      output.kind = skeleton_kind::scan;
      output.result_size = sizeof(value);
      output.counts = Rule::selects;
      {
        std::pair<recorded_t<value>, recorded_t<kept>> item{};
        this->record_body([&](const auto& run) { assign(item, run()); },
                          [&] {
                            record_fields(item.second, kept_offset);
                            record_result(item.first);
                          });
      }
      const Rule& rule = this->body().body;
      record_operator<value>(rule.op);
      record_result(lift<value>(opaque(carry_.value_or(value{}))));

      const scan_progress<recorded_index> progress{uniform(counted), uniform(piece_.last)};
      const auto before = record_leaves<value>(operation::operand, 0);
      const auto through = record_leaves<value>(operation::operand, 1);
      const auto held =
          record_leaves<kept>(operation::operand, 1, {no_node, no_node, no_node}, kept_offset);
      this->record_body(
          [&](const auto& run) {
            run([&](const auto& index, const auto&... get) {
              rule.emit(progress, index, before, through, held, get...);
            });
          },
          end_function, authorship::ours);
    }
  }

  std::optional<value> seed_;
  std::optional<value> carry_;
  interval piece_;
};

/// Returns how many indices the rule has counted.
template <policy P, class Rule, class First, class... Rest>
std::int64_t run_scan(const P& steps, std::optional<typename Rule::value> seed, Rule rule,
                      const First& first, const Rest&... rest) {
  const shape space = shape_of_operand(first);
  return with_leaves(
      [&]<class Body, class... Kinds>(Body body, const Kinds&... kinds) {
        return steps.template submit<scan_job<P::may_use_devices, Rule, Body, Kinds...>>(
            space, std::move(seed), std::move(body), kinds...);
      },
      space, std::move(rule), first, rest...);
}

}  // namespace spanwise::detail
