#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>

#include "../core/spin_lock.hpp"
#include "launcher.hpp"

namespace spanwise::detail {

/// Whether running an index twice would apply its change to argument k twice.
inline bool is_updated(std::span<const argument> arguments, std::size_t k) {
  return arguments[k].use.writes && std::ranges::any_of(arguments, [&](const argument& alias) {
           return alias.leader == arguments[k].leader && alias.use.needs_values;
         });
}

/// Starts and collects the pieces of one chunk, and so knows after a failure which of them ran.
class ledger {
 public:
  void clear() {
    launched_.clear();
    collected_.clear();
  }

  void start(launcher& kernel, lane& used, interval piece, std::span<const binding> bindings,
             int cores) {
    const std::uint64_t before = used.commands.launches();
    try {
      kernel.start(used, piece, bindings, cores);
    } catch (...) {
      if (used.commands.launches() != before) note(launched_, piece);
      throw;
    }
    note(launched_, piece);
  }

  /// Nothing that can fail may stand between this and the piece's results being in place.
  void collect(launcher& kernel, lane& used, interval piece) {
    kernel.collect(used, piece);
    note(collected_, piece);
  }

  /// The indices that a kernel may have touched.
  [[nodiscard]] const interval_set& launched() const { return launched_; }
  [[nodiscard]] const interval_set& collected() const { return collected_; }

 private:
  void note(interval_set& pieces, interval piece) {
    const std::lock_guard lock(mutex_);
    pieces.add(piece);
  }

  spin_lock mutex_;
  interval_set launched_;
  interval_set collected_;
};

}  // namespace spanwise::detail
