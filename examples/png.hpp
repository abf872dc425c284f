#pragma once

#include <png.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

/// Pixels row by row, with one channel of grey or three of colour.
struct picture {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<std::uint8_t> levels;
};

inline picture read_grey_png(const std::string& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  picture read;
  if (png_image_begin_read_from_file(&png, path.c_str()) != 0) {
    png.format = PNG_FORMAT_GRAY;
    read = {png.height, png.width, std::vector<std::uint8_t>(std::size_t{png.height} * png.width)};
    if (png_image_finish_read(&png, nullptr, read.levels.data(), 0, nullptr) != 0) return read;
  }
  throw std::runtime_error("cannot read " + path + ": " + png.message);
}

inline void write_png(const picture& shown, const std::string& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(shown.columns);
  png.height = static_cast<png_uint_32>(shown.rows);
  png.format =
      std::ssize(shown.levels) == shown.rows * shown.columns ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  if (png_image_write_to_file(&png, path.c_str(), 0, shown.levels.data(), 0, nullptr) == 0)
    throw std::runtime_error("cannot write " + path + ": " + png.message);
}
