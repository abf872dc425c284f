#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

#include "../core/compress.hpp"
#include "host_scan.hpp"

namespace spanwise::detail {

/// One thread's part of `reduce_by_key`. It lists where a block's runs start, and then reduces each
/// in a plain loop. `carry` has the runs so far, and the value of the latest.
template <class Rule, class Walk, class HostBody>
SPANWISE_HOST_LOOP void reduce_keyed_on_host(host_chain& chain, typename Rule::value& carry,
                                             scan_progress<std::int64_t> progress, const Walk& walk,
                                             const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  using state = typename Rule::value;
  using T = typename state::second_type;
  HostBody body = shared;
  Rule& rule = body.body.body;
  spare_array<T> value_memory(Rule::reads_arrays ? 0 : chain.block_size());
  spare_array<T> total_memory(chain.block_size() + 1);
  spare_array<std::int32_t> start_memory(chain.block_size() + 2);
  T* const totals = total_memory.data();
  std::int32_t* const starts = start_memory.data();

  for (interval block; !(block = chain.draw()).empty();) {
    // Run 0 goes on from the block before, and may be empty.
    std::int64_t runs = 1;
    starts[0] = 0;
    std::array<std::int32_t, 256> flags;
    std::array<std::int32_t, 256> places;
    for (interval rest = block; !rest.empty();) {
      const interval part = rest.take(flags.size());
      body.prefetch(chain.likely_next(block, part, 0));
      walk(part, [&](const auto& position) {
        body.visit(position, [&](std::int64_t index, const auto& keys,
                                 [[maybe_unused]] const auto& in, const auto&... /*outs*/) {
          const auto k = static_cast<std::size_t>(position.index - part.first);
          flags[k] = static_cast<std::int32_t>(starts_run(index, rule.same, keys()));
          if constexpr (!Rule::reads_arrays)
            value_memory.data()[position.index - block.first] = cast<T>(in());
        });
      });
      std::iota(places.begin(), places.end(), static_cast<std::int32_t>(part.first - block.first));
      runs += compress(starts + runs, places.data(), flags.data(), part.size(), 1);
    }
    starts[runs] = static_cast<std::int32_t>(block.size());
    const T* values = value_memory.data();
    if constexpr (Rule::reads_arrays) values = std::get<1>(body.views).first + block.first;
    const bool continues = starts[1] > 0;
    for (std::int64_t run = continues ? 0 : 1; run < runs; ++run) {
      body.prefetch(
          chain.likely_next(block, {block.first + starts[run], block.first + starts[run + 1]}, 1));
      T total = values[starts[run]];
      for (std::int32_t k = starts[run] + 1; k < starts[run + 1]; ++k)
        total = combine<T>(rule.op.function, std::move(total), values[k]);
      totals[run] = std::move(total);
    }

    if (!chain.await_turn(block)) return;
    state before = carry;
    if (continues) before.second = combine<T>(rule.op.function, before.second, totals[0]);
    carry = {before.first + static_cast<std::uint32_t>(runs - 1),
             runs > 1 ? totals[runs - 1] : before.second};
    chain.end_turn(block);

    const auto emit = [&](std::int64_t at, const state& through) {
      walk({at, at + 1}, [&](const auto& position) {
        body.visit(position, [&](std::int64_t index, const auto& keys, const auto&... get) {
          rule.emit(progress, index, before, through, keys().second, keys, get...);
        });
      });
      before = through;
    };
    for (std::int64_t run = 1; run < runs; ++run)
      emit(block.first + starts[run], {before.first + 1, totals[run]});
    if (block.last == progress.last) emit(block.last - 1, before);
  }
}

/// One thread's part of a scan by key. Only what precedes a block's first start needs the carry.
template <class Rule, class Walk, class HostBody>
SPANWISE_HOST_LOOP void scan_keyed_on_host(host_chain& chain,
                                           typename Rule::value::second_type& carry,
                                           const Walk& walk, const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  using T = typename Rule::value::second_type;
  HostBody body = shared;
  Rule& rule = body.body.body;
  // A pair would take a struct through memory.
  const auto scan = [&](interval rest, T sum) {
    walk(rest, [&](const auto& position) {
      body.visit(position,
                 [&](std::int64_t index, const auto& keys, const auto& in, const auto& out) {
                   const bool starts = starts_run(index, rule.same, keys()) != 0;
                   T next = rule.value_of(index, starts, in);
                   if (!starts) next = combine<T>(rule.op.function, sum, std::move(next));
                   rule.put(starts, sum, next, out);
                   sum = std::move(next);
                 });
    });
    return sum;
  };

  for (interval block; !(block = chain.draw()).empty();) {
    if (chain.is_alone()) {
      carry = scan(block, carry);
      chain.end_turn(block);
      continue;
    }
    interval head = block;
    T head_total{};
    for (interval rest = block; head == block && !rest.empty();) {
      walk(rest.take(64), [&](const auto& position) {
        if (position.index >= head.last) return;
        body.visit(position, [&](std::int64_t index, const auto& keys, const auto& in,
                                 const auto& /*out*/) {
          if (starts_run(index, rule.same, keys()) != 0) {
            head.last = index;
          } else if (index == block.first) {
            head_total = cast<T>(in());
          } else {
            head_total = combine<T>(rule.op.function, std::move(head_total), cast<T>(in()));
          }
        });
      });
    }
    const T tail = scan({head.last, block.last}, T{});

    if (!chain.await_turn(block)) return;
    const T before = carry;
    carry = head == block ? combine<T>(rule.op.function, before, head_total) : tail;
    chain.end_turn(block);
    scan(head, before);
  }
}

}  // namespace spanwise::detail
