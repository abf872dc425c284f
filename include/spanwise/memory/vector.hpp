#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

#include "../core/extent.hpp"
#include "flight.hpp"
#include "residency.hpp"

namespace spanwise {

/// A type whose bytes are its value. Unlike `std::is_trivially_copyable`, it admits pairs and
/// tuples.
template <class T>
concept device_value =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// A vector's elements on the host. Calls that conflict with it throw while it lives.
template <class T>
class host_access {
 public:
  explicit host_access(std::shared_ptr<detail::residency> data) : data_(std::move(data)) {
    if (!data_) return;
    detail::await_flights(std::array{detail::claim::on_object(data_.get(), writes)});
    if (data_->host_writers > 0 || (writes && data_->host_readers > 0)) {
      throw argument_error(
          "let the earlier read() or write() of this sw::vector go out of scope first");
    }
    detail::traffic unreported;
    data_->fetch(nullptr, {0, data_->size()}, unreported);
    if (writes) data_->mark_written(nullptr, {0, data_->size()});
    elements_ = {reinterpret_cast<T*>(data_->host()), static_cast<std::size_t>(data_->size())};
    data_->calls_since_host_access = 0;
    ++counter();
  }
  host_access(host_access&& other) noexcept
      : data_(std::move(other.data_)), elements_(std::exchange(other.elements_, {})) {}
  host_access& operator=(host_access&&) = delete;
  ~host_access() {
    if (data_) --counter();
  }

  [[nodiscard]] T* data() const { return elements_.data(); }
  [[nodiscard]] std::size_t size() const { return elements_.size(); }
  [[nodiscard]] bool empty() const { return elements_.empty(); }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  [[nodiscard]] T& front() const { return elements_.front(); }
  [[nodiscard]] T& back() const { return elements_.back(); }
  T& operator[](std::size_t position) const { return elements_[position]; }

 private:
  static constexpr bool writes = !std::is_const_v<T>;

  std::atomic<int>& counter() { return writes ? data_->host_writers : data_->host_readers; }

  std::shared_ptr<detail::residency> data_;
  std::span<T> elements_;
};

/// An array that stays wherever it was last used. Only the stale parts of it ever move.
template <device_value T>
class vector {
 public:
  using value_type = T;

  vector() = default;

  template <std::integral Size>
  explicit vector(Size size, const T& initial = T{})
      : data_(allocate(size, std::as_bytes(std::span(&initial, 1)))) {}

  template <std::ranges::forward_range Range>
    requires std::convertible_to<std::ranges::range_reference_t<Range>, T>
  explicit vector(Range&& source) : data_(copy_of(source)) {}

  vector(std::initializer_list<T> source) : data_(copy_of(source)) {}
  vector(const vector& other) : vector(other.read()) {}
  vector(vector&&) noexcept = default;
  vector& operator=(vector other) noexcept {
    swap(other);
    return *this;
  }
  ~vector() = default;

  [[nodiscard]] std::size_t size() const {
    return data_ ? static_cast<std::size_t>(data_->size()) : 0;
  }
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] host_access<const T> read() const { return host_access<const T>(data_); }
  [[nodiscard]] host_access<T> write() { return host_access<T>(data_); }

  /// Places the elements where `policy` would use them.
  template <class Policy>
    requires requires(const Policy& policy, detail::residency& data) { policy.prefetch(data); }
  void prefetch(const Policy& policy) const {
    if (data_) policy.prefetch(*data_);
  }

  void swap(vector& other) noexcept { data_.swap(other.data_); }
  friend void swap(vector& a, vector& b) noexcept { a.swap(b); }

  [[nodiscard]] detail::residency* residency() const { return data_.get(); }

 private:
  template <std::integral Size>
  static std::shared_ptr<detail::residency> allocate(Size size,
                                                     std::span<const std::byte> initial) {
    const std::int64_t count = detail::checked_count(size, "the size of a sw::vector");
    if (count > detail::max_count / std::ssize(initial)) {
      throw argument_error("a sw::vector must hold at most 2^62 bytes");
    }
    return detail::make_residency(count, initial);
  }

  template <class Range>
  static std::shared_ptr<detail::residency> copy_of(Range& source) {
    const std::array<std::byte, sizeof(T)> unused{};
    auto data = allocate(std::ranges::distance(source), unused);
    T* next = reinterpret_cast<T*>(data->host());
    for (auto&& element : source) std::construct_at(next++, static_cast<T>(element));
    data->mark_written(nullptr, {0, data->size()});
    return data;
  }

  std::shared_ptr<detail::residency> data_;
};

template <std::ranges::forward_range Range>
vector(Range&&) -> vector<std::ranges::range_value_t<Range>>;

}  // namespace spanwise
