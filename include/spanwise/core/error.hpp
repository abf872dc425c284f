#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "compiler.hpp"
#include "text.hpp"

namespace spanwise {

/// The base of every exception that the library throws.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The policy names a device that this machine lacks.
class no_device : public error {
 public:
  using error::error;
};

/// A driver refused or failed an allocation, a launch or a transfer.
class device_error : public error {
 public:
  using error::error;
};

/// A failed device had the only current copy of some elements of a `sw::vector`.
class data_lost : public error {
 public:
  using error::error;
};

/// The arguments do not fit the call. Nothing has changed.
class argument_error : public error {
 public:
  using error::error;
};

/// The body would mean something else on a device. Nothing has changed.
class body_error : public error {
 public:
  using error::error;
};

/// A body used an index outside its view.
class index_error : public error {
 public:
  using error::error;
};

/// The token given to `stop_on` ended the call early.
class stopped : public error {
 public:
  stopped() : error("the call was stopped through its stop token; its outputs are incomplete") {}
};

/// A driver could not compile a program.
class build_error : public error {
 public:
  build_error(const std::string& device, std::string log, std::string source)
      : error(detail::text("the OpenCL build failed on ", device, ":\n", log)),
        texts_(std::make_shared<const texts>(std::move(log), std::move(source))) {}

  [[nodiscard]] const std::string& log() const noexcept { return texts_->first; }
  [[nodiscard]] const std::string& source() const noexcept { return texts_->second; }

 private:
  using texts = std::pair<std::string, std::string>;
  std::shared_ptr<const texts> texts_;  // Shared, so that copying the exception cannot throw.
};

namespace detail {

/// What a checked access found wrong. Kernels report these numbers.
enum class fault : std::uint8_t { none, index, window_offset, segment_bounds, thrown };

[[noreturn]] SPANWISE_NOINLINE inline void throw_fault(fault kind, std::int64_t found,
                                                       std::int64_t bound) {
  if (kind == fault::window_offset) {
    throw index_error(text("window offset ", found, " is beyond the radius ", bound));
  }
  if (kind == fault::segment_bounds) {
    throw index_error(text("segment offsets must ascend and stay inside the values, but a ",
                           "segment runs from ", found, " to ", bound));
  }
  throw index_error(text("index ", found, " is out of range for a view of ", bound, " elements"));
}

}  // namespace detail
}  // namespace spanwise
