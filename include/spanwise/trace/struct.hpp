#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "aggregate.hpp"

/// Lets bodies use a trivially copyable struct. Write it after the struct, in the struct's
/// namespace or the global one, with up to 64 fields in the order of their declaration.
// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are names
#define SPANWISE_STRUCT(type, ...)                                                           \
  [[maybe_unused]] inline auto spanwise_describe(::spanwise_struct_tag<type>) {              \
    static_assert(::std::is_trivially_copy_constructible_v<type> &&                          \
                      ::std::is_trivially_destructible_v<type>,                              \
                  "spanwise: SPANWISE_STRUCT needs a trivially copyable struct");            \
    struct spanwise_recorded {                                                               \
      using spanwise_plain = type;                                                           \
      SPANWISE_EACH(SPANWISE_FIELD, __VA_ARGS__)                                             \
      static constexpr auto spanwise_offsets() {                                             \
        return ::std::array{SPANWISE_EACH(SPANWISE_OFFSET, __VA_ARGS__)};                    \
      }                                                                                      \
      auto spanwise_fields() { return ::std::tie(__VA_ARGS__); }                             \
      auto spanwise_fields() const { return ::std::tie(__VA_ARGS__); }                       \
      spanwise_recorded& operator=(::spanwise::detail::plain_struct<type> spanwise_source) { \
        spanwise_source.assign_to(*this);                                                    \
        return *this;                                                                        \
      }                                                                                      \
    };                                                                                       \
    return ::std::type_identity<spanwise_recorded>{};                                        \
  }

#define SPANWISE_FIELD(name) ::spanwise::detail::recorded_t<decltype(spanwise_plain::name)> name;
#define SPANWISE_OFFSET(name) offsetof(spanwise_plain, name),

#define SPANWISE_EACH(macro, ...) SPANWISE_SCAN64(SPANWISE_EACH_STEP(macro, __VA_ARGS__))
#define SPANWISE_EACH_STEP(macro, name, ...) \
  macro(name) __VA_OPT__(SPANWISE_EACH_AGAIN SPANWISE_PARENTHESES(macro, __VA_ARGS__))
#define SPANWISE_EACH_AGAIN() SPANWISE_EACH_STEP
#define SPANWISE_PARENTHESES ()
#define SPANWISE_SCAN64(...) \
  SPANWISE_SCAN16(SPANWISE_SCAN16(SPANWISE_SCAN16(SPANWISE_SCAN16(__VA_ARGS__))))
#define SPANWISE_SCAN16(...) \
  SPANWISE_SCAN4(SPANWISE_SCAN4(SPANWISE_SCAN4(SPANWISE_SCAN4(__VA_ARGS__))))
#define SPANWISE_SCAN4(...) SPANWISE_SCAN(SPANWISE_SCAN(SPANWISE_SCAN(__VA_ARGS__)))
#define SPANWISE_SCAN(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)

namespace spanwise {

/// Builds a struct from one value for each of its listed fields. It is recorded if any value is.
template <detail::described_struct T, class... Fields>
auto make(const Fields&... fields) {
  using recorded = detail::recorded_t<T>;
  static constexpr auto offsets = recorded::spanwise_offsets();
  static_assert(sizeof...(Fields) == offsets.size(),
                "spanwise: give sw::make one value for each field of the SPANWISE_STRUCT");
  const auto given = std::tie(fields...);
  if constexpr (detail::any_recorded<Fields...>) {
    recorded made{};
    auto targets = made.spanwise_fields();
    detail::assign(targets, given);
    return made;
  } else {
    T made{};
    detail::for_each_position<sizeof...(Fields)>([&](auto k) {
      using field = plain_t<decltype(std::get<k>(std::declval<recorded&>().spanwise_fields()))>;
      char* const place = reinterpret_cast<char*>(&made) + offsets[k];
      if constexpr (std::is_array_v<field>) {
        for (std::size_t j = 0; j < std::extent_v<field>; ++j) {
          const auto item = static_cast<std::remove_extent_t<field>>(std::get<k>(given)[j]);
          std::memcpy(place + j * sizeof item, &item, sizeof item);
        }
      } else if constexpr (alignof(T) % alignof(field) == 0 && offsets[k] % alignof(field) == 0) {
        // memcpy would move a float through an integer register.
        *reinterpret_cast<field*>(place) = static_cast<field>(std::get<k>(given));
      } else {
        const auto converted = static_cast<field>(std::get<k>(given));
        std::memcpy(place, &converted, sizeof converted);
      }
    });
    return made;
  }
}

}  // namespace spanwise
