#pragma once

#include <cstdint>
#include <exception>
#include <limits>
#include <span>
#include <vector>

#include "../core/interval.hpp"

namespace spanwise::detail {

/// Memory that a call uses. A `sw::vector` or an OpenCL object stands at the address of its state.
struct claim {
  interval addresses;
  bool writes = false;

  static claim on_object(const void* object, bool writes) {
    const auto address = reinterpret_cast<std::intptr_t>(object);
    return {{address, address + (object != nullptr ? 1 : 0)}, writes};
  }

  [[nodiscard]] bool overlaps(interval other) const { return !(addresses & other).empty(); }
  [[nodiscard]] bool contains(interval other) const { return (addresses & other) == other; }
};

/// An async call, as the calls around it see it.
struct flight {
  std::vector<claim>
      claims;  // Until its body is inspected, whatever is not const counts as written.

  bool is_cleared = false;  // It has waited for the calls before it.
  bool finished = false;
  std::exception_ptr failure;
  std::uint64_t number = 0;
  std::uint64_t reported_at =
      std::numeric_limits<std::uint64_t>::max();  // The next call's number then.
};

/// Makes this thread wait for the async calls that conflict with its own use of some memory.
/// Code inside a call is covered by that call.
void await_flights(std::span<const claim> claims);

/// Returns whether the call has finished. `reports` says that the user is being handed its error.
bool observe_flight(flight& call, bool waits, bool reports);

}  // namespace spanwise::detail
