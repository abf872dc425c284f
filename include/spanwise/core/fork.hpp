#pragma once

#include <atomic>
#include <memory>

#if __has_include(<pthread.h>) && !defined(_WIN32)
#include <pthread.h>
#endif

#include "compiler.hpp"

// A forked child has its parent's memory, and none of its threads or its drivers'.

namespace spanwise::detail {

inline void after_fork([[maybe_unused]] void (*in_child)()) {
#if __has_include(<pthread.h>) && !defined(_WIN32)
  pthread_atfork(nullptr, nullptr, in_child);
#endif
}

/// Like `immortal`, but a forked child starts with a new one.
template <class T>
T& per_process() {
  static T& instance = (after_fork([] { std::construct_at(&immortal<T>()); }), immortal<T>());
  return instance;
}

/// Whether OpenCL was started before this process was forked. Using it would hang.
inline std::atomic<bool> inherited_opencl = false;

}  // namespace spanwise::detail
