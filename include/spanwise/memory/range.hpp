#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>

#include "vector.hpp"

namespace spanwise {
namespace detail {

template <class R>
inline constexpr bool is_resident_vector = false;
template <class T>
inline constexpr bool is_resident_vector<vector<T>> = true;

/// An array of either kind, without its element type.
struct storage {
  std::byte* borrowed = nullptr;
  residency* resident = nullptr;
  std::int64_t size = 0;

  [[nodiscard]] std::byte* host() const {
    return resident != nullptr ? resident->host() : borrowed;
  }

  friend bool operator==(const storage&, const storage&) = default;
};

/// `Lasting` says that the array outlives the statement that names it.
template <class T, bool Lasting>
struct typed_storage : storage {
  using element = T;
  static constexpr bool lasting = Lasting;
};

}  // namespace detail

/// A contiguous sized range, or a `sw::vector`.
template <class R>
concept range = detail::is_resident_vector<std::remove_cvref_t<R>> ||
                (std::ranges::contiguous_range<R> && std::ranges::sized_range<R>);

namespace detail {

template <range R>
auto storage_of(R&& source) {
  using named = std::remove_reference_t<R>;
  if constexpr (is_resident_vector<std::remove_cv_t<named>>) {
    using element = std::conditional_t<std::is_const_v<named>, const typename named::value_type,
                                       typename named::value_type>;
    return typed_storage<element, std::is_lvalue_reference_v<R>>{
        {nullptr, source.residency(), static_cast<std::int64_t>(source.size())}};
  } else {
    using element = std::remove_reference_t<std::ranges::range_reference_t<R>>;
    auto* const first = const_cast<std::remove_const_t<element>*>(std::ranges::data(source));
    return typed_storage<element, std::ranges::borrowed_range<R>>{
        {reinterpret_cast<std::byte*>(first), nullptr,
         static_cast<std::int64_t>(std::ranges::size(source))}};
  }
}

template <range R>
using storage_t = decltype(storage_of(std::declval<R>()));

template <range R>
using const_storage_t = typed_storage<const typename storage_t<R>::element, storage_t<R>::lasting>;

template <range R>
const_storage_t<R> const_storage_of(R&& source) {
  return {storage_of(std::forward<R>(source))};
}

template <range R>
using element_t = std::remove_const_t<typename storage_t<R>::element>;

template <class R>
concept writable_range = range<R> && !std::is_const_v<typename storage_t<R>::element>;

}  // namespace detail
}  // namespace spanwise
