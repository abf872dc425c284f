#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "compiler.hpp"
#include "interval.hpp"

namespace spanwise::detail {

/// About what a last-level cache keeps from one call to the next.
inline constexpr std::int64_t cache_bytes = 16 << 20;

/// In elements: how far ahead of its reading a loop asks for memory.
inline constexpr std::int64_t prefetch_distance = 1024;

constexpr interval ahead_of(interval part, std::int64_t distance = prefetch_distance) {
  return {part.first + distance, part.last + distance};
}

/// `part` may reach past the array's end.
template <class T>
SPANWISE_LOOP_PART void prefetch(const T* array, interval part) {
  const auto address = [&](std::int64_t index) {
    return reinterpret_cast<std::uintptr_t>(array) + static_cast<std::uintptr_t>(index) * sizeof(T);
  };
  for (std::uintptr_t line = address(part.first); line < address(part.last); line += 64)
    SPANWISE_PREFETCH(reinterpret_cast<const void*>(line));  // NOLINT(performance-no-int-to-ptr)
}

/// Copies memory that this core will not read again. Stores that bypass the cache do not fetch
/// their lines first, which saves a third of the traffic.
inline void copy_past_cache(std::byte* to, const std::byte* from, std::int64_t bytes) {
  auto rest = static_cast<std::size_t>(bytes);
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  constexpr std::size_t page = 4096;
  constexpr std::size_t streams = 4;  // The prefetcher follows each page on its own.
  if (rest >= 16 * page) {
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(to) % line;
    std::memcpy(to, from, lead);
    to += lead;
    from += lead;
    for (rest -= lead; rest >= streams * page;
         rest -= streams * page, to += streams * page, from += streams * page) {
      for (std::size_t within = 0; within < page; within += line) {
        for (std::size_t at = within; at < streams * page; at += page) {
          const auto* const source = reinterpret_cast<const __m128i*>(from + at);
          for (int k = 0; k < 4; ++k)
            _mm_stream_si128(reinterpret_cast<__m128i*>(to + at) + k, _mm_loadu_si128(source + k));
        }
      }
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to, from, rest);
}

inline void copy_bytes(void* to, const void* from, std::int64_t bytes, bool outgrows_cache) {
  if (outgrows_cache)
    return copy_past_cache(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
  std::memcpy(to, from, static_cast<std::size_t>(bytes));
}

/// Repeats one element over `bytes` of host memory.
inline void fill_host(std::byte* to, std::int64_t bytes, std::span<const std::byte> element) {
  const auto total = static_cast<std::size_t>(bytes);
  const std::size_t cached = element.size() * std::max<std::size_t>(1, 16384 / element.size());
  if (total == 0) return;
  std::memcpy(to, element.data(), element.size());
  for (std::size_t done = element.size(); done < total;) {
    const std::size_t step = std::min({done, cached, total - done});
    std::memcpy(to + done, to, step);
    done += step;
  }
}

}  // namespace spanwise::detail
