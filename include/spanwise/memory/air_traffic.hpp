#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "flight.hpp"
#include "replicas.hpp"

namespace spanwise::detail {

/// Orders calls by the memory that they use, and lets async calls share their uploads.
class air_traffic {
 public:
  static air_traffic& instance() { return immortal<air_traffic>(); }

  /// Whether a blocking call has anything to look out for.
  static bool is_busy() { return busy_.load(std::memory_order_acquire); }

  /// The call that this thread is running, or null.
  static inline thread_local flight* own = nullptr;

  void enter(std::shared_ptr<flight> call) {
    const std::lock_guard lock(mutex_);
    call->number = next_number_++;
    flights_.push_back(std::move(call));
    busy_ = has_flown_ = true;
  }

  /// Waits for the earlier calls that conflict with `claims`, and throws the error of one that
  /// failed. `call` is null for a blocking one.
  void clear(flight* call, std::span<const claim> claims) {
    std::unique_lock lock(mutex_);
    if (call != nullptr) {
      call->claims.assign(claims.begin(), claims.end());

      changed_.notify_all();
    }
    const std::uint64_t number = call != nullptr ? call->number : next_number_;
    std::exception_ptr inherited;
    changed_.wait(lock, [&] {
      for (const auto& earlier : flights_) {
        if (earlier->number >= number) break;
        if (earlier->reported_at <= number || !conflict(earlier->claims, claims)) continue;
        if (!earlier->finished) return false;
        if (!inherited) inherited = earlier->failure;
      }
      return true;
    });
    std::erase_if(uploads_, [&](const upload& each) {
      return std::ranges::any_of(
          claims, [&](const claim& c) { return c.writes && c.overlaps(each.addresses); });
    });
    if (call == nullptr) forget_what_has_landed();
    if (inherited) std::rethrow_exception(inherited);
  }

  void finish(flight& call, std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    call.finished = true;
    call.failure = std::move(failure);
    if (!call.failure)
      flights_.erase(std::ranges::find(flights_, &call, &std::shared_ptr<flight>::get));
    changed_.notify_all();
  }

  bool observe(flight& call, bool waits, bool reports) {
    std::unique_lock lock(mutex_);
    if (waits) changed_.wait(lock, [&] { return call.finished; });
    if (reports) call.reported_at = next_number_;
    if (call.finished) forget_what_has_landed();
    return call.finished;
  }

  /// The device copies of host memory that `call` only reads, or null if it did not say so.
  std::shared_ptr<residency> share(const flight& call, std::byte* host, std::int64_t size,
                                   std::size_t element_size) {
    const auto first = reinterpret_cast<std::intptr_t>(host);
    const interval addresses{first, first + size * static_cast<std::int64_t>(element_size)};
    const std::lock_guard lock(mutex_);
    if (!only_reads(call, addresses)) return nullptr;
    for (const upload& each : uploads_) {
      if (each.addresses == addresses && each.copies->size() == size) return each.copies;
    }
    return uploads_
        .emplace_back(upload{addresses, std::make_shared<replicas>(host, size, element_size)})
        .copies;
  }

 private:
  struct upload {
    interval addresses;
    std::shared_ptr<residency> copies;
  };

  static bool conflict(std::span<const claim> earlier, std::span<const claim> later) {
    return std::ranges::any_of(earlier, [&](const claim& a) {
      return std::ranges::any_of(
          later, [&](const claim& b) { return (a.writes || b.writes) && a.overlaps(b.addresses); });
    });
  }

  static bool only_reads(const flight& call, interval addresses) {
    return std::ranges::any_of(call.claims,
                               [&](const claim& c) { return c.contains(addresses); }) &&
           std::ranges::none_of(call.claims,
                                [&](const claim& c) { return c.writes && c.overlaps(addresses); });
  }

  /// Once users know that a call has ended they may change its inputs, unless another still uses
  /// them.
  void forget_what_has_landed() {
    std::erase_if(uploads_, [&](const upload& each) {
      return std::ranges::none_of(flights_, [&](const auto& call) {
        return !call->finished && std::ranges::any_of(call->claims, [&](const claim& c) {
          return c.contains(each.addresses);
        });
      });
    });
    const auto running =
        std::ranges::find_if(flights_, [](const auto& call) { return !call->finished; });
    const std::uint64_t oldest = running != flights_.end() ? (*running)->number : next_number_;
    flights_.remove_if([&](const auto& call) { return call->reported_at <= oldest; });
    busy_ = !flights_.empty() || !uploads_.empty();
  }

  /// The threads that ran the parent's calls are gone.
  static void ground_flights() {
    if (!has_flown_) return;
    // The old one would wait for the threads that were waiting on it.
    std::construct_at(&instance().changed_);
    for (const auto& call : instance().flights_) {
      if (std::exchange(call->finished, true)) continue;
      call->failure = std::make_exception_ptr(
          error("an async call was in flight at the time of fork, and runs only in the parent"));
    }
  }

  static inline std::atomic<bool> busy_ = false;
  static inline std::atomic<bool> has_flown_ = false;
  static inline const bool watches_forks_ = after_fork(ground_flights);

  std::mutex& mutex_ = fork_safe_mutexes<air_traffic>::next();
  std::condition_variable changed_;
  std::list<std::shared_ptr<flight>> flights_;  // Running, queued and failed calls, oldest first.
  std::vector<upload> uploads_;
  std::uint64_t next_number_ = 0;
};

}  // namespace spanwise::detail
