#pragma once

#include <cstdint>

#include "../core/cores.hpp"
#include "job.hpp"

namespace spanwise::detail {

/// Whether other engines may take over from one that fails.
enum class failover : std::uint8_t { none, allowed };

/// One thing that runs chunks of a job. It lives for one call.
class engine {
 public:
  engine() = default;
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  virtual ~engine() = default;

  /// Builds and allocates. It changes none of the user's data.
  virtual void prepare() = 0;

  virtual void run(interval chunk) = 0;

  /// Hands over what it kept to itself, once every engine has run its last chunk.
  virtual void finish() = 0;

  /// After a `device_error`: changes `completed`, its chunks before the failure, to the indices
  /// whose effects stay. Returns false if other engines cannot run the rest exactly once.
  virtual bool salvage(interval_set& /*completed*/) { return false; }

  /// Whether threads copy host data to it while it runs.
  [[nodiscard]] virtual bool streams() const { return false; }

  virtual void describe(spanwise::report& /*to*/) const {}

  int cores = allowed_cores;  // The host cores that it may use; 0 for all.
  traffic moved;
};

}  // namespace spanwise::detail
