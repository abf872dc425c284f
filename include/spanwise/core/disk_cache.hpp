#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#if __has_include(<unistd.h>) && !defined(_WIN32)
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#define SPANWISE_HAS_POSIX_FILES
#endif

#include "error.hpp"
#include "file.hpp"

namespace spanwise::detail {

/// Values by key, one file each, which any number of processes may share. It is only ever a help:
/// whatever goes wrong with the disk counts as a miss.
class disk_cache {
 public:
  /// The files go in a folder of this user's own inside `root`.
  disk_cache(const std::filesystem::path& root, std::uintmax_t most_bytes)
      : most_bytes_(most_bytes) {
#ifdef SPANWISE_HAS_POSIX_FILES
    // A set-user-ID program must not take its code from where its caller's environment says.
    if (most_bytes > 0 && !root.empty() && getuid() == geteuid() && getgid() == getegid())
      folder_ = root / text("programs-", geteuid());
#endif
  }

  /// The cache that the environment names.
  static const disk_cache& of_user() {
    static const auto* const instance = new disk_cache(root_of_user(), limit_of_user());
    return *instance;
  }

  /// Whether storing is worth preparing for.
  [[nodiscard]] bool is_writable() const {
#ifdef SPANWISE_HAS_POSIX_FILES
    if (folder_.empty()) return false;
    std::filesystem::path made;
    for (const std::filesystem::path& step : folder_) mkdir((made /= step).c_str(), S_IRWXU);
    return is_private() && access(folder_.c_str(), W_OK) == 0;
#else
    return false;
#endif
  }

  [[nodiscard]] std::optional<std::string> load(std::string_view key) const {
    if (!is_private()) return std::nullopt;
    const std::filesystem::path file = file_for(key);
    std::error_code failure;
    if (std::filesystem::file_size(file, failure) > most_bytes_) return std::nullopt;
    const std::string stored = file_contents(file.string());
    const std::size_t line_end = stored.find('\n');
    if (line_end == std::string::npos) return std::nullopt;
    const std::string_view body = std::string_view(stored).substr(line_end + 1);
    if (!body.starts_with(key) || !stored.starts_with(first_line(key, body.substr(key.size()))))
      return std::nullopt;
    std::filesystem::last_write_time(file, std::filesystem::file_time_type::clock::now(), failure);
    return std::string(body.substr(key.size()));
  }

  /// Readers see the whole file or none, since it gets its name last.
  void store([[maybe_unused]] std::string_view key, [[maybe_unused]] std::string_view value) const {
#ifdef SPANWISE_HAS_POSIX_FILES
    const std::string contents = text(first_line(key, value), key, value);
    rlimit longest{};  // Writing past it would raise SIGXFSZ.
    getrlimit(RLIMIT_FSIZE, &longest);
    if (contents.size() > std::min<std::uintmax_t>(most_bytes_, longest.rlim_cur) || !is_writable())
      return;
    const std::string name = file_for(key).string();
    std::string draft = name + ".XXXXXX";
    const int file = mkstemp(draft.data());
    if (file < 0) return;
    const bool is_whole = write(file, contents.data(), contents.size()) == std::ssize(contents);
    if (close(file) != 0 || !is_whole || std::rename(draft.c_str(), name.c_str()) != 0)
      std::remove(draft.c_str());
    trim();
#endif
  }

 private:
  static std::filesystem::path setting(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
  }

  static std::filesystem::path root_of_user() {
    std::error_code failure;
    if (const auto named = setting("SPANWISE_CACHE_DIR"); !named.empty())
      return std::filesystem::absolute(named, failure);
    if (const auto caches = setting("XDG_CACHE_HOME"); caches.is_absolute())
      return caches / "spanwise";
    const auto home = setting("HOME");
    return home.is_absolute() ? home / ".cache" / "spanwise" : "";
  }

  static std::uintmax_t limit_of_user() {
    const std::string given = setting("SPANWISE_CACHE_MIB").string();
    const char* const end = given.data() + given.size();
    std::uint32_t mebibytes = 256;
    if (const auto read = std::from_chars(given.data(), end, mebibytes);
        !given.empty() && (read.ec != std::errc{} || read.ptr != end)) {
      throw error(text("SPANWISE_CACHE_MIB must be a whole number of mebibytes, or 0 for no ",
                       "cache, but is ", given));
    }
    return std::uintmax_t{mebibytes} << 20;
  }

  /// FNV-1a, which unlike `std::hash` is the same in every program.
  static std::uint64_t checksum(std::string_view bytes) {
    std::uint64_t sum = 0xCBF29CE484222325;
    for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    return sum;
  }

  static std::string first_line(std::string_view key, std::string_view value) {
    return text("spanwise 1 ", key.size(), " ", value.size(), " ", checksum(value), "\n");
  }

  [[nodiscard]] std::filesystem::path file_for(std::string_view key) const {
    return folder_ / text(checksum(key), ".bin");
  }

  /// The files are machine code, so nobody else may be able to put one there.
  [[nodiscard]] bool is_private() const {
#ifdef SPANWISE_HAS_POSIX_FILES
    struct stat found{};
    return !folder_.empty() && lstat(folder_.c_str(), &found) == 0 && S_ISDIR(found.st_mode) &&
           found.st_uid == geteuid() && (found.st_mode & (S_IRWXG | S_IRWXO)) == 0;
#else
    return false;
#endif
  }

  /// Removes the files that have been unused longest, and in time the drafts of killed processes.
  void trim() const {
    std::vector<std::tuple<std::filesystem::file_time_type, std::uintmax_t, std::string>> files;
    std::uintmax_t total = 0;
    std::error_code failure;
    for (std::filesystem::directory_iterator each(folder_, failure), end; each != end;
         each.increment(failure)) {
      const std::uintmax_t size = each->file_size(failure);
      if (failure) continue;  // Another process has removed it.
      files.emplace_back(each->last_write_time(failure), size, each->path().string());
      total += size;
    }
    std::ranges::sort(files);
    for (const auto& [used, size, name] : files) {
      if (total <= most_bytes_) break;
      std::remove(name.c_str());
      total -= size;
    }
  }

  std::filesystem::path folder_;  // Empty if there is no cache.
  std::uintmax_t most_bytes_;
};

}  // namespace spanwise::detail

#undef SPANWISE_HAS_POSIX_FILES
