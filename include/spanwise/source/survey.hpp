#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../core/scalar.hpp"
#include "../core/text.hpp"
#include "tokens.hpp"

namespace spanwise::detail {

/// A scalar or vector type of OpenCL C.
struct builtin_type {
  scalar_type scalar = scalar_type::none;  // None for any other type.
  std::size_t lanes = 1;

  [[nodiscard]] std::size_t size() const { return size_of(scalar) * (lanes == 3 ? 4 : lanes); }
  [[nodiscard]] std::string name() const {
    return lanes == 1 ? text(name_of(scalar)) : text(name_of(scalar), lanes);
  }

  static const std::vector<builtin_type>& all() {
    static const auto* const types = [] {
      auto* const listed = new std::vector<builtin_type>;
      for (int scalar = 0; scalar <= static_cast<int>(scalar_type::f64); ++scalar) {
        for (const std::size_t lanes : {1U, 2U, 3U, 4U, 8U, 16U})
          listed->push_back({static_cast<scalar_type>(scalar), lanes});
      }
      return listed;
    }();
    return *types;
  }

  static builtin_type named(std::string_view name) {
    const auto found = std::ranges::find_if(all(), [&](const builtin_type& type) {
      return name.starts_with(name_of(type.scalar)) && name == type.name();
    });
    return found == all().end() ? builtin_type{} : *found;
  }
};

/// What a kernel's text shows about splitting it. It errs on the safe side: all branches of an #if
/// count, and so does every macro and function whose name the kernel can reach.
class kernel_survey {
 public:
  kernel_survey(std::string_view source, std::string_view options, std::string_view name) {
    const std::vector<token> tokens = tokenize(source);
    const std::vector<token> option_tokens = tokenize(options);
    std::vector<token> code;
    for (auto line = tokens.begin(); line != tokens.end();) {
      const auto end =
          std::find_if(line + 1, tokens.end(), [](const token& t) { return t.starts_line; });
      line->in_directive ? add_directive({line, end}) : void(code.insert(code.end(), line, end));
      line = end;
    }
    const bool is_balanced = add_functions(code);
    for (const std::span<const token> part : {std::span(tokens), std::span(option_tokens)})
      note_alignment(part);

    inspect(option_tokens, false);
    if (is_balanced && definitions_.contains(name)) {
      reach(name, true);
    } else {
      inspect(tokens, false);  // A macro defines the kernel, or hides its braces.
    }
    definitions_.clear();
    reached_.clear();
  }

  /// Whether the kernel might use atomics on the memory behind this parameter.
  [[nodiscard]] bool may_be_atomic(const std::string& parameter) const {
    return has_untraced_atomic_ || atomic_parameters_.contains(parameter);
  }

  std::size_t alignment = 1;  // That of the widest vector type that it names.

 private:
  using tokens_view = std::span<const token>;

  void add_directive(tokens_view line) {
    if (line.size() > 2 && line[1] == "define") definitions_.emplace(line[2].text, line.subspan(3));
    // An include that is still here is missing, or is named by a macro.
    if (line.size() > 2 && line[1] == "include" && line[2].is_name()) has_untraced_atomic_ = true;
  }

  /// Finds each `name(...) {...}` outside all braces. Returns whether the brackets matched.
  bool add_functions(tokens_view code) {
    int depth = 0;
    std::size_t start = 0;
    std::vector<std::string_view> names;  // Attributes and macros look like the function's name.
    for (std::size_t k = 0; k < code.size() && depth >= 0; ++k) {
      if (depth == 0 && code[k] == "(" && k > 0 && code[k - 1].text != "__attribute__")
        names.push_back(code[k - 1].text);
      depth += static_cast<int>(code[k] == "(" || code[k] == "{") -
               static_cast<int>(code[k] == ")" || code[k] == "}");
      if (depth != 0 || (code[k] != "}" && code[k] != ";")) continue;
      for (const std::string_view name : names) {
        if (code[k] == "}") definitions_.emplace(name, code.subspan(start, k + 1 - start));
      }
      names.clear();
      start = k + 1;
    }
    return depth == 0;
  }

  void note_alignment(tokens_view tokens) {
    for (std::size_t k = 0; k < tokens.size(); ++k) {
      const bool pastes = k > 0 && tokens[k] == "#" && tokens[k - 1] == "#";
      if (pastes || tokens[k] == "aligned") alignment = 128;
      if (const builtin_type type = builtin_type::named(tokens[k].text); type.lanes > 1)
        alignment = std::max(alignment, type.size());
    }
  }

  void reach(std::string_view name, bool is_kernel) {
    if (!reached_.insert(name).second) return;
    for (auto [each, end] = definitions_.equal_range(name); each != end; ++each)
      inspect(each->second, is_kernel);
  }

  void inspect(tokens_view code, bool is_kernel) {
    for (std::size_t k = 0; k < code.size(); ++k) {
      const std::string_view word = code[k].text;
      if (definitions_.contains(word)) reach(word, false);
      if (word[0] == '"' &&
          (word.find("atom.") != std::string_view::npos ||
           word.find("red.") != std::string_view::npos) &&
          k > 0 && code[k - 1] == "(") {
        has_untraced_atomic_ = true;
      }
      if (!word.starts_with("atomic_") && !word.starts_with("atom_") &&
          !word.starts_with("__sync_") && !word.starts_with("__atomic_"))
        continue;
      const std::string_view target = target_of(code.subspan(k + 1));
      if (!target.empty() && is_declared(code, target, "local") &&
          !is_declared(code, target, "global"))
        continue;
      if (is_kernel && is_unchanged_parameter(code, target)) {
        atomic_parameters_.emplace(target);
      } else {
        has_untraced_atomic_ = true;
      }
    }
  }

  /// The array in a first argument such as `&bins[k]`, `bins + k` or `bins`; empty for other forms.
  static std::string_view target_of(tokens_view call) {
    if (call.size() < 4 || call[0] != "(") return {};
    const bool takes_address = call[1] == "&";
    const token& name = call[takes_address ? 2 : 1];
    const token& after = call[takes_address ? 3 : 2];
    const bool is_simple =
        after == "[" || after == "+" || after == "," || after == ")" || after == ".";
    return name.is_name() && is_simple ? name.text : std::string_view();
  }

  /// Whether `name` is the first thing declared after some `space` or `__space`.
  static bool is_declared(tokens_view code, std::string_view name, std::string_view space) {
    bool in_space = false;
    for (std::size_t k = 1; k < code.size(); ++k) {
      const std::string_view word = code[k].text;
      if (word.substr(word.starts_with("__") ? 2 : 0) == space) in_space = true;
      if (word.size() != 1 || std::string_view("[;,=)").find(word[0]) == std::string_view::npos)
        continue;
      if (std::exchange(in_space, false) && code[k - 1] == name) return true;
    }
    return false;
  }

  /// Whether `name` is a global pointer in the parameter list, and is never pointed elsewhere.
  static bool is_unchanged_parameter(tokens_view function, std::string_view name) {
    const auto body = std::ranges::find(function, "{", &token::text);
    const auto assigns = [&](const token& a, const token& b) { return a == name && b == "="; };
    return !name.empty() && is_declared({function.begin(), body}, name, "global") &&
           std::adjacent_find(body, function.end(), assigns) == function.end();
  }

  std::multimap<std::string_view, tokens_view> definitions_;
  std::set<std::string_view> reached_;
  std::set<std::string, std::less<>> atomic_parameters_;
  bool has_untraced_atomic_ = false;
};

}  // namespace spanwise::detail
