#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../core/scalar.hpp"
#include "../core/stages.hpp"
#include "host_merge.hpp"

namespace spanwise::detail {

/// An unsigned number that ascends in the wanted order. The two zeros are equal.
template <bool Descending, scalar Key>
SPANWISE_LOOP_PART auto radix_code(Key key) {
  using bits =
      std::tuple_element_t<static_cast<std::size_t>(std::countr_zero(sizeof(Key))),
                           std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;
  constexpr auto sign = static_cast<bits>(bits{1} << (8 * sizeof(Key) - 1));
  auto code = std::bit_cast<bits>(key);
  if constexpr (std::floating_point<Key>) {
    const auto negative = static_cast<bits>(-(code >> (8 * sizeof(Key) - 1)));
    code = ((code & ~sign) ^ negative) - negative + sign;
  } else if constexpr (scalar_type_of<Key>() == integer_of_size(sizeof(Key), true)) {
    code ^= sign;
  }
  return static_cast<bits>(Descending ? ~code : code);
}

/// A stable radix sort. It splits by the highest bits that differ until a part fits a core's cache,
/// and sorts that from its lowest bits up.
template <bool Descending, class Columns>
class host_radix {
 public:
  /// The result is in `spare` if `ends_in_spare`, and otherwise in `data`.
  static void sort(Columns data, Columns spare, std::int64_t size, bool ends_in_spare,
                   int threads) {
    if (size <= most_ranked) return sort_by_ranks(data, spare, size, ends_in_spare);
    threads = static_cast<int>(std::clamp<std::int64_t>(size / keys_worth_a_thread, 1, threads));
    const int bits = differing_bits(data, size, threads);
    if (bits == 0) return ends_in_spare ? spare.take_all(data, size) : void();
    const bool is_cached = size * element_bytes <= cached_bytes;
    if (threads == 1 && is_cached && bits <= 32 && size >= 8 * std::int64_t{bits})
      return sort_upwards(data, spare, size, ends_in_spare, bits);
    // Parts should be long enough for the passes that will sort them, or else very short.
    const std::int64_t parts = size / (bits <= 40 && size >= 8192 ? 4096 : 8);
    const int width =
        std::clamp(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(parts))), 2, 8);
    split(data, spare, size, ends_in_spare, threads, std::max(bits - (bits <= 8 ? 8 : width), 0));
  }

 private:
  using key = std::remove_pointer_t<decltype(Columns::keys)>;
  using code = decltype(radix_code<Descending>(key{}));
  using places = std::array<std::int64_t, 256>;

  static constexpr std::int64_t most_ranked = register_bytes == 16 ? 16
                                              : sizeof(key) <= 4   ? 128
                                                                   : 64;

  static constexpr std::int64_t cached_bytes = 384 << 10;
  static constexpr std::int64_t element_bytes =
      sizeof(key) + (Columns::has_values ? sizeof(*Columns::values) : 0);
  // Threads that scatter short runs would share cache lines.
  static constexpr std::int64_t keys_worth_a_thread =
      32768 / std::min<std::int64_t>(sizeof(key), 4);

  SPANWISE_LOOP_PART static std::size_t digit(key of, int shift) {
    return static_cast<std::uint8_t>(radix_code<Descending>(of) >> shift);
  }

  static interval share(std::int64_t size, std::int64_t shares, std::int64_t k) {
    const std::int64_t each = divide_up(size, shares);
    return interval{k * each, (k + 1) * each} & interval{0, size};
  }

  /// Counts the keys before each one. That compares all pairs, but in vectors and with no branch.
  SPANWISE_HOST_LOOP static void sort_by_ranks(Columns data, Columns spare, std::int64_t size,
                                               bool ends_in_spare) {
    // Signed lanes of 32 bits or more compare quickly on every processor.
    using number = std::conditional_t<sizeof(key) == 8, std::int64_t, std::int32_t>;
    constexpr std::size_t width = 16;
    const auto count = static_cast<std::size_t>(size);
    alignas(64) std::array<number, most_ranked> codes;
    for (std::size_t first = 0; first < count; first += width) std::fill_n(&codes[first], width, 0);
    for (std::size_t k = 0; k < count; ++k)
      codes[k] = static_cast<number>(radix_code<Descending>(data.keys[k])) ^
                 std::numeric_limits<number>::min();

    for (std::size_t first = 0; first < count; first += width) {
      const std::size_t last = std::min(first + width, count);
      std::array<number, width> ranks{};
      const auto count_before = [&](std::size_t from, std::size_t to, auto is_before) {
        for (std::size_t j = from; j < to; ++j) {
          SPANWISE_UNROLL(1)
          for (std::size_t k = 0; k < width; ++k)
            ranks[k] += is_before(codes[j], codes[first + k],
                                  static_cast<number>(j - first) < static_cast<number>(k));
        }
      };
      count_before(0, first, [](number other, number own, bool) { return other <= own; });
      count_before(first, last, [](number other, number own, bool is_earlier) {
        return (other < own) | (is_earlier & (other == own));
      });
      count_before(last, count, [](number other, number own, bool) { return other < own; });
      for (std::size_t k = first; k < last; ++k)
        spare.take(ranks[k - first], data, static_cast<std::int64_t>(k));
    }
    if (!ends_in_spare) data.take_all(spare, size);
  }

  SPANWISE_HOST_LOOP static code differences(const key* keys, interval part) {
    const code first = radix_code<Descending>(keys[0]);
    code found = 0;
    // Once the top bit differs there is nothing more to learn.
    while (!part.empty() && std::countl_zero(found) > 0) {
      const interval some = part.take(1024);
      for (std::int64_t k = some.first; k < some.last; ++k)
        found |= static_cast<code>(radix_code<Descending>(keys[k]) ^ first);
    }
    return found;
  }

  static int differing_bits(Columns data, std::int64_t size, int threads) {
    std::atomic<code> found = differences(data.keys, {0, threads == 1 ? size : 1024});
    if (threads > 1 && std::countl_zero(found.load()) > 0)
      run_tasks(threads, threads,
                [&](std::int64_t k) { found |= differences(data.keys, share(size, threads, k)); });
    return static_cast<int>(std::bit_width(found.load()));
  }

  SPANWISE_HOST_LOOP static void count(const key* keys, interval part, int shift, places& counts) {
    places own{};
    in_stages(
        part, [&](std::int64_t k) { return digit(keys[k], shift); },
        [&](std::int64_t, std::size_t found) { ++own[found]; });
    counts = own;
  }

  template <class Places>
  SPANWISE_HOST_LOOP static void scatter(Columns from, Columns to, interval part, int shift,
                                         Places next) {
    in_stages(
        part, [&](std::int64_t k) { return digit(from.keys[k], shift); },
        [&](std::int64_t, std::size_t& slot) { slot = static_cast<std::size_t>(next[slot]++); },
        [&](std::int64_t k, std::size_t slot) {
          to.take(static_cast<std::int64_t>(slot), from, k);
        });
  }

  SPANWISE_HOST_LOOP static void sort_upwards(Columns data, Columns spare, std::int64_t size,
                                              bool ends_in_spare, int bits) {
    constexpr std::size_t most_passes = std::min<std::size_t>(sizeof(key), 4);
    std::array<std::array<std::uint32_t, 256>, most_passes> counts{};
    const auto passes = static_cast<std::size_t>(divide_up(bits, 8));
    in_stages(
        {0, size}, [&](std::int64_t k) { return radix_code<Descending>(data.keys[k]); },
        [&](std::int64_t, code each) {
          for (std::size_t pass = 0; pass < most_passes; ++pass) {
            if (pass < passes) ++counts[pass][static_cast<std::uint8_t>(each >> 8 * pass)];
          }
        });
    for (std::size_t pass = 0; pass < passes; ++pass) {
      const int shift = static_cast<int>(8 * pass);
      if (counts[pass][digit(data.keys[0], shift)] == size) continue;
      std::uint32_t sum = 0;
      for (std::uint32_t& each : counts[pass]) sum += std::exchange(each, sum);
      scatter(data, spare, {0, size}, shift, counts[pass]);
      std::swap(data, spare);
      ends_in_spare = !ends_in_spare;
    }
    if (ends_in_spare) spare.take_all(data, size);
  }

  static void split(Columns data, Columns spare, std::int64_t size, bool ends_in_spare, int threads,
                    int shift) {
    places alone;
    std::vector<places> shared(threads > 1 ? static_cast<std::size_t>(threads) : 0);
    const std::span<places> next = threads > 1 ? std::span(shared) : std::span(&alone, 1);
    const auto on_each_share = [&](auto action) {
      const auto task = [&](std::int64_t k) {
        action(share(size, threads, k), next[static_cast<std::size_t>(k)]);
      };
      threads > 1 ? run_tasks(threads, threads, task) : task(0);
    };
    on_each_share([&](interval part, places& counts) { count(data.keys, part, shift, counts); });
    std::array<interval, 256> parts;
    std::size_t part_count = 0;
    for (std::size_t d = 0, sum = 0; d < 256 && std::cmp_less(sum, size); ++d) {
      const auto first = static_cast<std::int64_t>(sum);
      for (places& own : next) sum += static_cast<std::size_t>(std::exchange(own[d], sum));
      parts[part_count] = {first, static_cast<std::int64_t>(sum)};
      part_count += parts[part_count].empty() ? 0 : 1;
    }
    on_each_share(
        [&](interval part, const places& own) { scatter(data, spare, part, shift, own); });

    const auto is_large = [&](interval part) {
      return threads > 1 && part.size() > size / (2 * std::int64_t{threads});
    };
    const auto sort_part = [&](interval part, int team) {
      sort(spare + part.first, data + part.first, part.size(), !ends_in_spare, team);
    };
    const auto sort_if_small = [&](std::int64_t k) {
      if (const interval part = parts[static_cast<std::size_t>(k)]; !is_large(part))
        sort_part(part, 1);
    };
    run_tasks(threads, static_cast<std::int64_t>(part_count), sort_if_small);
    for (const interval part : std::span(parts).first(part_count)) {
      if (is_large(part)) sort_part(part, threads);
    }
  }
};

}  // namespace spanwise::detail
