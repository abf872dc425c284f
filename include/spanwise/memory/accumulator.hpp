#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "../core/access.hpp"
#include "../core/cache.hpp"
#include "../core/per_thread.hpp"

namespace spanwise::detail {

template <accumulation Rule, class T>
constexpr T accumulated(T held, T amount) {
  if constexpr (Rule == accumulation::plus)
    return static_cast<T>(held + amount);
  else if constexpr (Rule == accumulation::minimum)
    return amount < held ? amount : held;
  else if constexpr (Rule == accumulation::maximum)
    return held < amount ? amount : held;
  else if constexpr (Rule == accumulation::bit_and)
    return static_cast<T>(held & amount);
  else if constexpr (Rule == accumulation::bit_or)
    return static_cast<T>(held | amount);
  else
    return static_cast<T>(held ^ amount);
}

/// The value that changes nothing.
template <accumulation Rule, class T>
constexpr T identity_of() {
  using limits = std::numeric_limits<T>;
  if constexpr (Rule == accumulation::minimum)
    return limits::has_infinity ? limits::infinity() : limits::max();
  else if constexpr (Rule == accumulation::maximum)
    return limits::has_infinity ? static_cast<T>(-limits::infinity()) : limits::lowest();
  else if constexpr (Rule == accumulation::bit_and)
    return static_cast<T>(~T{});
  else
    return static_cast<T>(-T{});
}

/// An accumulation without its element type.
struct accumulation_rule {
  std::span<const std::byte> identity;
  void (*combine)(std::byte* into, const std::byte* from, std::int64_t count);
};

template <accumulation Rule, class T>
const accumulation_rule& rule_for() {
  static constexpr T identity = identity_of<Rule, T>();
  static const accumulation_rule rule{
      std::as_bytes(std::span(&identity, 1)),
      [](std::byte* into, const std::byte* from, std::int64_t count) {
        T* const held = reinterpret_cast<T*>(into);
        const T* const amounts = reinterpret_cast<const T*>(from);
        for (std::int64_t k = 0; k < count; ++k) held[k] = accumulated<Rule>(held[k], amounts[k]);
      }};
  return rule;
}

/// How many private copies of `size` elements are worth making for `items` indices. More copies
/// mean less contention, but each must be cleared and folded.
inline std::int64_t affordable_copies(std::int64_t size, std::int64_t items) {
  return std::max<std::int64_t>(
      1, std::max<std::int64_t>(2 * items, 1 << 16) / std::max<std::int64_t>(size, 1));
}

/// The host threads' private copies of one `accumulate` argument.
class host_copies {
 public:
  host_copies(const accumulation_rule& rule, std::int64_t size, bool shared)
      : rule_(rule), size_(size), shared_(shared ? own() : nullptr) {}

  /// Whether all threads use one copy, through atomics.
  [[nodiscard]] bool shared() const { return shared_ != nullptr; }

  /// The calling thread's copy.
  std::byte* mine() { return shared() ? shared_ : own(); }

  void fold_into(std::byte* target) {
    copies_.for_each([&](const std::vector<std::byte>& copy) {
      if (!copy.empty()) rule_.combine(target, copy.data(), size_);
    });
  }

 private:
  std::byte* own() {
    std::vector<std::byte>& copy = copies_.mine();
    if (copy.empty()) {
      const std::int64_t bytes = size_ * std::ssize(rule_.identity);
      // The padding keeps small copies off each other's cache lines.
      copy.resize(static_cast<std::size_t>(bytes) + 128);
      fill_host(copy.data(), bytes, rule_.identity);
    }
    return copy.data();
  }

  const accumulation_rule& rule_;
  std::int64_t size_;
  per_thread<std::vector<std::byte>> copies_;
  std::byte* shared_;
};

}  // namespace spanwise::detail
