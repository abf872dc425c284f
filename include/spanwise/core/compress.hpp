#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "compiler.hpp"

namespace spanwise::detail {

/// Copies to `to` the elements whose flag is `wanted`, and returns how many. It may write up to
/// `size` elements: a store that the next overwrites is cheaper than a mispredicted branch.
template <class T>
SPANWISE_INLINE std::int64_t compress(T* to, const T* from, const std::int32_t* flags,
                                      std::int64_t size, std::int32_t wanted) {
  std::int64_t count = 0;
  std::int64_t k = 0;
#if defined(__AVX512F__) && defined(__GNUC__)
  if constexpr (sizeof(T) == 4) {
    using lanes = int __attribute__((vector_size(64)));
    for (lanes held, tested; k + 16 <= size; k += 16) {
      std::memcpy(&held, from + k, sizeof held);
      std::memcpy(&tested, flags + k, sizeof tested);
      const auto mask = __builtin_ia32_cmpd512_mask(tested, lanes{} + wanted, 0, 0xFFFF);
      held = __builtin_ia32_compresssi512_mask(held, held, mask);
      std::memcpy(static_cast<void*>(to + count), &held, sizeof held);
      count += __builtin_popcount(mask);
    }
  }
#endif
  SPANWISE_UNROLL(4)
  for (; k < size; ++k) {
    to[count] = from[k];
    count += flags[k] == wanted ? 1 : 0;
  }
  return count;
}

}  // namespace spanwise::detail
