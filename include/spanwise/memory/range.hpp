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
  std::int64_t first = 0;  // Where a slice starts in `resident`.

  [[nodiscard]] std::byte* host() const {
    return resident != nullptr ? resident->host() + first_byte() : borrowed;
  }

  [[nodiscard]] std::int64_t first_byte() const { return first * resident->element_size(); }

  /// These elements, as `resident` counts them.
  [[nodiscard]] interval in_resident(interval part) const {
    return {first + part.first, first + part.last};
  }

  [[nodiscard]] storage slice(interval kept, std::size_t element_size) const {
    if (resident != nullptr) return {nullptr, resident, kept.size(), first + kept.first};
    return {borrowed + kept.first * static_cast<std::int64_t>(element_size), nullptr, kept.size()};
  }
  friend bool operator==(const storage&, const storage&) = default;
};

/// `Lasting` says that the array outlives the statement that names it.
template <class T, bool Lasting>
struct typed_storage : storage {
  using element = T;
  static constexpr bool lasting = Lasting;

  [[nodiscard]] typed_storage part(interval kept) const { return {slice(kept, sizeof(T))}; }
};

/// A slice of an array, which is an array too.
template <class R>
concept array_slice = requires(const std::remove_cvref_t<R>& slice) { slice.sliced_storage(); };

}  // namespace detail

/// A contiguous sized range, a `sw::vector`, or a `views::slice` of either.
template <class R>
concept range = detail::is_resident_vector<std::remove_cvref_t<R>> || detail::array_slice<R> ||
                (std::ranges::contiguous_range<R> && std::ranges::sized_range<R>);

namespace detail {

template <range R>
auto storage_of(R&& source) {
  using named = std::remove_reference_t<R>;
  if constexpr (array_slice<R>) {
    return source.sliced_storage();
  } else if constexpr (is_resident_vector<std::remove_cv_t<named>>) {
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
