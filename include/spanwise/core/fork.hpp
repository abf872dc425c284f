#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

#if __has_include(<pthread.h>) && !defined(_WIN32)
#include <pthread.h>
#endif

#include "compiler.hpp"
#include "error.hpp"

// A forked child has its parent's memory, and none of its threads or its drivers'.

namespace spanwise::detail {

using fork_handler = void (*)();

inline bool around_fork([[maybe_unused]] fork_handler before,
                        [[maybe_unused]] fork_handler in_parent,
                        [[maybe_unused]] fork_handler in_child) {
#if __has_include(<pthread.h>) && !defined(_WIN32)
  return pthread_atfork(before, in_parent, in_child) == 0;
#else
  return true;
#endif
}

inline bool after_fork(fork_handler in_child) { return around_fork(nullptr, nullptr, in_child); }

/// Like `immortal`, but a forked child starts with a new one.
template <class T>
T& per_process() {
  static T& instance = (after_fork([] { std::construct_at(&immortal<T>()); }), immortal<T>());
  return instance;
}

inline std::atomic<bool> started_opencl = false;

/// Whether OpenCL was started before this process was forked. Using it would hang.
inline std::atomic<bool> inherited_opencl = false;

/// The forks between the first process and this one.
inline std::atomic<int> generation = 0;

inline const bool watches_forks = after_fork([] {
  inherited_opencl = started_opencl.load();
  ++generation;
});

/// Mutexes that `fork` waits for, so that a child finds them free and their data whole. Hold one
/// briefly, and never two.
template <class Owner, std::size_t Count = 1>
class fork_safe_mutexes {
 public:
  /// Each in turn.
  static std::mutex& next() {
    static_cast<void>(registered_);
    return all_[Count == 1 ? 0 : handed_out_++ % Count];
  }

 private:
  static void lock_all() {
    for (std::mutex& each : all_) each.lock();
  }
  static void unlock_all() {
    for (std::mutex& each : all_) each.unlock();
  }

  static inline std::array<std::mutex, Count> all_;
  static inline std::atomic<std::size_t> handed_out_ = 0;
  static inline const bool registered_ = around_fork(lock_all, unlock_all, unlock_all);
};

/// A mutex that is held too long for `fork` to wait for. If it was held then, the child gets an
/// error instead of a hang.
class fork_aware_mutex {
 public:
  void lock() {
    if (free_in_ != generation.load(std::memory_order_relaxed)) require_free();
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  SPANWISE_NOINLINE void require_free() {
    const std::lock_guard one_at_a_time(fork_safe_mutexes<fork_aware_mutex>::next());
    if (free_in_ == generation) return;
    if (!mutex_.try_lock())
      throw error("another thread of the parent process was using this data at the time of fork");
    mutex_.unlock();
    free_in_ = generation.load();
  }

  std::mutex mutex_;
  std::atomic<int> free_in_ = generation.load();
};

}  // namespace spanwise::detail
