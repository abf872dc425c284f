#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "../trace/views.hpp"
#include "argument.hpp"
#include "host_views.hpp"
#include "host_window.hpp"

// Each kind of argument describes its ranges to the engines (`describe`), and makes the body's view
// of them on the host (`on_host`, once for a chunk) and in a recording (`recorded`).

namespace spanwise::detail {

/// Where one index stands.
template <std::size_t Rank, bool Interior>
struct host_position {
  std::int64_t index;
  std::array<std::int64_t, Rank> at;  // In the whole grid.
};

/// What a kind is given to make its view in a recording.
struct recorded_setting {
  std::span<const argument> arguments;
  const recorded_index& index;
  bool checked;

  [[nodiscard]] std::uint16_t id(std::size_t k) const {
    return static_cast<std::uint16_t>(arguments[k].leader);
  }

  /// The run of argument k that starts at `first` and has `length` elements for every index.
  [[nodiscard]] recorded_run run(std::size_t k, const recorded_index& first,
                                 const recorded_index& size, std::int64_t length) const {
    return {id(k), first, size, length, checked};
  }

  [[nodiscard]] recorded_run entire(std::size_t k) const {
    const std::int64_t size = arguments[k].data.size;
    return run(k, recorded_index(), uniform(size), size);
  }
};

template <class Storage, argument_kind Kind>
struct basic_kind {
  using element = typename Storage::element;
  using plain = std::remove_const_t<element>;
  static constexpr argument_kind kind = Kind;
  static constexpr std::size_t range_count = 1;
  static constexpr bool lasting = Storage::lasting;

  Storage data;
  bool overwritten = false;

  void describe(argument* to) const {
    to->kind = Kind;
    to->element_size = sizeof(plain);
    to->alignment = alignof(plain);
    to->data = data;
    to->type = &type_tag<plain>;
    to->is_bytes = device_value<plain>;
    to->use = {.needs_values = !overwritten, .writes = !std::is_const_v<element>};
    to->overwritten = overwritten;
    to->surely_writes = overwritten;
  }

  static element* elements(const argument& described) {
    return reinterpret_cast<element*>(described.data.host());
  }
};

template <class Storage>
struct element_kind : basic_kind<Storage, argument_kind::element> {
  using typename element_kind::basic_kind::element;

  template <bool Checked>
  [[nodiscard]] auto on_host(host_setting& call, std::size_t k) const {
    return host_element<element>{this->elements(call.arguments[k])};
  }

  template <std::size_t Rank>
  [[nodiscard]] auto recorded(const recorded_setting& call, std::size_t k) const {
    return record_leaves<element>(operation::own, call.id(k));
  }
};

/// `Size` is std::int64_t, or the type of a `sw::constant`.
template <class Storage, class Size>
struct blocks_kind : basic_kind<Storage, argument_kind::blocks> {
  using typename blocks_kind::basic_kind::element;

  Size block;

  void describe(argument* to) const {
    blocks_kind::basic_kind::describe(to);
    to->block = block;
  }

  template <bool Checked>
  [[nodiscard]] auto on_host(host_setting& call, std::size_t k) const {
    return [first = this->elements(call.arguments[k]), size = block](const auto& position) {
      return host_span<element, Checked>(first + position.index * size, size);
    };
  }

  template <std::size_t Rank>
  [[nodiscard]] auto recorded(const recorded_setting& call, std::size_t k) const {
    const recorded_index size =
        std::is_class_v<Size> ? recorded_index(block) : uniform<std::int64_t>(block);
    return recorded_span<element>(call.run(k, call.index * size, size, block));
  }
};

template <class Storage, class Offsets>
struct segments_kind : basic_kind<Storage, argument_kind::segments> {
  using typename segments_kind::basic_kind::element;
  using offsets_kind = basic_kind<Offsets, argument_kind::offsets>;
  using offset = typename offsets_kind::plain;
  static constexpr std::size_t range_count = 2;
  static constexpr bool lasting = Storage::lasting && Offsets::lasting;

  offsets_kind offsets;

  void describe(argument* to) const {
    offsets.describe(to);
    to->offset_type = scalar_type_of<offset>();
    to->read_offset = [](const std::byte* at) {
      return static_cast<std::int64_t>(*reinterpret_cast<const offset*>(at));
    };
    // Invalid offsets give a run that nothing can hold.
    to->longest_run = [](const std::byte* at, std::int64_t count, std::int64_t values) {
      const auto bound = [at](std::int64_t k) {
        return static_cast<std::uint64_t>(reinterpret_cast<const offset*>(at)[k]);
      };
      std::uint64_t longest =
          std::max(bound(0), bound(count)) > static_cast<std::uint64_t>(values) ? max_count : 0;
      for (std::int64_t k = 0; k < count; ++k) longest = std::max(longest, bound(k + 1) - bound(k));
      return static_cast<std::int64_t>(std::min<std::uint64_t>(longest, max_count));
    };
    segments_kind::basic_kind::describe(to + 1);
  }

