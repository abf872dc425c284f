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

template <class T>
  requires device_value<T>
class spare_array<T> {
 public:
  explicit spare_array(std::int64_t size) : held_(allocate_pages(size * std::int64_t{sizeof(T)})) {}
  [[nodiscard]] T* data() { return reinterpret_cast<T*>(held_.get()); }

 private:
  pages held_;
};

/// An array between two steps of an algorithm, which stays on the engine that writes it.
template <class T>
class temporary {
 public:
  explicit temporary(std::int64_t size) : size_(size), held_(make(size)) {}

  [[nodiscard]] auto view() {
    typed_storage<T, true> all{{.size = size_}};
    if constexpr (device_value<T>) {
      all.resident = held_.get();
    } else {
      all.borrowed = reinterpret_cast<std::byte*>(held_.data());
    }
    return array_view(all);
  }

 private:
  static auto make(std::int64_t size) {
    if constexpr (device_value<T>) {
      return make_residency(size, std::array<std::byte, sizeof(T)>{});
    } else {
      return spare_array<T>(size);
    }
  }

  std::int64_t size_;
  decltype(make(0)) held_;
};

}  // namespace spanwise::detail
