#pragma once

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#ifdef __linux__
#include <dlfcn.h>
#include <unistd.h>
#endif

#include "clock.hpp"
#include "compiler.hpp"
#include "error.hpp"
#include "fork.hpp"

// The end of the process, or of the shared library that this code is in.

namespace spanwise::detail {

/// Makes `dlclose` leave this code in place, since threads and drivers go on using it.
inline void stay_loaded() {
#ifdef __linux__
  static std::atomic<bool> done = false;
  if (Dl_info self; !done.exchange(true) && dladdr(&done, &self) != 0) {
    if (dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) dlerror();
  }
#endif
}

/// Work inside a driver. `exit` takes drivers apart, so it first waits for such work, and then
/// admits no more.
class driver_work {
 public:
  driver_work() {
    ++running_;
    if (closed_) admit_late();
    ++own_;
  }
  driver_work(const driver_work&) = delete;
  driver_work& operator=(const driver_work&) = delete;
  ~driver_work() {
    --own_;
    --running_;
  }

  static bool is_closed() { return closed_.load(std::memory_order_relaxed); }

  /// For a transfer, which may be part of work that `exit` is waiting for.
  static void require_not_exiting() {
    if (is_closed() && is_exiting_thread_) refuse();
  }

  /// For an `exit` from another thread than the main one. Handlers run in reverse order, so this
  /// one precedes the destructors of all that the compiler has made so far.
  static void watch_exit() { std::atexit(close); }

 private:
  static constexpr double longest_wait_seconds = 10;
  static constexpr double exit_seconds = 2;

  /// The main thread's `thread_local` objects end before any global does.
  static bool watch_main_thread() {
    struct watch {
      ~watch() { close(); }
    };
#ifdef __linux__
    if (gettid() != getpid()) return false;
#endif
    static thread_local const watch at_exit;
    return true;
  }

  static void close() {
    is_exiting_thread_ = true;
    if (closed_.exchange(true) || inherited_opencl) return;
    const double end = now() + longest_wait_seconds;
    while (running_ > own_ && now() < end) pause();
    drained_at_ = now();
  }

  SPANWISE_NOINLINE static void admit_late() {
    if (!is_exiting_thread_ && own_ > 0) return;
    --running_;
    // A detached thread ends with the process, and would end it early by throwing. One that a
    // destructor joins must come back.
    while (!is_exiting_thread_ && !inherited_opencl &&
           (drained_at_ == 0 || now() < drained_at_ + exit_seconds))
      pause();
    refuse();
  }

  [[noreturn]] SPANWISE_NOINLINE static void refuse() {
    throw device_error(
        "use devices, and read their data, before main returns: the process is exiting");
  }

  static void pause() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

  static inline std::atomic<int> running_ = 0;
  static inline std::atomic<bool> closed_ = false;
  static inline std::atomic<double> drained_at_ = 0;
  static inline thread_local int own_ = 0;
  static inline thread_local bool is_exiting_thread_ = false;
  static inline const bool is_watching_ = watch_main_thread();
};

/// Whether OpenCL objects are better left to the operating system than released.
inline bool has_left_drivers() {
  return inherited_opencl.load(std::memory_order_relaxed) || driver_work::is_closed();
}

}  // namespace spanwise::detail
