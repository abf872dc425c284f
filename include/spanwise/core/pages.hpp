#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "error.hpp"

namespace spanwise::detail {

inline constexpr std::align_val_t page_alignment{256};

struct free_pages {
  void operator()(std::byte* memory) const { ::operator delete(memory, page_alignment); }
};

using pages = std::unique_ptr<std::byte, free_pages>;

/// Memory that costs nothing until it is touched. Large pages make first touches cheaper.
inline pages allocate_pages(std::int64_t bytes) {
  const auto size = static_cast<std::size_t>(bytes);
  pages memory(static_cast<std::byte*>(::operator new(size, page_alignment, std::nothrow)));
  if (!memory) throw error(text("the host has no room for ", bytes, " bytes"));
#ifdef MADV_HUGEPAGE
  constexpr std::size_t large = std::size_t{2} << 20;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(memory.get()) % large;
  if (size >= 2 * large) madvise(memory.get() + lead, (size - lead) / large * large, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace spanwise::detail
