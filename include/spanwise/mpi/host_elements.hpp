#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "../memory/kinds.hpp"
#include "../memory/validation.hpp"

namespace spanwise::detail::mpi {

/// A range's elements in host memory, for a caller that will change them before its next local
/// call. It waits for the async calls that use them.
template <writable_range R>
std::span<element_t<R>> take_to_host(R& source) {
  argument described;
  kind_of(source).describe(&described);
  described.number = 1;
  described.surely_writes = true;
  await_flights(std::array{claim_of(described)});
  check_live_access(described);
  traffic unreported;
  fetch(described, nullptr, described.all(), unreported);
  mark_written(described, nullptr, described.all());
  return {reinterpret_cast<element_t<R>*>(described.data.host()),
          static_cast<std::size_t>(described.data.size)};
}

}  // namespace spanwise::detail::mpi
