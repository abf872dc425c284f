#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../trace/purity.hpp"
#include "../trace/select.hpp"

namespace spanwise::detail {

/// Maps [low, high) onto equal bins, and all else to -1.
template <std::floating_point T>
struct real_bins : checks_itself {
  real_bins(T from, T to, std::int64_t bins)
      : low(from),
        high(to),
        scale(static_cast<T>(static_cast<double>(bins) / (static_cast<double>(to) - from))),
        last(static_cast<std::uint32_t>(bins - 1)) {
    if (!std::isfinite(high - low) || !std::isfinite(scale))
      throw argument_error(
          "the bounds of a histogram must be finite, and far enough apart for its bins");
  }

  T low, high, scale;
  std::uint32_t last;

  template <class X>
  auto operator()(const X& element) const {
    const auto x = cast<T>(element);
    const auto inside = (x >= low) & (x < high);
    const auto bin = cast<std::uint32_t>(cast<std::int32_t>(select(inside, x - low, T{0}) * scale));
    return select(inside, min(bin, last), constant<~0U>);
  }
};

/// As `real_bins`, exactly: (x - low) * bins / (high - low).
template <std::integral T>
struct integer_bins : checks_itself {
  using bits = std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>;

  integer_bins(T from, T to, std::int64_t bins)
      : low(from), span(static_cast<bits>(to) - static_cast<bits>(from)) {
    if (span > std::uint64_t{1} << 32)
      throw argument_error(
          "give histogram floating-point bounds: integer ones must be at most 2^32 apart");
    // bins / span with 64 bits of fraction, rounded up.
    const std::uint64_t scaled = static_cast<std::uint64_t>(bins) << 32;
    upper = scaled / span;
    lower = static_cast<std::uint32_t>(((scaled % span << 32) + span - 1) / span);
  }

  T low;
  bits span;
  std::uint64_t upper;
  std::uint32_t lower;

  template <class X>
  auto operator()(const X& element) const {
    const auto offset = cast<bits>(cast<T>(element)) - static_cast<bits>(low);
    const auto narrow = cast<std::uint64_t>(cast<std::uint32_t>(offset));
    const auto bin =
        (narrow * upper + (narrow * cast<std::uint64_t>(like(offset, lower)) >> 32)) >> 32;
    return select(offset < span, cast<std::uint32_t>(bin), constant<~0U>);
  }
};

}  // namespace spanwise::detail
