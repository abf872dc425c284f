#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <thread>
#include <utility>

namespace spanwise::detail {

/// One T for each thread that asks. Threads would queue for a lock at every short piece of work.
template <class T>
class per_thread {
 public:
  per_thread() = default;
  per_thread(const per_thread&) = delete;
  per_thread& operator=(const per_thread&) = delete;

  ~per_thread() {
    for (entry* each = head_; each != &first_;) delete std::exchange(each, each->next);
  }

  T& mine() {
    const std::thread::id self = std::this_thread::get_id();
    for (entry* each = head_; each != nullptr; each = each->next) {
      if (each->owner == self) return each->value;
    }
    auto* const added = new entry;
    added->next = head_;
    while (!head_.compare_exchange_weak(added->next, added)) {
    }
    return added->value;
  }

  /// Only once the other threads have finished.
  template <class Action>
  void for_each(Action action) {
    for (entry* each = head_; each != nullptr; each = each->next) action(each->value);
  }

 private:
  struct entry {
    std::thread::id owner = std::this_thread::get_id();
    entry* next = nullptr;
    std::array<std::byte, 64> gap;  // All threads read what is above, and one writes what is below.
    T value{};
  };

  std::atomic<entry*> head_ = &first_;
  entry first_;
};

}  // namespace spanwise::detail
