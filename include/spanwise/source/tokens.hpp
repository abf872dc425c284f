#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace spanwise::detail {

/// A word, a quoted text or one other character of OpenCL C. It points into the source.
struct token {
  std::string_view text;
  bool starts_line = false;  // Apart from spaces and comments; a continued line is the same line.
  bool in_directive = false;

  [[nodiscard]] bool is_name() const {
    return is_word_character(text[0]) && (text[0] < '0' || text[0] > '9');
  }
  bool operator==(std::string_view other) const { return text == other; }

  static constexpr bool is_word_character(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  }
};

/// The length of the space, comment or line continuation that starts `rest`, or 0.
constexpr std::size_t blank_length(std::string_view rest) {
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("//")) {
    std::size_t end = rest.find('\n');
    while (end != std::string_view::npos && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
    return std::min(end, rest.size());
  }
  if (rest.starts_with("\\\n")) return 2;
  return std::string_view(" \t\n\f\v").find(rest[0]) != std::string_view::npos ? 1 : 0;
}

constexpr std::size_t token_length(std::string_view rest) {
  std::size_t length = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n')
      length += rest[length] == '\\' ? 2U : 1U;
    return length < rest.size() && rest[length] == rest[0] ? length + 1
                                                           : std::min(length, rest.size());
  }
  while (token::is_word_character(rest[0]) && length < rest.size() &&
         token::is_word_character(rest[length]))
    ++length;
  return length;
}

/// Lines must end in "\n" alone. Nothing is expanded, and all branches of an #if are kept.
inline std::vector<token> tokenize(std::string_view rest) {
  std::vector<token> tokens;
  bool starts_line = true;
  bool in_directive = false;
  while (!rest.empty()) {
    if (const std::size_t blank = blank_length(rest)) {
      starts_line = starts_line || rest[0] == '\n';
      rest.remove_prefix(blank);
      continue;
    }
    if (starts_line) in_directive = rest[0] == '#';
    tokens.push_back({rest.substr(0, token_length(rest)), starts_line, in_directive});
    rest.remove_prefix(tokens.back().text.size());
    starts_line = false;
  }
  return tokens;
}

}  // namespace spanwise::detail
