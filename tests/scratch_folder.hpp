#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "support.hpp"

/// A new folder, which goes when this does. Its name would break a build option or a string
/// literal.
struct scratch_folder {
  scratch_folder() {
    std::string pattern =
        std::filesystem::temp_directory_path() / R"(spanwise é "$x" \ -DX XXXXXX)";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path = pattern;
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path); }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::filesystem::path write(const std::string& name, const std::string& contents) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << contents;
    return path / name;
  }

  std::filesystem::path path;
};
