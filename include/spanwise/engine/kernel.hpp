#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "../core/text.hpp"

namespace spanwise {

namespace detail {

class known_kernel;

inline constexpr std::string_view same_bits_option = "-DSW_SAME_BITS";

}  // namespace detail

/// A kernel in OpenCL C, which runs unedited. It is built when a call first needs it.
class kernel {
 public:
  kernel(std::string source, const std::string& name)
      : kernel(std::move(source), name, "<source>", "") {}

  [[nodiscard]] static kernel from_file(const std::filesystem::path& file, const std::string& name);

  /// A copy with more build options, such as "-DBLOCK=16 -I headers".
  [[nodiscard]] kernel options(std::string_view more) const {
    return {source_, name_, file_, detail::text(options_, " ", more)};
  }

  /// A copy that rounds as lambdas do, so that devices of different makes give the same bits.
  [[nodiscard]] kernel same_bits() const { return options(detail::same_bits_option); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] detail::known_kernel& known() const { return *known_; }

 private:
  kernel(std::string source, std::string name, std::filesystem::path file, std::string options);

  std::string source_;
  std::string name_;
  std::filesystem::path file_;
  std::string options_;
  detail::known_kernel* known_;
};

}  // namespace spanwise
