#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../core/access.hpp"
#include "lower.hpp"

namespace spanwise::detail {

/// A recording, lowered, with the facts about it that hold on every device.
struct analysis {
  explicit analysis(const structure& recorded)
      : code(lower(recorded)),
        parameters(recorded.parameters),
        kind(recorded.kind),
        rank(recorded.rank),
        result_size(recorded.result_size),
        bins(recorded.bins),
        counts(recorded.counts),
        usages(parameters.size()),
        can_fail(kind == skeleton_kind::segments) {
    std::vector<std::size_t> overwritten(parameters.size());
    for (const statements& function : code.functions) {
      for (const node_id id : function) {
        const node& n = code[id];
        note_usage(n);
        note_shape(n, kind != skeleton_kind::scan || &function == code.functions.data());
        if (n.op == operation::store_own) overwritten[n.argument] += size_of(n.type);
        if (n.op == operation::uniform) note_uniform(n.immediate);
      }
    }
    for (std::size_t k = 0; k < usages.size(); ++k) {
      if (usages[k].writes && overwritten[k] < parameters[k].element_size)
        usages[k].needs_values = true;
      // The host reads the offsets to learn which values travel.
      if (parameters[k].kind == argument_kind::offsets) usages[k].needs_values = true;
    }
  }

  [[nodiscard]] bool has(argument_kind wanted) const {
    return std::ranges::count(parameters, wanted, &parameter::kind) > 0;
  }

  ir code;
  std::vector<parameter> parameters;
  skeleton_kind kind;
  std::size_t rank;
  std::size_t result_size;
  std::int64_t bins;
  bool counts;
  std::vector<usage> usages;            // By parameter.
  std::vector<std::size_t> uniforms;    // The host values that the code uses.
  std::vector<std::size_t> uniform_at;  // By host value: its place in `uniforms`.
  std::int64_t cost = 0;                // Instructions, with each loop counted once.
  bool has_loop = false;
  bool has_branch = false;
  bool has_indexing = false;
  bool has_double = false;
  bool can_fail;

 private:
  static constexpr std::size_t unused = ~std::size_t{0};

  void note_usage(const node& n) {
    switch (n.op) {
      case operation::own:
      case operation::load:
      case operation::neighbour:
      case operation::check_run: usages[n.argument].needs_values = true; break;
      case operation::store_own: usages[n.argument].writes = true; break;
      case operation::store:
      case operation::accumulate:
        usages[n.argument] = {.needs_values = true, .writes = true};
        break;
      default: break;
    }
  }

  /// What a scan does after its body does not decide how wide the body is.
  void note_shape(const node& n, bool sets_width) {
    has_double |= n.type == scalar_type::f64;
    can_fail |= n.op == operation::require || n.op == operation::check_run;
    if (!sets_width) return;
    cost += cost_of(n);
    has_loop |= n.op == operation::begin_loop;
    has_branch |= n.op == operation::begin_if;
    has_indexing |=
        n.op == operation::load || n.op == operation::store || n.op == operation::accumulate;
  }

  void note_uniform(std::size_t number) {
    if (number >= uniform_at.size()) uniform_at.resize(number + 1, unused);
    if (uniform_at[number] != unused) return;
    uniform_at[number] = uniforms.size();
    uniforms.push_back(number);
  }
};

}  // namespace spanwise::detail
