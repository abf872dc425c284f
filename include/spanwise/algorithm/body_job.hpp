#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../view/operand.hpp"
#include "host_loop.hpp"
#include "recorded_job.hpp"

namespace spanwise::detail {

template <extent_like Extent>
shape shape_of(const Extent& given) {
  if constexpr (std::integral<Extent>) {
    return extent{given}.shape();
  } else {
    return given.shape();
  }
}

template <class Extent>
inline constexpr std::size_t rank_of = 1;
template <std::size_t Rank>
inline constexpr std::size_t rank_of<extent<Rank>> = Rank;

/// A body and its arguments. `Recordable` is false under `host`, which takes any callable.
template <bool Recordable, std::size_t Rank, class Body, class... Kinds>
class body_job : public recorded_job {
 public:
  static constexpr bool lasting = (Kinds::lasting && ...);

  body_job(const shape& extent, Body body, const Kinds&... kinds)
      : recorded_job(Recordable ? &latest_of<body_job> : nullptr),
        body_(std::move(body)),
        kinds_(kinds...) {
    space = extent;
    arguments = described_;
    for_each_position<sizeof...(Kinds)>([&](auto k) {
      std::get<k>(kinds_).describe(&described_[starts[k]]);
      for (std::size_t j = starts[k]; j < starts[k + 1]; ++j)
        described_[j].number = static_cast<int>(k + 1);
      if constexpr (!Recordable && takes_reference<k>(each_kind))
        described_[starts[k]].surely_writes = described_[starts[k]].use.writes;
    });
    if constexpr (has_views) {
      for (argument& each : described_)
        each.number = Body::number_of(static_cast<std::size_t>(each.number - 1));
    }
    if constexpr (is_unshared<Body>) keep_whole();
  }

  void check_lengths() const override {
    if constexpr (has_views) body_.check_lengths();
    recorded_job::check_lengths();
  }

 protected:
  [[nodiscard]] const Body& body() const { return body_; }

  using walk_type = host_walk<Rank, ((Kinds::kind == argument_kind::window) || ...),
                              ((Kinds::kind == argument_kind::accumulate) || ...)>;

  /// Calls `loop(walk, body)`, where `body(position)` runs one index of the chunk.
  template <class Loop>
  void with_host_body(interval chunk, Loop loop) {
    constexpr bool has_checks =
        ((Kinds::kind != argument_kind::element && Kinds::kind != argument_kind::window) || ...);
    host_setting setting{arguments, space, chunk, in_grid};
    const walk_type walk(space, in_grid, arguments);
    if constexpr (has_checks) {
      checked ? loop(walk, bind<true>(setting, each_kind))
              : loop(walk, bind<false>(setting, each_kind));
    } else {
      loop(walk, bind<true>(setting, each_kind));
    }
    if (setting.strayed) throw index_error("a window offset is beyond the window's radius");
  }

  /// Records the body as a function. `consume(run)` is called for each path, inside the scope that
  /// merges them; `run()` is the body, and `run(visitor)` visits its views. `after` ends the
  /// function.
  template <class Consume, class After>
  void record_body(Consume consume, After after, authorship author = authorship::users) {
    record_with_views(consume, after, author, each_kind);
  }

 private:
  static constexpr std::index_sequence_for<Kinds...> each_kind{};
  static constexpr bool has_views = requires { Body::number_of(0); };

  /// Where each kind's ranges start among the described ones.
  static constexpr auto starts = starts_of<Kinds::range_count...>;

  template <class Kind>
  using host_view = std::remove_reference_t<
      std::invoke_result_t<decltype(std::declval<const Kind&>().template on_host<true>(
                               std::declval<host_setting&>(), 0)),
                           host_position<Rank, false>>>;

  using callable = std::conditional_t<
      std::is_invocable_v<const Body&, index_for<Rank, std::int64_t>&, host_view<Kinds>&...>,
      const Body, Body>;

  static_assert(
      std::is_invocable_v<callable&, index_for<Rank, std::int64_t>&, host_view<Kinds>&...>,
      "spanwise: give the body one parameter for the index and then one for each argument");

