#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace spanwise {

/// What the scheduler knows about one engine. Times are in seconds.
struct engine_state {
  double rate = 0;            ///< Indices a second, or 0 before it has been measured.
  double latency = 0;         ///< The cost of a chunk, whatever its size.
  std::int64_t resident = 0;  ///< Remaining indices whose `sw::vector` data is in its memory.
  double busy_for = 0;        ///< Until its current chunk should end.
  double transfer = 0;        ///< The added cost of each index that is not resident.
  bool active = true;         ///< False once it has retired.
};

/// Engine number `engine` is free, and asks for its next chunk.
struct chunk_request {
  std::size_t engine = 0;
  std::int64_t remaining = 0;  ///< Indices that no engine has been given.
  std::int64_t total = 0;
  std::int64_t grain = 1;  ///< Answers round up to a multiple of this.
  std::span<const engine_state> engines;
};

struct chunk_result {
  std::size_t engine = 0;
  std::int64_t items = 0;
  double seconds = 0;
  std::int64_t bytes = 0;  ///< Moved to and from the device.
  double waited =
      0;  ///< How long one thread that serves all engines in turn would have waited for it.
  bool warm_up = false;  ///< Its time includes first-use costs.
};

/// Sizes chunks. `next` returns a count of indices; 0 retires the engine, unless it is the last.
/// A member `finished(const chunk_result&)` is called if there is one.
template <class B>
concept balancer = std::copy_constructible<B> && requires(B& sizer, const chunk_request& request) {
  { sizer.next(request) } -> std::convertible_to<std::int64_t>;
};

}  // namespace spanwise
