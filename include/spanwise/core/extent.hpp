#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "error.hpp"

namespace spanwise {
namespace detail {

inline constexpr std::size_t max_rank = 3;

/// Leaves room to round any index up to a tile or a work-group.
inline constexpr std::int64_t max_count = std::int64_t{1} << 62;

template <std::integral T>
constexpr std::int64_t checked_count(T count, const char* what) {
  if (count < T{0} || static_cast<std::uint64_t>(count) > max_count) {
    throw argument_error(text(what, " must be between 0 and 2^62, but is ", count));
  }
  return static_cast<std::int64_t>(count);
}

/// An extent of any rank. Axes past the rank have size 1.
struct shape {
  std::size_t rank = 1;
  std::array<std::int64_t, max_rank> sizes{0, 1, 1};

  [[nodiscard]] constexpr std::int64_t count() const { return sizes[0] * sizes[1] * sizes[2]; }

  /// Indices between neighbours along `axis`.
  [[nodiscard]] constexpr std::int64_t stride(std::size_t axis) const {
    return (axis < 1 ? sizes[1] : 1) * (axis < 2 ? sizes[2] : 1);
  }
};

}  // namespace detail

/// The size of a row-major index space: `extent{rows, columns}`.
template <std::size_t Rank>
  requires(Rank >= 1 && Rank <= detail::max_rank)
class extent {
 public:
  static constexpr std::size_t rank = Rank;

  template <std::integral... Sizes>
    requires(sizeof...(Sizes) == Rank)
  constexpr explicit extent(Sizes... sizes) : shape_{Rank, {1, 1, 1}} {
    std::size_t axis = 0;
    std::int64_t product = 1;
    for (const std::int64_t size : {detail::checked_count(sizes, "an extent")...}) {
      if (size > detail::max_count / product) {
        throw argument_error("an extent must hold at most 2^62 indices");
      }
      product *= size > 0 ? size : 1;
      shape_.sizes[axis++] = size;
    }
  }

  constexpr std::int64_t operator[](std::size_t axis) const { return shape_.sizes[axis]; }
  [[nodiscard]] constexpr std::int64_t count() const { return shape_.count(); }
  [[nodiscard]] constexpr const detail::shape& shape() const { return shape_; }

 private:
  detail::shape shape_;
};

template <std::integral... Sizes>
extent(Sizes...) -> extent<sizeof...(Sizes)>;

/// A count, or an `extent`.
template <class T>
concept extent_like = std::integral<T> || std::same_as<T, extent<T::rank>>;

}  // namespace spanwise
