#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../trace/adaptor.hpp"
#include "view.hpp"

// Views whose elements are not stored: counts, functions of another view, and tuples of several.

namespace spanwise::detail {

template <class T>
struct iota_accessor {
  static constexpr std::size_t leaf_count = 0;

  T first;
  std::int64_t skip = 0;
  std::int64_t step = 1;

  template <std::size_t First, class Place, class Leaves>
  [[nodiscard]] SPANWISE_LOOP_PART auto get(const Place& at, Leaves& /*leaves*/) const {
    if constexpr (std::integral<T>) {
      // Narrow lanes are faster, and unsigned ones wrap to the same value.
      using bits = std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>;
      return cast<T>(static_cast<bits>(static_cast<bits>(first) + static_cast<bits>(skip)) +
                     cast<bits>(at.position()) * static_cast<bits>(step));
    } else {
      return first + cast<T>(skip + at.position() * step);
    }
  }
};

template <class T>
class iota_view : public view_base {
 public:
  using value_type = T;
  static constexpr bool writable = false;

  iota_view(const iota_accessor<T>& values, std::int64_t count) : values_(values), count_(count) {}

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(count_); }

  [[nodiscard]] iota_view part(std::int64_t first, std::int64_t count) const {
    return {{values_.first, values_.skip + first * values_.step, values_.step}, count};
  }

  [[nodiscard]] iota_view every(std::int64_t step) const {
    return {{values_.first, values_.skip, values_.step * step}, divide_up(count_, step)};
  }

  template <reach Way>
  [[nodiscard]] std::tuple<> leaves() const {
    return {};
  }

  [[nodiscard]] iota_accessor<T> accessor() const { return values_; }

 private:
  iota_accessor<T> values_;
  std::int64_t count_;
};

template <class Inner, class F>
struct transform_accessor {
  static constexpr std::size_t leaf_count = Inner::leaf_count;

  Inner inner;
  F function;

  template <std::size_t First, class Place, class Leaves>
  [[nodiscard]] SPANWISE_LOOP_PART auto get(const Place& at, Leaves& leaves) const {
    const auto& element = inner.template get<First>(at, leaves);
    // A function may return a plain value whatever it is given.
    return like(at.index, call_user(function, element));
  }
};

template <class Inner, class F>
class transform_view : public view_base {
 public:
  using value_type =
      std::remove_cvref_t<std::invoke_result_t<const F&, const typename Inner::value_type&>>;
  static constexpr bool writable = false;

  transform_view(Inner inner, F function)
      : inner_(std::move(inner)), function_(std::move(function)) {}

  [[nodiscard]] std::size_t size() const { return inner_.size(); }

  [[nodiscard]] auto part(std::int64_t first, std::int64_t count) const {
    return over(inner_.part(first, count));
  }
  [[nodiscard]] auto every(std::int64_t step) const { return over(inner_.every(step)); }

  template <reach Way>
  [[nodiscard]] auto leaves() const {
    return inner_.template leaves<Way == reach::own ? reach::input : Way>();
  }

  [[nodiscard]] auto accessor() const {
    return transform_accessor<decltype(inner_.accessor()), F>{inner_.accessor(), function_};
  }

 private:
  template <class Other>
  [[nodiscard]] transform_view<Other, F> over(Other other) const {
    return {std::move(other), function_};
  }

  Inner inner_;
  F function_;
};

/// What may be written is a reference, as in `std::views::zip`, and the rest is a value.
template <class Element>
using zipped_t = std::conditional_t<std::is_const_v<std::remove_reference_t<Element>>,
                                    std::remove_cvref_t<Element>, Element>;

template <class... Inners>
struct zip_accessor {
  static constexpr std::size_t leaf_count = leaf_starts<Inners...>.back();

  std::tuple<Inners...> inners;

  template <std::size_t First, class Place, class Leaves>
  [[nodiscard]] SPANWISE_LOOP_PART auto get(const Place& at, Leaves& leaves) const {
    return get_each<First>(at, leaves, std::index_sequence_for<Inners...>{});
  }

 private:
  template <std::size_t First, class Place, class Leaves, std::size_t... K>
  SPANWISE_LOOP_PART auto get_each(const Place& at, Leaves& leaves,
                                   std::index_sequence<K...> /*all*/) const {
    constexpr auto& starts = leaf_starts<Inners...>;
    return std::tuple<
        zipped_t<decltype(std::get<K>(inners).template get<First + starts[K]>(at, leaves))>...>{
        std::get<K>(inners).template get<First + starts[K]>(at, leaves)...};
  }
};

template <class... Inners>
class zip_view : public view_base {
 public:
  using value_type = std::tuple<typename Inners::value_type...>;
  static constexpr bool writable = (Inners::writable && ...);

  explicit zip_view(Inners... inners) : inners_(std::move(inners)...) {}

  [[nodiscard]] std::size_t size() const { return std::get<0>(inners_).size(); }

  [[nodiscard]] auto part(std::int64_t first, std::int64_t count) const {
    return std::apply([&](const auto&... each) { return of(each.part(first, count)...); }, inners_);
  }
  [[nodiscard]] auto every(std::int64_t step) const {
    return std::apply([&](const auto&... each) { return of(each.every(step)...); }, inners_);
  }

  template <reach Way>
  [[nodiscard]] auto leaves() const {
    return std::apply(
        [](const auto&... each) { return std::tuple_cat(each.template leaves<Way>()...); },
        inners_);
  }

  [[nodiscard]] auto accessor() const {
    return std::apply(
        [](const auto&... each) {
          return zip_accessor<decltype(each.accessor())...>{
              std::tuple<decltype(each.accessor())...>(each.accessor()...)};
        },
        inners_);
  }

 private:
  template <class... Others>
  static zip_view<Others...> of(Others... others) {
    return zip_view<Others...>(std::move(others)...);
  }

  std::tuple<Inners...> inners_;
};

}  // namespace spanwise::detail
