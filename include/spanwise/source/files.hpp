#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../core/error.hpp"
#include "tokens.hpp"

namespace spanwise::detail {

inline std::string read_file(const std::filesystem::path& path) {
  std::error_code unused;
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path, unused)) {
    throw argument_error(text("cannot read the kernel file ", path.string()));
  }
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Without a byte order mark, and with "\n" for every kind of line end.
inline std::string clean_text(std::string_view raw, const std::string& name) {
  if (raw.starts_with("\xEF\xBB\xBF")) raw.remove_prefix(3);
  while (raw.ends_with('\0')) raw.remove_suffix(1);
  if (raw.find('\0') != std::string_view::npos)
    throw argument_error(text("save ", name, " as UTF-8: it holds NUL bytes, as UTF-16 does"));
  std::string clean;
  for (std::size_t k = 0; k < raw.size(); ++k) {
    if (!raw.substr(k).starts_with("\r\n")) clean += raw[k] == '\r' ? '\n' : raw[k];
  }
  return clean;
}

/// A directive that makes a compiler's messages name this line of this file.
inline std::string line_marker(std::ptrdiff_t line, std::string_view file) {
  std::string marker = text("\n#line ", line, " \"");
  for (const char letter : file) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = code >= 0x20 && letter != '"' && letter != '\\' && letter != '?';
    marker += is_plain ? std::string(1, letter) : text("\\", code / 64, code / 8 % 8, code % 8);
  }
  return marker + "\"\n";
}

/// NVIDIA's compiler ignores the markers, so this rewrites its positions in `source` by them.
inline std::string with_file_positions(std::string log, std::string_view source) {
  constexpr std::string_view unnamed = "<kernel>:";
  constexpr std::string_view marker = "#line ";
  for (std::size_t at = 0; (at = log.find(unnamed, at)) != std::string::npos; ++at) {
    int wanted = 0;
    const char* const end =
        std::from_chars(log.data() + at + unnamed.size(), log.data() + log.size(), wanted).ptr;
    std::string_view file;
    int line = 0;
    for (std::string_view rest = source; --wanted > 0 && !rest.empty(); ++line) {
      const std::string_view current = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), current.size() + 1));
      if (!current.starts_with(marker) || !current.ends_with('"')) continue;
      std::from_chars(current.data() + marker.size(), current.data() + current.size(), line);
      file = current.substr(current.find('"') + 1, current.size() - current.find('"') - 2);
      --line;
    }
    if (!file.empty())
      log.replace(at, static_cast<std::size_t>(end - log.data()) - at, text(file, ":", line));
  }
  return log;
}

/// Build options, with their include folders taken out.
struct split_options {
  explicit split_options(const std::string& given) {
    std::istringstream words(given);
    while (words >> std::ws && !words.eof()) {
      const auto start = static_cast<std::size_t>(words.tellg());
      std::string word;
      if (given.compare(start, 2, "-I") == 0) {
        words.ignore(2) >> std::quoted(word, '"', '\0');
        folders.emplace_back(word);
      } else {
        words >> word;
        others += text(word, " ");
      }
    }
  }

  std::vector<std::filesystem::path> folders;
  std::string others;
};

/// Pastes included files into a source. Drivers disagree on where to look for them and on how to
/// quote a folder, and what a kernel does can only be judged from all of its text.
class include_expander {
 public:
  explicit include_expander(std::vector<std::filesystem::path> folders)
      : folders_(std::move(folders)) {
    folders_.emplace_back(".");
  }

  /// An include that is not found is left for the compiler: it may stand under an #if that is
  /// false.
  std::string expand(std::string_view raw, const std::filesystem::path& path) && {
    add(raw, path);
    return std::move(expanded_);
  }

 private:
  static constexpr std::size_t most_bytes = std::size_t{16} << 20;

  void add(std::string_view raw, const std::filesystem::path& path) {
    const std::string source = clean_text(raw, path.string());
    if (expanded_.size() + source.size() > most_bytes) {
      throw argument_error(
          text("a kernel's source must be at most 16 MiB with its includes, but outgrows that in ",
               path.string()));
    }
    const std::vector<token> tokens = tokenize(source);
    const auto is_directive = [&](std::size_t k, std::string_view word) {
      return k + 2 < tokens.size() && tokens[k].starts_line && tokens[k] == "#" &&
             tokens[k + 1] == word;
    };
    std::string guard;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
      if (is_directive(k, "pragma") && tokens[k + 2] == "once")
        guard = text("SW_ONCE_", std::filesystem::hash_value(identity(path)));
    }
    if (!guard.empty()) expanded_ += text("\n#ifndef ", guard, "\n#define ", guard);

    open_.push_back(identity(path));
    expanded_ += line_marker(1, path.string());
    std::size_t copied = 0;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
      // A marker under an #if that is false is skipped, so each branch needs its own.
      const bool ends_branch =
          k + 1 < tokens.size() && tokens[k].starts_line && tokens[k] == "#" &&
          (tokens[k + 1] == "endif" || tokens[k + 1] == "else" || tokens[k + 1] == "elif");
      if (!is_directive(k, "include") && (!ends_branch || copied == 0)) continue;
      const auto position = [&](std::size_t j) {
        return static_cast<std::size_t>(tokens[j].text.data() - source.data());
      };
      std::size_t next = k + 1;
      while (next < tokens.size() && !tokens[next].starts_line) ++next;
      const std::size_t end = next < tokens.size() ? position(next) : source.size();
      const std::filesystem::path found =
          ends_branch ? "" : find(std::string_view(source).substr(position(k + 2)), path);
      expanded_ += source.substr(copied, (found.empty() ? end : position(k)) - copied);
      if (!found.empty() && std::ranges::count(open_, identity(found)) == 0)
        add(read_file(found), found);
      copied = end;
      expanded_ += line_marker(
          1 + std::ranges::count(std::string_view(source).substr(0, end), '\n'), path.string());
    }
    expanded_ += text(source.substr(copied), guard.empty() ? "\n" : "\n#endif\n");
    open_.pop_back();
  }

  static std::filesystem::path identity(const std::filesystem::path& path) {
    std::error_code unused;
    return std::filesystem::weakly_canonical(path, unused);
  }

  /// The file that the text after `#include` names, or an empty path.
  [[nodiscard]] std::filesystem::path find(std::string_view rest,
                                           const std::filesystem::path& from) const {
    if (rest[0] != '"' && rest[0] != '<') return {};
    const std::string_view name = rest.substr(1, rest.find_first_of("\">\n", 1) - 1);
    std::vector<std::filesystem::path> folders{from.parent_path()};
    folders.insert(folders.end(), folders_.begin(), folders_.end());
    for (const std::filesystem::path& folder : folders) {
      std::error_code unused;
      if (std::filesystem::is_regular_file(folder / name, unused)) return folder / name;
    }
    return {};
  }

  std::vector<std::filesystem::path> folders_;
  std::vector<std::filesystem::path> open_;
  std::string expanded_;
};

}  // namespace spanwise::detail