  template <bool Checked>
  [[nodiscard]] auto on_host(host_setting& call, std::size_t k) const {
    const offset* const bounds = offsets_kind::elements(call.arguments[k]);
    // Staying inside its chunk's run keeps a segment off other threads' elements.
    const interval held = interval{static_cast<std::int64_t>(bounds[call.chunk.first]),
                                   static_cast<std::int64_t>(bounds[call.chunk.last])} &
                          call.arguments[k + 1].all();
    return [first = this->elements(call.arguments[k + 1]), bounds, held](const auto& position) {
      const interval run{static_cast<std::int64_t>(bounds[position.index]),
                         static_cast<std::int64_t>(bounds[position.index + 1])};
      if (Checked && (run.first < held.first || run.last < run.first || run.last > held.last)) {
        throw_fault(fault::segment_bounds, run.first, run.last);
      }
      return host_span<element, Checked>(first + run.first, run.size());
    };
  }

  template <std::size_t Rank>
  [[nodiscard]] auto recorded(const recorded_setting& call, std::size_t k) const {
    const auto bound = [&](const recorded_index& position) {
      return cast<std::int64_t>(
          record_leaves<offset>(operation::load, call.id(k), {position.id(), no_node, no_node}));
    };
    const recorded_index first = bound(call.index);
    const recorded_index last = bound(call.index + constant<1>);
    if (call.checked) {
      recorder::current().emit(operation::check_run, scalar_type::none, first.id(), last.id(),
                               no_node, 0, call.id(k + 1));
    }
    return recorded_span<element>(
        {call.id(k + 1), first, last - first, std::nullopt, call.checked});
  }
};

template <class Storage>
struct whole_kind : basic_kind<Storage, argument_kind::whole> {
  using typename whole_kind::basic_kind::element;

  template <bool Checked>
  [[nodiscard]] auto on_host(host_setting& call, std::size_t k) const {
    return [view = host_span<element, Checked>(this->elements(call.arguments[k]), this->data.size)](
               const auto&) { return view; };
  }

  template <std::size_t Rank>
  [[nodiscard]] auto recorded(const recorded_setting& call, std::size_t k) const {
    return recorded_span<element>(call.entire(k));
  }
};

template <class Storage>
struct window_kind : basic_kind<Storage, argument_kind::window> {
  using typename window_kind::basic_kind::plain;

  std::array<std::int64_t, max_rank> radius;
  std::size_t radius_count;
  edge_rule edge;
  std::optional<plain> outside;

  void describe(argument* to) const {
    window_kind::basic_kind::describe(to);
    to->radius = radius;
    to->radius_count = radius_count;
    to->edge = edge;
  }

  template <bool Checked>
  [[nodiscard]] auto on_host(host_setting& call, std::size_t k) const {
    const argument& own = call.arguments[k];
    const window_frame<plain> frame{this->elements(own) + own.skipped,
                                    call.in_grid.grid(call.space),
                                    radius,
                                    &call,
                                    &own,
                                    outside ? &*outside : nullptr,
                                    edge == edge_rule::clamp && !outside,
                                    stray_note(&call.strayed, radius)};
    return [frame]<std::size_t Rank, bool Interior>(const host_position<Rank, Interior>& position) {
      return host_window<plain, Rank, Interior>(frame, position.index, position.at);
    };
  }

  template <std::size_t Rank>
  [[nodiscard]] auto recorded(const recorded_setting& call, std::size_t k) const {
    return recorded_window<plain, Rank>(call.id(k), radius, outside ? &*outside : nullptr,
                                        call.checked);
  }
};

template <class Storage, accumulation Rule>
struct accumulate_kind : basic_kind<Storage, argument_kind::accumulate> {
  using typename accumulate_kind::basic_kind::plain;

  void describe(argument* to) const {
    accumulate_kind::basic_kind::describe(to);
    to->rule = &rule_for<Rule, plain>();
    to->surely_writes = true;
  }

  template <bool Checked>
  [[nodiscard]] auto on_host(host_setting& call, std::size_t k) const {
    host_copies* const copies = call.arguments[k].copies;
    auto* const copy = reinterpret_cast<plain*>(copies->mine());
    return [view = host_accumulator<plain, Rule, Checked>(copy, this->data.size, copies->shared())](
               const auto&) { return view; };
  }

  template <std::size_t Rank>
  [[nodiscard]] auto recorded(const recorded_setting& call, std::size_t k) const {
    return recorded_accumulator<plain, Rule>(call.entire(k));
  }
};

template <class A>
concept wrapped_argument =
    requires(const std::remove_cvref_t<A>& wrapped, argument* to) { wrapped.describe(to); };

template <class A>
  requires range<A> || wrapped_argument<A>
auto kind_of(A&& given) {
  if constexpr (wrapped_argument<A>) {
    return given;
  } else {
    return element_kind<storage_t<A>>{{storage_of(std::forward<A>(given))}};
  }
}

/// A range whose element the body only reads.
template <range R>
auto input(R&& source) {
  return element_kind<const_storage_t<R>>{{const_storage_of(std::forward<R>(source))}};
}

/// A range whose element the body always assigns.
template <writable_range R>
auto output(R&& target) {
  return element_kind<storage_t<R>>{{storage_of(std::forward<R>(target)), true}};
}

}  // namespace spanwise::detail
