#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "clock.hpp"
#include "compiler.hpp"
#include "error.hpp"
#include "fork.hpp"

namespace spanwise::detail {

inline std::string json_string(std::string_view raw) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char letter : raw) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || letter == '"' || letter == '\\') {
      quoted += text("\\u00", digits.substr(code / 16, 1), digits.substr(code % 16, 1));
    } else {
      quoted += letter;
    }
  }
  return quoted + '"';
}

/// Writes the file that SPANWISE_TRACE names, in the trace event format that Perfetto opens.
class timeline {
 public:
  /// Null unless tracing is on.
  static timeline* active() {
    static timeline* const instance = [] {
      const char* path = std::getenv("SPANWISE_TRACE");
      return path != nullptr && *path != '\0' ? new timeline(path) : nullptr;
    }();
    return instance;
  }

  /// Adds a slice from `start` until now to one row of an engine.
  void add(const std::string& engine, const std::string& row, std::string_view name, double start,
           std::string_view unit, std::int64_t amount) {
    const double end = now();
    if (generation != generation_) return;  // A forked child shares the file's position.
    const std::lock_guard lock(mutex_);
    const std::size_t process = identify(engine, "process_name", engine, 0);
    const std::size_t thread = identify(text(engine, "\n", row), "thread_name", row, process);
    write(text(R"({"ph":"X","name":)", json_string(name), R"(,"pid":)", process, R"(,"tid":)",
               thread, R"(,"ts":)", microseconds(start), R"(,"dur":)",
               microseconds(end) - microseconds(start), R"(,"args":{)", json_string(unit), ":",
               amount, "}}"));
  }

 private:
  explicit timeline(const char* path) : file_(std::fopen(path, "wb")) {
    if (file_ == nullptr) throw error(text("SPANWISE_TRACE: cannot write to ", path));
    std::fputs("[", file_);
    close_array();
  }

  [[nodiscard]] std::int64_t microseconds(double time) const {
    return std::llround((time - origin_) * 1e6);
  }

  std::size_t identify(const std::string& key, std::string_view kind, const std::string& name,
                       std::size_t process) {
    const auto [entry, is_new] = ids_.try_emplace(key, ids_.size() + 1);
    const std::size_t id = entry->second;
    if (is_new) {
      write(text(R"({"ph":"M","name":")", kind, R"(","pid":)", process == 0 ? id : process,
                 R"(,"tid":)", id, R"(,"args":{"name":)", json_string(name), "}}"));
    }
    return id;
  }

  void write(const std::string& event) {
    std::fputs(text(separator_, event).c_str(), file_);
    separator_ = ",\n";
    close_array();
  }

  // The file is whole JSON after every event, so it needs no work at exit and survives a crash.
  void close_array() {
    std::fputs("]\n", file_);
    std::fseek(file_, -2, SEEK_CUR);
  }

  std::FILE* file_;
  double origin_ = now();
  const char* separator_ = "\n";
  std::map<std::string, std::size_t> ids_;
  std::mutex mutex_;
  int generation_ = generation;
};

}  // namespace spanwise::detail
