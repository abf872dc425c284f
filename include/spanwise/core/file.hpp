#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <string>

namespace spanwise::detail {

/// As much of a file as can be read: nothing, if it is missing.
inline std::string file_contents(const std::string& path) {
  std::string contents;
  std::FILE* const file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return contents;
  std::array<char, 4096> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file))
    contents.append(block.data(), count);
  std::fclose(file);
  return contents;
}

}  // namespace spanwise::detail
