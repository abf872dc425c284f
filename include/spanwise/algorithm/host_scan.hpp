#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "../core/compress.hpp"
#include "host_chain.hpp"
#include "temporary.hpp"
#include "tree.hpp"

// One thread's part of a scan and of a selection. `scan_job.hpp` describes their rules.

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
SPANWISE_INLINE void scan_in_strands(Op& op, T* values, std::int64_t size, std::int64_t length,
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

/// `carry` may be empty only for a block of one index.
template <class Rule, class Walk, class HostBody>
SPANWISE_HOST_LOOP void scan_on_host(host_chain& chain, std::optional<typename Rule::value>& carry,
                                     scan_progress<std::int64_t> progress, const Walk& walk,
                                     const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  using T = typename Rule::value;
  HostBody body = shared;
  Rule& rule = body.body.body;
  spare_array<T> value_memory(chain.block_size());
  spare_array<typename Rule::kept> kept_memory(chain.block_size());
  T* const values = value_memory.data();
  auto* const kept = kept_memory.data();
  constexpr bool keeps = !std::is_empty_v<typename Rule::kept>;

  for (interval block; !(block = chain.draw()).empty();) {
    walk(block, [&](const auto& position) {
      auto [value, other] = body(position);
      values[position.index - block.first] = std::move(value);
      if constexpr (keeps) kept[position.index - block.first] = std::move(other);
    });
    const std::int64_t length = divide_up(block.size(), scan_strands);
    scan_in_strands(rule.op, values, block.size(), length, [&](interval part) {
      // Memory would otherwise idle.
      body.prefetch(chain.likely_next({block.first + part.first, block.first + part.last}));
    });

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
        rule.emit(progress, index, before, through, kept[position.index - block.first], get...);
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
      walk(strand, [&](const auto& position) {
        const std::int64_t k = position.index - block.first;
        emit(position, combine<T>(rule.op, start, values[k - 1]),
             combine<T>(rule.op, start, values[k]));
      });
    }
  }
}

template <class Rule, class Walk, class HostBody>
SPANWISE_HOST_LOOP void select_on_host(host_chain& chain, std::int64_t& counted, const Walk& walk,
                                       const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  using T = typename Rule::kept;
  HostBody body = shared;
  const Rule& rule = body.body.body;
  spare_array<T> chosen_memory(chain.block_size());
  spare_array<T> other_memory(Rule::partitions ? chain.block_size() : 0);
  T* const chosen = chosen_memory.data();
  T* const others = other_memory.data();

  for (interval block; !(block = chain.draw()).empty();) {
    std::int64_t count = 0;
    if constexpr (device_value<T> && std::is_default_constructible_v<T> && sizeof(T) <= 32) {
      std::array<T, 256> elements;
      std::array<std::int32_t, 256> flags;
      for (interval rest = block; !rest.empty();) {
        const interval part = rest.take(flags.size());
        body.prefetch(interval{part.first + prefetch_distance, part.last + prefetch_distance} &
                      block);
        walk(part, [&](const auto& position) {
          const auto k = static_cast<std::size_t>(position.index - part.first);
          const auto [flag, element] = body(position);
          flags[k] = static_cast<std::int32_t>(flag);
          elements[k] = element;
        });
        if constexpr (Rule::partitions)
          compress(others + (part.first - block.first - count), elements.data(), flags.data(),
                   part.size(), 0);
        count += compress(chosen + count, elements.data(), flags.data(), part.size(), 1);
      }
    } else {
      walk(block, [&](const auto& position) {
        auto [flag, element] = body(position);
        if (flag != 0) {
          chosen[count++] = std::move(element);
        } else if constexpr (Rule::partitions) {
          others[position.index - block.first - count] = std::move(element);
        }
      });
    }

    if (!chain.await_turn(block)) return;
    const std::int64_t before = std::exchange(counted, counted + count);
    chain.end_turn(block);

    // The next block may be reading this one's last element.
    if (rule.is_in_place && before + count == block.last) continue;
    const auto put = [&](auto is_chosen, T* elements, std::int64_t first, std::int64_t size) {
      walk(block.front(size), [&](const auto& position) {
        const std::int64_t k = position.index - block.first;
        body.visit(position, [&](std::int64_t, const auto& /*in*/, const auto&... outs) {
          store(std::get<is_chosen ? 0 : 1>(std::tie(outs...))()[first + k],
                std::move(elements[k]));
        });
      });
    };
    put(std::true_type{}, chosen, before, std::clamp<std::int64_t>(rule.room - before, 0, count));
    if constexpr (Rule::partitions)
      put(std::false_type{}, others, block.first - before, block.size() - count);
  }
}

}  // namespace spanwise::detail
