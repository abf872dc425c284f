#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace spanwise::detail {

inline void append_text(std::string& text, std::string_view part) { text += part; }

template <std::integral T>
void append_text(std::string& text, T number) {
  text += std::to_string(number);
}

/// Joins strings and integers. Unlike a stream, it ignores the global locale.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  (append_text(joined, parts), ...);
  return joined;
}

}  // namespace spanwise::detail
