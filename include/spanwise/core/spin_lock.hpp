#pragma once

#include <atomic>
#include <thread>

namespace spanwise::detail {

/// For a few instructions that many threads reach at once. A mutex would put them to sleep.
class spin_lock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; held_.load(std::memory_order_relaxed); ++spins) {
        if (spins > 4096) std::this_thread::yield();
      }
    }
  }

  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace spanwise::detail