  /// Whether the parameter for element argument K is a plain `auto&`, which says that it writes.
  template <std::size_t K, std::size_t... J>
  static consteval bool takes_reference(std::index_sequence<J...> /*all*/) {
    if constexpr (std::tuple_element_t<K, std::tuple<Kinds...>>::kind == argument_kind::element) {
      return !std::is_invocable_v<
          callable&, index_for<Rank, std::int64_t>&,
          std::conditional_t<J == K, host_view<Kinds>&&, host_view<Kinds>&>...>;
    }
    return false;
  }

  template <bool Checked, std::size_t... K>
  auto bind([[maybe_unused]] host_setting& setting, std::index_sequence<K...> /*all*/) {
    return host_body<Rank, callable,
                     decltype(std::get<K>(kinds_).template on_host<Checked>(setting, 0))...>{
        body_,
        {std::get<K>(kinds_).template on_host<Checked>(setting, starts[K])...},
        ((std::get<K>(kinds_).data.size * std::int64_t{sizeof(typename Kinds::plain)}) + ... + 0) >
            cache_bytes};
  }

  index_for<Rank, recorded_index> record_index(const recorded_index& linear) const {
    if constexpr (Rank == 1) {
      return in_grid.all_rows > 0 ? detail::record<std::int64_t>(operation::coordinate) : linear;
    } else {
      std::array<recorded_index, Rank> axes;
      for (std::size_t axis = 0; axis < Rank; ++axis)
        axes[axis] =
            detail::record<std::int64_t>(operation::coordinate, no_node, no_node, no_node, axis);
      return axes;
    }
  }

  /// Arguments that are the same range share one element, as they do on the host.
  template <std::size_t K, class Views>
  auto& shared_view(Views& views) const {
    using kind = std::tuple_element_t<K, std::tuple<Kinds...>>;
    using view = std::tuple_element_t<K, Views>;
    view* found = &std::get<K>(views);
    if constexpr (kind::kind == argument_kind::element) {
      for_each_position<K>([&](auto j) {
        if constexpr (std::is_same_v<std::tuple_element_t<j, Views>, view>) {
          if (described_[starts[K]].leader == starts[j]) found = &std::get<j>(views);
        }
      });
    }
    return *static_cast<std::conditional_t<kind::kind == argument_kind::element &&
                                               std::is_const_v<typename kind::element>,
                                           const view, view>*>(found);
  }

  template <class Consume, class After, std::size_t... K>
  void record_with_views(Consume& consume, After& after, authorship author,
                         std::index_sequence<K...> /*all*/) {
    const recorded_index linear = detail::record<std::int64_t>(operation::index);
    auto index = record_index(linear);
    [[maybe_unused]] const recorded_setting setting{arguments, linear, checked};
    [[maybe_unused]] std::tuple<decltype(std::get<K>(kinds_).template recorded<Rank>(
        setting, 0))...> views{std::get<K>(kinds_).template recorded<Rank>(setting, starts[K])...};
    if constexpr (is_pure<Body, decltype(index)&, decltype(shared_view<K>(views))...>()) {
      const Body& body = opaque(body_);
      const auto run = [&](const auto&... visitor) {
        if constexpr (sizeof...(visitor) == 0) {
          return body(index, shared_view<K>(views)...);
        } else {
          // Only a body with views has `visit`, so its name must depend on the visitor.
          return std::get<0>(std::tie(body, visitor...))
              .visit(visitor..., index, shared_view<K>(views)...);
        }
      };
      record_scope([&] { consume(run); }, author);
    }
    for_each_position<sizeof...(Kinds)>([&](auto k) {
      if constexpr (std::tuple_element_t<k, std::tuple<Kinds...>>::kind == argument_kind::element) {
        store_if_changed(std::get<k>(views), setting.id(starts[k]));
      }
    });
    after();
  }

  Body body_;
  std::tuple<Kinds...> kinds_;
  std::array<argument, starts.back()> described_{};
};

}  // namespace spanwise::detail
