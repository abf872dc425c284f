#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "future.hpp"
#include "policy.hpp"

namespace spanwise {
namespace detail {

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

}  // namespace detail

/// Runs calls as P does, but returns a `future` at once.
template <blocking_policy P>
class async_policy : public detail::modifiable<async_policy<P>> {
 public:
  static constexpr bool may_use_devices = P::may_use_devices;
  static constexpr bool blocks = false;

  explicit async_policy(const P& inner) : async_policy::modifiable(inner.plan()) {}

  template <class Task, class... Parts>
  auto submit(Parts&&... parts) const {
    static_assert(Task::lasting,
                  "spanwise: keep the range in a variable: a temporary would be gone before an "
                  "async call ends");
    using result = decltype(std::declval<Task&>().run(this->plan()));
    if (detail::inside_body || detail::air_traffic::own != nullptr) {
      throw error("use a blocking policy here: an async call cannot start inside another call");
    }
    const auto call = std::make_shared<detail::flight_result<result>>();
    auto task = std::make_shared<Task>(std::forward<Parts>(parts)...);
    call->claims = detail::claims_of(this->plan(), task->arguments);
    std::vector<std::shared_ptr<detail::residency>> kept;
    for (const detail::argument& each : task->arguments) {
      if (each.data.resident != nullptr) kept.push_back(each.data.resident->shared_from_this());
    }
    detail::per_process<detail::runway>().submit(
        call, [task = std::move(task), kept = std::move(kept), chosen = this->plan(),
               &value = call->value] {
          if constexpr (std::is_void_v<result>) {
            task->run(chosen);
          } else {
            value.emplace(task->run(chosen));
          }
        });
    return future<result>(call);
  }
};

/// Calls under the result are ordered by the memory that they use, and otherwise overlap.
template <blocking_policy P>
async_policy<P> async(const P& inner) {
  return async_policy<P>(inner);
}

}  // namespace spanwise
