#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../core/compress.hpp"
#include "host_chain.hpp"
#include "temporary.hpp"
#include "tree.hpp"

namespace spanwise::detail {

/// One thread's part of a selection. `scan_job.hpp` describes its rule.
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
    // Calls `take(flag, element)`. A pair of the two would take a struct through memory.
    const auto look_at = [&](const auto& position, auto take) {
      body.visit(position, [&](std::int64_t index, const auto& in, const auto&... /*outs*/) {
        const auto& element = in();
        take(static_cast<std::int32_t>(rule.flag_of(index, element)), Rule::kept_of(element));
      });
    };
    if constexpr (compresses_in_vectors<T>) {
      std::array<T, Rule::reads_array ? 1 : 256> computed;
      std::array<std::int32_t, 256> flags;
      for (interval rest = block; !rest.empty();) {
        const interval part = rest.take(flags.size());
        body.prefetch(ahead_of(part) & block);
        walk(part, [&](const auto& position) {
          look_at(position, [&, k = static_cast<std::size_t>(position.index - part.first)](
                                std::int32_t flag, const T& element) {
            flags[k] = flag;
            if constexpr (!Rule::reads_array) computed[k] = element;
          });
        });
        const T* elements = computed.data();
        if constexpr (Rule::reads_array) elements = std::get<0>(body.views).first + part.first;
        if constexpr (Rule::partitions)
          compress(others + (part.first - block.first - count), elements, flags.data(), part.size(),
                   0);
        count += compress(chosen + count, elements, flags.data(), part.size(), 1);
      }
    } else {
      // A store that the next overwrites is cheaper than a mispredicted branch.
      constexpr bool is_cheap = device_value<T> && sizeof(T) <= 32;
      walk(block, [&](const auto& position) {
        look_at(position, [&](std::int32_t flag, const T& element) {
          if (is_cheap || flag != 0) chosen[count] = element;
          if (Rule::partitions && (is_cheap || flag == 0))
            others[position.index - block.first - count] = element;
          count += flag;
        });
      });
    }

    if (!chain.await_turn(block)) return;
    const std::int64_t before = std::exchange(counted, counted + count);
    chain.end_turn(block);

    // The next block may be reading this one's last element.
    if (rule.is_in_place && before + count == block.last) continue;
    const auto put = [&](auto is_chosen, T* elements, std::int64_t first, std::int64_t size) {
      // A loop would copy structs one at a time.
      constexpr bool at_once = Rule::writes_array && std::is_trivially_copyable_v<T>;
      walk(block.front(at_once ? std::min<std::int64_t>(size, 1) : size),
           [&](const auto& position) {
             const std::int64_t k = position.index - block.first;
             body.visit(position, [&](std::int64_t, const auto& /*in*/, const auto&... outs) {
               auto&& target = std::get<is_chosen ? 0 : 1>(std::tie(outs...))()[first + k];
               if constexpr (at_once) {
                 std::copy_n(elements, size, std::addressof(target));
               } else {
                 store(target, std::move(elements[k]));
               }
             });
           });
    };
    put(std::true_type{}, chosen, before, std::clamp<std::int64_t>(rule.room - before, 0, count));
    if constexpr (Rule::partitions)
      put(std::false_type{}, others, block.first - before, block.size() - count);
  }
}

}  // namespace spanwise::detail
