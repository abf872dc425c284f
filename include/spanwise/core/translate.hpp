#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "compiler.hpp"

namespace spanwise::detail {

using byte_table = std::array<std::uint8_t, 256>;

/// Replaces each byte by the table's entry at that position. Only if `translates_in_vectors`.
template <std::size_t Count>
  requires(Count % 64 == 0)
void translate(const byte_table& table, std::array<std::uint8_t, Count>& bytes);

#if defined(__AVX512VBMI__) && !defined(__clang__)
inline constexpr bool translates_in_vectors = true;

template <std::size_t Count>
  requires(Count % 64 == 0)
SPANWISE_LOOP_PART void translate(const byte_table& table, std::array<std::uint8_t, Count>& bytes) {
  using lanes = std::uint8_t __attribute__((vector_size(64)));
  const auto load = [](const std::uint8_t* from) {
    lanes held;
    std::memcpy(&held, from, sizeof held);
    return held;
  };
  for (std::size_t k = 0; k < Count; k += sizeof(lanes)) {
    const lanes at = load(&bytes[k]);
    const lanes found = at < 128 ? __builtin_shuffle(load(&table[0]), load(&table[64]), at)
                                 : __builtin_shuffle(load(&table[128]), load(&table[192]), at);
    std::memcpy(&bytes[k], &found, sizeof found);
  }
}
#else
inline constexpr bool translates_in_vectors = false;
#endif

}  // namespace spanwise::detail
