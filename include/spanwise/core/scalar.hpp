#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace spanwise::detail {

/// The types that a device computes with. C++ types map to them by size and sign.
enum class scalar_type : std::uint8_t {
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f32,
  f64,
  boolean,
  none
};

template <class T>
concept scalar = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8;

template <scalar T>
consteval scalar_type scalar_type_of() {
  if constexpr (std::is_enum_v<T>) {
    return scalar_type_of<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, bool>) {
    return scalar_type::boolean;
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? scalar_type::f32 : scalar_type::f64;
  } else {
    return static_cast<scalar_type>(2 * std::countr_zero(sizeof(T)) + std::is_unsigned_v<T>);
  }
}

constexpr bool is_floating(scalar_type type) {
  return type == scalar_type::f32 || type == scalar_type::f64;
}

/// Bytes in memory.
constexpr std::size_t size_of(scalar_type type) {
  constexpr std::array<std::size_t, 12> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 1, 0};
  return sizes[static_cast<std::size_t>(type)];
}

/// The name in OpenCL C of the type in memory.
constexpr std::string_view name_of(scalar_type type) {
  constexpr std::array<std::string_view, 12> names{"char",  "uchar",  "short", "ushort",
                                                   "int",   "uint",   "long",  "ulong",
                                                   "float", "double", "uchar", "void"};
  return names[static_cast<std::size_t>(type)];
}

constexpr scalar_type integer_of_size(std::size_t bytes, bool is_signed) {
  return static_cast<scalar_type>(2 * std::countr_zero(bytes) + (is_signed ? 0 : 1));
}

/// The bits of a value, in the low end of a word.
template <scalar T>
constexpr std::uint64_t bits_of(T value) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

}  // namespace spanwise::detail
