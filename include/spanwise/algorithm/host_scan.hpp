#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../core/prefix_sums.hpp"
#include "host_chain.hpp"
#include "temporary.hpp"
#include "tree.hpp"

// One thread's part of a scan. `scan_job.hpp` describes its rule. `carry` may be empty only for a
// block of one index.

namespace spanwise::detail {

/// Where a piece of a scan stands: how many indices before it were counted, and where it ends.
template <class Index>
struct scan_progress {
  Index counted;
  Index last;
};

/// Scans the parts of a block side by side, so that an operator's latency does not add up.
inline constexpr std::int64_t scan_strands = 4;

/// Calls `meanwhile(part)` at an even pace, for parts that cover about as many positions.
template <class T, class Op, class Meanwhile>
SPANWISE_LOOP_PART void scan_in_strands(Op& op, T* values, std::int64_t size, std::int64_t length,
                                        Meanwhile meanwhile) {
  const std::int64_t whole =
      length * (scan_strands - 1) < size ? size - length * (scan_strands - 1) : 1;
  if (whole > 1) {
    std::array<T, scan_strands> sums{values[0], values[length], values[2 * length],
                                     values[3 * length]};
    for (interval rest{1, whole}; !rest.empty();) {
      const interval steps = rest.take(16);
      meanwhile(interval{(steps.first - 1) * scan_strands, (steps.last - 1) * scan_strands});
      for (std::int64_t k = steps.first; k < steps.last; ++k) {
        for (std::size_t strand = 0; strand < sums.size(); ++strand) {
          T& value = values[static_cast<std::int64_t>(strand) * length + k];
          value = sums[strand] = combine<T>(op, sums[strand], value);
        }
      }
    }
  }
  for (std::int64_t first = 0; first < size; first += length) {
    for (std::int64_t k = first + whole; k < std::min(first + length, size); ++k)
      values[k] = combine<T>(op, values[k - 1], values[k]);
  }
}

template <class Rule>
concept adds_in_vectors =
    sums_in_vectors<typename Rule::value> && std::same_as<decltype(Rule::op), std::plus<>>;

/// For sums of integers, and for floating-point values, whose operators take several cycles: a
/// block is scanned on its own, and the carry is added in vectors.
template <class Rule, class Walk, class HostBody>
SPANWISE_HOST_LOOP void scan_on_host(host_chain& chain, std::optional<typename Rule::value>& carry,
                                     scan_progress<std::int64_t> progress, const Walk& walk,
                                     const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  using T = typename Rule::value;
  HostBody body = shared;
  Rule& rule = body.body.body;
  constexpr std::int64_t step = sizeof(T) < 4 ? 512 : 128;
  spare_array<T> value_memory(chain.block_size());
  T* const values = value_memory.data();

  for (interval block; !(block = chain.draw()).empty();) {
    const auto load = [&](interval part) {
      walk(part, [&](const auto& position) {
        values[position.index - block.first] = body(position).first;
      });
    };
    const std::int64_t length = divide_up(block.size(), adds_in_vectors<Rule> ? 1 : scan_strands);
    if constexpr (adds_in_vectors<Rule>) {
      T sum = 0;
      for (interval rest = block; !rest.empty();) {
        const interval part = rest.take(step);
        body.prefetch(chain.likely_next(block, part, 0));
        load(part);
        sum = prefix_sums(values + (part.first - block.first), part.size(), sum);
      }
    } else {
      load(block);
      scan_in_strands(rule.op, values, block.size(), length, [&](interval part) {
        // Memory would otherwise idle.
        body.prefetch(chain.likely_next({block.first + part.first, block.first + part.last}));
      });
    }

    if (!chain.await_turn(block)) return;
    std::array<std::optional<T>, scan_strands> prefixes;
    auto prefix = prefixes.begin();
    for (interval rest{0, block.size()}; !rest.empty(); ++prefix) {
      const T& total = values[rest.take(length).last - 1];
      *prefix = carry;
      carry = carry ? combine<T>(rule.op, *carry, total) : total;
    }
    chain.end_turn(block);

    const auto emit = [&](const auto& position, const T& before, const T& through) {
      body.visit(position, [&](std::int64_t index, const auto&... get) {
        rule.emit(progress, index, before, through, std::tuple<>(), get...);
      });
    };
    prefix = prefixes.begin();
    for (interval rest = block; !rest.empty(); ++prefix) {
      interval strand = rest.take(length);
      const T& first = values[strand.first - block.first];
      const T start = prefix->value_or(first);
      walk(strand.take(1), [&](const auto& position) {
        emit(position, start, *prefix ? combine<T>(rule.op, start, first) : first);
      });
      while (!strand.empty()) {
        const interval part = strand.take(step - (strand.first - block.first) % step);
        if constexpr (adds_in_vectors<Rule>) body.prefetch(chain.likely_next(block, part, 1));
        walk(part, [&](const auto& position) {
          const std::int64_t k = position.index - block.first;
          emit(position, combine<T>(rule.op, start, values[k - 1]),
               combine<T>(rule.op, start, values[k]));
        });
      }
    }
  }
}

/// For operators that are quick to follow one another: a block is summed, and then scanned from
/// the carry. A thread that is alone needs only the second pass.
template <class Rule, class Walk, class HostBody>
SPANWISE_HOST_LOOP void sum_and_scan_on_host(host_chain& chain,
                                             std::optional<typename Rule::value>& carry,
                                             scan_progress<std::int64_t> progress, const Walk& walk,
                                             const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  using T = typename Rule::value;
  HostBody body = shared;
  Rule& rule = body.body.body;
  spare_array<T> value_memory(Rule::rereads ? 0 : chain.block_size());
  T* const values = value_memory.data();
  const auto step = [&](const auto& position, T& sum, const T& through) {
    body.visit(position, [&](std::int64_t index, const auto&... get) {
      rule.emit(progress, index, sum, through, std::tuple<>(), get...);
    });
    sum = through;
  };

  for (interval block; !(block = chain.draw()).empty();) {
    if (chain.is_alone() && carry) {
      T sum = *carry;
      walk(block, [&](const auto& position) {
        step(position, sum, combine<T>(rule.op, sum, body(position).first));
      });
      carry = sum;
      chain.end_turn(block);
      continue;
    }
    const auto value_at = [&](const auto& position) -> T {
      if constexpr (Rule::rereads) {
        return body(position).first;
      } else {
        return values[position.index - block.first];
      }
    };
    const auto first_look = [&](const auto& position) -> T {
      if constexpr (!Rule::rereads) values[position.index - block.first] = body(position).first;
      return value_at(position);
    };
    const auto at = [&](std::int64_t index) {
      T found{};
      walk({index, index + 1}, [&](const auto& position) { found = first_look(position); });
      return found;
    };
    interval unsummed = block;
    T total = at(unsummed.take(1).first);
    // Pairs do not wait for the total. Integers need no such help to fill vectors.
    for (; !std::integral<T> && unsummed.size() >= 2; unsummed.first += 2) {
      T left = at(unsummed.first);
      total = combine<T>(rule.op, std::move(total),
                         combine<T>(rule.op, std::move(left), at(unsummed.first + 1)));
    }
    walk(unsummed, [&](const auto& position) {
      total = combine<T>(rule.op, std::move(total), first_look(position));
    });

    if (!chain.await_turn(block)) return;
    const bool is_first = !carry;
    T sum = is_first ? total : *carry;
    carry = is_first ? total : combine<T>(rule.op, sum, total);
    chain.end_turn(block);
    if (is_first) {
      walk(block, [&](const auto& position) { step(position, sum, total); });
      continue;
    }
    for (interval rest = block; !rest.empty();) {
      const interval part = rest.take(32);
      body.prefetch(chain.likely_next(part));  // Memory would otherwise idle.
      walk(part, [&](const auto& position) {
        step(position, sum, combine<T>(rule.op, sum, value_at(position)));
      });
    }
  }
}

}  // namespace spanwise::detail
