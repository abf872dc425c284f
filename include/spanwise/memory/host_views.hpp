#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "../core/error.hpp"
#include "../core/extent.hpp"
#include "../trace/views.hpp"
#include "argument.hpp"

// What a body receives on the host for `blocks`, `segments`, `whole` and `accumulate`.

namespace spanwise::detail {

/// What a kind is given to make a chunk's views on the host.
struct host_setting {
  std::span<const argument> arguments;
  const shape& space;
  interval chunk;
  grid_place in_grid{};
  bool strayed = false;
};

/// Finds each index's own element.
template <class T>
struct host_element {
  T* first;

  template <class Position>
  T& operator()(const Position& position) const {
    return first[position.index];
  }

  SPANWISE_LOOP_PART void prefetch(interval part) const { detail::prefetch(first, part); }
};

template <class T, bool Checked>
class host_span {
 public:
  using value_type = std::remove_const_t<T>;

  host_span(T* first, std::int64_t size) : first_(first), size_(size) {}

  [[nodiscard]] std::int64_t size() const { return size_; }

  template <index_value J>
  T& operator[](const J& j) const {
    const auto position = static_cast<std::int64_t>(j);
    if constexpr (Checked) check_index(position, size_);
    return first_[position];
  }

 private:
  T* first_;
  std::int64_t size_;
};

template <class T, accumulation Rule, bool Checked>
class host_accumulator {
 public:
  host_accumulator(T* copy, std::int64_t size, bool shared)
      : copy_(copy, size), own_size_(shared ? 0 : static_cast<std::uint64_t>(size)) {}

  [[nodiscard]] std::int64_t size() const { return copy_.size(); }

  template <index_value J, number X>
  void add(const J& j, const X& amount) const {
    const auto position = static_cast<std::int64_t>(j);
    // One comparison serves the usual case.
    if (static_cast<std::uint64_t>(position) < own_size_) [[likely]] {
      copy_[position] = accumulated<Rule>(copy_[position], static_cast<T>(amount));
      return;
    }
    if constexpr (Checked) check_index(position, size());
    add_atomically(copy_[position], static_cast<T>(amount));
  }

 private:
  /// A call would keep the whole loop's floats out of registers.
  SPANWISE_LOOP_PART static void add_atomically(T& target, T amount) {
    const std::atomic_ref<T> atomic(target);
    T seen = atomic.load(std::memory_order_relaxed);
    while (!atomic.compare_exchange_weak(seen, accumulated<Rule>(seen, amount),
                                         std::memory_order_relaxed)) {
    }
  }

  host_span<T, false> copy_;
  std::uint64_t own_size_;  // 0 if other threads add to this copy too.
};

}  // namespace spanwise::detail
