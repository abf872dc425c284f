#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>

#include "../algorithm/kernel_job.hpp"
#include "../algorithm/run_kernel.hpp"

namespace spanwise {

SPANWISE_RUNTIME kernel::kernel(std::string source, std::string name, std::filesystem::path file,
                                std::string options)
    : source_(std::move(source)),
      name_(std::move(name)),
      file_(std::move(file)),
      options_(std::move(options)) {
  const detail::split_options given(options_);
  known_ = &detail::known_kernel::of(detail::include_expander(given.folders).expand(source_, file_),
                                     given.others, name_);
}

SPANWISE_RUNTIME kernel kernel::from_file(const std::filesystem::path& file,
                                          const std::string& name) {
  return {detail::read_file(file), name, file, ""};
}

SPANWISE_RUNTIME void detail::run_kernel(const plan& chosen, const ndrange& range,
                                         known_kernel& known, std::span<argument> ranges,
                                         std::span<const kernel_operand> operands) {
  kernel_job(range, known, ranges, operands).run(chosen);
}

}  // namespace spanwise
