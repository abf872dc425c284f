#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

#include "../core/pages.hpp"
#include "../view/stored.hpp"

namespace spanwise::detail {

/// Host memory for elements that are written before they are read.
template <class T>
class spare_array {
 public:
  explicit spare_array(std::int64_t size) : held_(static_cast<std::size_t>(size)) {}
  [[nodiscard]] T* data() { return held_.data(); }

 private:
  std::vector<T> held_;
};

/// An aligned allocation would take as long as the work on so few bytes.
inline constexpr std::int64_t short_array_bytes = 2048;

template <class T>
  requires device_value<T>
class spare_array<T> {
 public:
  explicit spare_array(std::int64_t size) {
    const std::int64_t bytes = size * std::int64_t{sizeof(T)};
    if (bytes > short_array_bytes) long_ = allocate_pages(bytes);
  }
  [[nodiscard]] T* data() { return reinterpret_cast<T*>(long_ ? long_.get() : short_.data()); }

 private:
  alignas(64) alignas(T) std::array<std::byte, short_array_bytes> short_;
  pages long_;
};

/// An array between two steps of an algorithm, which stays on the engine that writes it.
template <class T>
class temporary {
 public:
  /// A short one for `host_data` is plain memory too, which is quicker to make.
  explicit temporary(std::int64_t size, bool host_data = false)
      : size_(size),
        resident_(host_data && size * std::int64_t{sizeof(T)} <= short_array_bytes ? nullptr
                                                                                   : make(size)),
        plain_(resident_ ? 0 : size) {}

  [[nodiscard]] auto view() {
    typed_storage<T, true> all{{.resident = resident_.get(), .size = size_}};
    if (!resident_) all.borrowed = reinterpret_cast<std::byte*>(plain_.data());
    return array_view(all);
  }

 private:
  static std::shared_ptr<residency> make([[maybe_unused]] std::int64_t size) {
    if constexpr (device_value<T>) {
      return make_residency(size, std::array<std::byte, sizeof(T)>{});
    } else {
      return nullptr;
    }
  }

  std::int64_t size_;
  std::shared_ptr<residency> resident_;
  spare_array<T> plain_;
};

}  // namespace spanwise::detail
