#pragma once

#include <cstddef>
#include <cstdint>

#include "../memory/scalar_layout.hpp"

namespace spanwise::detail {

/// One argument of a user's kernel, without its type.
struct kernel_operand {
  enum class source : std::uint8_t { value, range, local_memory, users_buffer, image, sampler };

  source kind = source::value;
  const void* bytes = nullptr;            // Of a value or a handle.
  std::size_t size = 0;                   // Of a value, a handle or an element.
  std::size_t count = 1;                  // Of local elements.
  std::size_t range = 0;                  // Its place among the job's ranges.
  const scalar_layout* layout = nullptr;  // Null for what has no type, such as std::byte.
};

}  // namespace spanwise::detail
