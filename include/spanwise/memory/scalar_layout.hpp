#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "../core/scalar.hpp"

namespace spanwise::detail {

/// The scalars that a plain type is made of.
struct scalar_layout {
  std::vector<std::size_t> boundaries;     // Where each starts, and last the type's size.
  scalar_type common = scalar_type::none;  // Their type, if they all have one.
};

/// Initialises whichever scalar of an aggregate comes next. Its bytes show where that lies.
struct scalar_probe {
  std::vector<scalar_type>& seen;

  template <scalar T>
  operator T() const {
    seen.push_back(scalar_type_of<T>());
    std::array<unsigned char, sizeof(T)> bytes{};
    bytes.fill(std::is_same_v<T, bool> ? 1 : static_cast<unsigned char>(seen.size() + 1));
    return std::bit_cast<T>(bytes);
  }
};

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored \
    "-Wmissing-braces"  // Leaving them out is what reaches nested scalars.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

template <class T, std::size_t... K>
constexpr bool takes_probes(std::index_sequence<K...> /*count*/) {
  return requires(scalar_probe& probe) { T{(static_cast<void>(K), probe)...}; };
}

template <class T, std::size_t... K>
std::array<unsigned char, sizeof(T)> probed_bytes(scalar_probe probe,
                                                  std::index_sequence<K...> /*count*/) {
  alignas(T) std::array<unsigned char, sizeof(T)> bytes{};
  ::new (bytes.data()) T{(static_cast<void>(K), probe)...};
  return bytes;
}

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

inline constexpr std::size_t most_probed_scalars = 250;

/// The most scalars, between Low and High, that T's braces take.
template <class T, std::size_t Low, std::size_t High>
consteval std::size_t scalar_count() {
  constexpr std::size_t middle = (Low + High + 1) / 2;
  if constexpr (Low == High)
    return Low;
  else if constexpr (takes_probes<T>(std::make_index_sequence<middle>{}))
    return scalar_count<T, middle, High>();
  else
    return scalar_count<T, Low, middle - 1>();
}

/// What cannot be probed is taken to be made of scalars as wide as its alignment.
template <class T>
const scalar_layout& layout_of() {
  static const auto* const layout = [] {
    auto* const found = new scalar_layout;
    std::vector<scalar_type> types;
    std::size_t end = 0;
    if constexpr (std::is_aggregate_v<T> || scalar<T>) {
      constexpr std::size_t count = scalar_count<T, 0, std::min(sizeof(T), most_probed_scalars)>();
      const auto bytes = probed_bytes<T>({types}, std::make_index_sequence<count>{});
      for (std::size_t k = 0; k < types.size(); ++k) {
        const std::size_t mark = types[k] == scalar_type::boolean ? 1 : k + 2;
        const std::size_t size = size_of(types[k]);
        std::size_t start = end;
        while (start + size < sizeof(T) &&
               (bytes[start] != mark || bytes[start + size - 1] != mark))
          ++start;
        if (start > end) found->boundaries.push_back(end);  // Padding.
        found->boundaries.push_back(start);
        end = start + size;
      }
    }
    for (; end < sizeof(T); end += std::min<std::size_t>(alignof(T), 8))
      found->boundaries.push_back(end);
    found->boundaries.push_back(sizeof(T));
    if (!types.empty() && std::ranges::count(types, types[0]) == std::ssize(types))
      found->common = types[0];
    return found;
  }();
  return *layout;
}

}  // namespace spanwise::detail
