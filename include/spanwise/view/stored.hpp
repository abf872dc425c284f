#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include "view.hpp"

// Views of one array: a run of it, every so many elements, or a grid with a pitch.

namespace spanwise::detail {

template <bool IsGrid>
struct spaced_accessor {
  static constexpr std::size_t leaf_count = 1;

  spacing layout;

  template <std::size_t First, class Place, class Leaves>
  [[nodiscard]] SPANWISE_LOOP_PART decltype(auto) get(const Place& at, Leaves& leaves) const {
    auto& all = std::get<First>(leaves);
    if constexpr (!IsGrid) {
      return all[at.position() * layout.step];
    } else {
      if constexpr (requires {
                      requires std::tuple_size<plain_t<decltype(at.index)>>::value == 2;
                    }) {
        if (layout.skip == 0 && layout.step == 1 && layout.columns == at.space.sizes[1])
          return all[at.index[0] * layout.pitch + at.index[1]];
      }
      const auto cell = layout.skip + at.position() * layout.step;
      return all[cell + cell / layout.columns * (layout.pitch - layout.columns)];
    }
  }
};

template <class Storage, bool IsGrid>
class spaced_view : public view_base {
 public:
  using value_type = std::remove_const_t<typename Storage::element>;
  static constexpr bool writable = !std::is_const_v<typename Storage::element>;

  /// The view keeps only the part of `data` from its first row to its last element.
  spaced_view(const Storage& data, const spacing& layout) : data_(data), layout_(layout) {
    const std::int64_t first = layout.count == 0 ? 0 : layout.skip / layout.columns * layout.pitch;
    data_ = data.part({first, layout.count == 0 ? 0 : layout.position(layout.count - 1) + 1});
    layout_.skip %= layout.columns;
  }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(layout_.count); }

  [[nodiscard]] spaced_view part(std::int64_t first, std::int64_t count) const {
    spacing kept = layout_;
    kept.skip += first * kept.step;
    kept.count = count;
    return {data_, kept};
  }

  [[nodiscard]] spaced_view every(std::int64_t step) const {
    spacing kept = layout_;
    kept.count = divide_up(kept.count, step);
    kept.step *= step;
    return {data_, kept};
  }

  template <reach Way>
  [[nodiscard]] auto leaves() const {
    using held = decltype(storage_for<Way>(data_));
    if constexpr (Way <= reach::output) {
      return std::tuple(
          indexed_kind<held, argument_kind::blocks>{{storage_for<Way>(data_)}, layout_});
    } else {
      return std::tuple(indexed_kind<held, argument_kind::whole>{{storage_for<Way>(data_)}});
    }
  }

  [[nodiscard]] spaced_accessor<IsGrid> accessor() const { return {layout_}; }

 protected:
  Storage data_;
  spacing layout_;
};

struct array_accessor {
  static constexpr std::size_t leaf_count = 1;

  template <std::size_t First, class Place, class Leaves>
  [[nodiscard]] SPANWISE_LOOP_PART decltype(auto) get(const Place& at, Leaves& leaves) const {
    return at.of(std::get<First>(leaves));
  }
};

template <class Storage>
class array_view : public view_base {
 public:
  using value_type = std::remove_const_t<typename Storage::element>;
  static constexpr bool writable = !std::is_const_v<typename Storage::element>;

  explicit array_view(const Storage& data) : data_(data) {}

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(data_.size); }
  [[nodiscard]] const Storage& sliced_storage() const { return data_; }

  [[nodiscard]] array_view part(std::int64_t first, std::int64_t count) const {
    return array_view(data_.part({first, first + count}));
  }

  [[nodiscard]] spaced_view<Storage, false> every(std::int64_t step) const {
    return {data_, {.count = divide_up(data_.size, step), .step = step}};
  }

  template <reach Way>
  [[nodiscard]] auto leaves() const {
    const auto data = storage_for<Way>(data_);
    using held = std::remove_const_t<decltype(data)>;
    if constexpr (Way <= reach::output) {
      return std::tuple(element_kind<held>{{data, Way == reach::output}});
    } else if constexpr (Way == reach::adjacent) {
      return std::tuple(adjacent_kind<held>(data));
    } else {
      return std::tuple(indexed_kind<held, argument_kind::whole>{
          {data}, {}, Way == reach::append ? appending::counted : appending::none});
    }
  }

  [[nodiscard]] array_accessor accessor() const { return {}; }

 private:
  Storage data_;
};

/// Rows of `columns` elements that start `pitch` elements apart.
template <class Storage>
class grid_view : public spaced_view<Storage, true> {
 public:
  grid_view(const Storage& data, const spanwise::extent<2>& size, std::int64_t pitch)
      : grid_view::spaced_view(data, checked(data, size, pitch)), extent_(size) {}

  [[nodiscard]] const spanwise::extent<2>& extent() const { return extent_; }

  /// The rectangle of this size whose first element is at `row` and `column`.
  [[nodiscard]] grid_view sub(std::int64_t row, std::int64_t column,
                              const spanwise::extent<2>& size) const {
    if (row < 0 || column < 0 || row > extent_[0] - size[0] || column > extent_[1] - size[1]) {
      throw argument_error(text("a rectangle of ", size[0], " by ", size[1], " at row ", row,
                                ", column ", column, " does not fit in a grid of ", extent_[0],
                                " by ", extent_[1]));
    }
    const std::int64_t pitch = this->layout_.pitch;
    const std::int64_t first = size.count() == 0 ? 0 : row * pitch + column;
    return {this->data_.part({first, this->data_.size}), size, pitch};
  }

 private:
  static spacing checked(const Storage& data, const spanwise::extent<2>& size, std::int64_t pitch) {
    if (pitch < size[1]) {
      throw argument_error(
          text("the pitch of a grid must be at least its ", size[1], " columns, not ", pitch));
    }
    if (size.count() > 0 && (size[1] > data.size || size[0] - 1 > (data.size - size[1]) / pitch)) {
      throw argument_error(text("a grid of ", size[0], " by ", size[1], " with a pitch of ", pitch,
                                " does not fit in ", data.size, " elements"));
    }
    return {size.count(), 1, 0, std::max<std::int64_t>(size[1], 1), pitch};
  }

  spanwise::extent<2> extent_;
};

template <sequence S>
auto view_of(S&& source) {
  if constexpr (view<S>) {
    return source;
  } else {
    return array_view<storage_t<S>>(storage_of(std::forward<S>(source)));
  }
}

template <sequence S>
using view_t = decltype(view_of(std::declval<S>()));

template <sequence S>
using value_t = typename view_t<S>::value_type;

template <class S>
concept writable_sequence = sequence<S> && view_t<S>::writable;

}  // namespace spanwise::detail
