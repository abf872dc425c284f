#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "clock.hpp"
#include "compiler.hpp"
#include "cores.hpp"
#include "error.hpp"
#include "exit.hpp"
#include "fork.hpp"
#include "function_ref.hpp"
#include "team.hpp"

namespace spanwise::detail {

/// The thread is never joined: its loop ends with the process.
template <class Loop>
void start_thread(Loop loop) {
  stay_loaded();
  try {
    std::thread(loop).detach();
  } catch (const std::system_error& failure) {
    throw error(text("could not start a thread: ", failure.what()));
  }
}

/// A thread that runs one borrowed task at a time, and sleeps when it has had none for a while.
class worker {
 public:
  worker() {
    start_thread([this] { serve(); });
  }

  void expect_offer() { SPANWISE_PREFETCH_TO_WRITE(&state_); }

  /// A sleeper notices it only after `fence` and `wake`.
  void offer(function_ref<void(int)> task, int member) {
    task_ = task;
    member_ = member;
    state_.store(state::offered, std::memory_order_release);
  }

  /// Orders offers against falling asleep. ThreadSanitizer does not know the standard fence.
  static void fence() {
    alignas(64) static std::atomic<unsigned> passed = 0;
    ++passed;
  }

  void wake() {
    if (sleepers_ == 0) return;
    {
      const std::lock_guard lock(mutex_);
    }
    changed_.notify_all();
  }

  /// Takes the task back if it has not started, and returns whether it did.
  bool withdraw() {
    state expected = state::offered;
    return state_ == expected && state_.compare_exchange_strong(expected, state::idle);
  }

  /// Waits for the task, and returns what it threw.
  std::exception_ptr join() {
    await(state::idle);
    return failure_ ? std::exchange(failure_, nullptr) : nullptr;
  }

 private:
  enum class state : std::uint8_t { idle, offered, running };

  // Waking a thread costs tens of microseconds, which calls in quick succession should not pay.
  static constexpr double busy_seconds = 20e-6;
  static constexpr double awake_seconds = 200e-6;

  [[noreturn]] void serve() {
    for (;;) {
      await(state::offered);
      state expected = state::offered;
      if (!state_.compare_exchange_strong(expected, state::running)) continue;
      try {
        if (task_) (*task_)(member_);
      } catch (...) {
        failure_ = std::current_exception();
      }
      state_ = state::idle;
      wake();
    }
  }

  void await(state wanted) {
    if (state_ == wanted) return;
    const double start = now();
    while (state_ != wanted) {
      const double waited = now() - start;
      if (waited > awake_seconds) {
        // One sleep only: a worker whose offer was withdrawn stays awake for the next.
        std::unique_lock lock(mutex_);
        ++sleepers_;
        fence();
        if (state_ != wanted) changed_.wait(lock);
        --sleepers_;
        if (wanted == state::offered) return;
      } else if (waited > busy_seconds) {
        std::this_thread::yield();
      }
    }
  }

  // Each use of this cache line by the other thread is a miss.
  alignas(64) std::atomic<state> state_ = state::idle;
  int member_ = 0;
  std::optional<function_ref<void(int)>> task_;
  std::exception_ptr failure_;

  alignas(128) std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

/// Workers borrowed from a pool that grows on demand.
class crew {
 public:
  explicit crew(int size) {
    pool& shared = per_process<pool>();
    members_.reserve(static_cast<std::size_t>(size));
    const std::lock_guard lock(shared.mutex);
    while (std::ssize(shared.idle) < size) shared.idle.insert(shared.idle.begin(), new worker);
    // The same workers come back in the same order, and so meet the data in their caches again.
    members_.assign(shared.idle.end() - size, shared.idle.end());
    shared.idle.erase(shared.idle.end() - size, shared.idle.end());
  }

  crew(const crew&) = delete;
  crew& operator=(const crew&) = delete;

  ~crew() {
    join();
    pool& shared = per_process<pool>();
    const std::lock_guard lock(shared.mutex);
    shared.idle.insert(shared.idle.end(), members_.begin(), members_.end());
  }

  /// Runs `task(1)` to `task(size)`. The task must outlive the crew.
  void start(function_ref<void(int)> task) {
    // In separate passes, so that the misses overlap.
    for (worker* each : members_) each->expect_offer();
    for (int member = 0; worker * each : members_) each->offer(task, ++member);
    worker::fence();
    for (worker* each : members_) each->wake();
  }

  /// Takes back each task that has not started, and passes its number to `absent`.
  void withdraw(function_ref<void(int)> absent) {
    for (int member = 0; worker * each : members_) {
      ++member;
      if (each->withdraw()) absent(member);
    }
  }

  /// Waits for every member, and returns the first exception.
  std::exception_ptr join() {
    std::exception_ptr first;
    for (worker* each : members_) {
      if (std::exception_ptr failure = each->join(); !first) first = std::move(failure);
    }
    return first;
  }

 private:
  struct pool {
    std::mutex mutex;
    std::vector<worker*> idle;
  };

  std::vector<worker*> members_;
};

}  // namespace spanwise::detail
