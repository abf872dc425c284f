#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "views.hpp"

namespace spanwise {

/// A small array whose index may be recorded. `sw::like(i, array)` makes one that a body can
/// change. An index out of range throws `index_error`.
template <class T, std::size_t N>
  requires(N > 0 && N <= 4096)
struct array {
  using value_type = T;

  T elements[N];  // NOLINT(modernize-avoid-c-arrays): one pair of braces initialises it

  [[nodiscard]] static constexpr std::size_t size() { return N; }
  [[nodiscard]] constexpr T* data() { return elements; }
  [[nodiscard]] constexpr const T* data() const { return elements; }
  [[nodiscard]] constexpr T* begin() { return elements; }
  [[nodiscard]] constexpr const T* begin() const { return elements; }
  [[nodiscard]] constexpr T* end() { return elements + N; }
  [[nodiscard]] constexpr const T* end() const { return elements + N; }

  template <detail::index_value J>
  SPANWISE_INLINE decltype(auto) operator[](const J& j) {
    if constexpr (!detail::recorded_scalar<J>) {
      return elements[checked(j)];
    } else if constexpr (detail::any_recorded<T>) {
      return chosen(j);
    } else {
      return static_cast<const array&>(*this)[j];
    }
  }

  template <detail::index_value J>
  SPANWISE_INLINE decltype(auto) operator[](const J& j) const {
    if constexpr (!detail::recorded_scalar<J>) {
      return elements[checked(j)];
    } else {
      const auto position = checked(j);
      auto found = like(j, elements[0]);
      for (std::size_t k = 1; k < N; ++k)
        found = select(position == detail::value<int>(detail::from_node{detail::literal_node(k)}),
                       elements[k], found);
      return static_cast<const decltype(found)>(found);
    }
  }

  friend bool operator==(const array&, const array&) = default;

 private:
  template <class J>
  SPANWISE_INLINE static auto checked(const J& j) {
    detail::check_index(j, constant<static_cast<std::int64_t>(N)>);
    return cast<std::int32_t>(j);
  }

  /// A real reference, so that `auto` copies and `auto&` aliases, as they do on the host.
  template <class J>
  T& chosen(const J& j) {
    const detail::node_id position = checked(j).id();
    T* const bound = new (detail::recorder::current().allocate(sizeof(T))) T{};
    detail::for_each_leaf(*bound, [&](auto& leaf, std::size_t) {
      detail::cell& own = leaf.cell();
      const std::ptrdiff_t within =
          reinterpret_cast<std::byte*>(&own) - reinterpret_cast<std::byte*>(bound);
      detail::recorder::discharge(own);
      own = {.node = position,
             .leaf = sizeof(T),
             .argument = N,
             .choices = reinterpret_cast<std::byte*>(elements) + within};
    });
    return *bound;
  }
};

template <class T, class... Rest>
array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;

namespace detail {

template <class T, std::size_t N>
struct recorded_of<spanwise::array<T, N>> {
  using type = spanwise::array<recorded_t<T>, N>;
};
template <class X, std::size_t N>
struct plain_of<spanwise::array<X, N>> {
  using type = spanwise::array<plain_t<X>, N>;
};
template <class X, std::size_t N>
inline constexpr bool has_recorded_leaf<spanwise::array<X, N>> = has_recorded_leaf<X>;

}  // namespace detail
}  // namespace spanwise
