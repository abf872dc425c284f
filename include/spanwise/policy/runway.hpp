#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "../core/thread_pool.hpp"
#include "../memory/air_traffic.hpp"

namespace spanwise::detail {

/// The threads that run async calls. They start calls in order, and a call waits only for earlier
/// ones, so a fixed number of threads cannot deadlock.
class runway {
 public:
  void submit(const std::shared_ptr<flight>& call, std::function<void()> run) {
    const std::lock_guard lock(mutex_);
    if (idle_ <= waiting_.size() && threads_ < most_threads) {
      start_thread([this] { serve(); });
      ++threads_;
      ++idle_;
    }
    waiting_.emplace_back(call, std::move(run));
    air_traffic::instance().enter(call);
    arrived_.notify_one();
  }

 private:
  static constexpr std::size_t most_threads = 32;

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);;) {
      arrived_.wait(lock, [&] { return !waiting_.empty(); });
      auto [call, run] = std::move(waiting_.front());
      waiting_.pop_front();
      --idle_;
      lock.unlock();
      std::exception_ptr failure;
      air_traffic::own = call.get();
      try {
        run();
      } catch (...) {
        failure = std::current_exception();
      }
      run = nullptr;  // The body and the policy end before anybody hears that the call has.
      air_traffic::own = nullptr;
      lock.lock();
      ++idle_;
      air_traffic::instance().finish(*call, std::move(failure));
    }
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::pair<std::shared_ptr<flight>, std::function<void()>>> waiting_;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
};

}  // namespace spanwise::detail
