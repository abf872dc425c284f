#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <utility>

namespace spanwise::detail {

inline int thread_number() {
  static std::atomic<int> next = 0;
  static thread_local const int own = next++;
  return own;
}

/// One T for each thread that asks. Threads would queue for a lock at every short piece of work.
template <class T>
class per_thread {
 public:
  per_thread() = default;
  per_thread(const per_thread&) = delete;
  per_thread& operator=(const per_thread&) = delete;

  ~per_thread() {
    for_each_other([](entry* each) { delete each; });
  }

  T& mine() {
    const int self = thread_number();
    if (self == first_.owner) return first_.value;
    std::atomic<entry*>& head = others_[static_cast<std::size_t>(self) % others_.size()];
    for (entry* each = head; each != nullptr; each = each->next) {
      if (each->owner == self) return each->value;
    }
    auto* const added = new entry;
    added->next = head;
    while (!head.compare_exchange_weak(added->next, added)) {
    }
    return added->value;
  }

  /// Only once the other threads have finished.
  template <class Action>
  void for_each(Action action) {
    action(first_.value);
    for_each_other([&](entry* each) { action(each->value); });
  }

 private:
  struct entry {
    int owner = thread_number();
    entry* next = nullptr;
    std::array<std::byte, 64>
        gap;  // Other threads read what is above, and one writes what is below.
    T value{};
  };

  template <class Action>
  void for_each_other(Action action) {
    for (entry* each : others_) {
      while (each != nullptr) action(std::exchange(each, each->next));
    }
  }

  // Many short lists: each step along one is a miss in the cache.
  std::array<std::atomic<entry*>, 32> others_{};
  entry first_;
};

}  // namespace spanwise::detail
