#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include "../core/translate.hpp"
#include "compose.hpp"
#include "temporary.hpp"
#include "transform.hpp"

// The algorithms that set each element on its own.

namespace spanwise {
namespace detail {

template <class F>
struct for_each_body : adaptor<F> {
  using adaptor<F>::adaptor;

  template <class Index, class Element>
  void operator()(const Index& /*index*/, Element&& element) const {
    call_user(this->function, element);
  }
};

template <sequence Out>
struct fill_body : checks_itself, runs_batches {
  using T = value_t<Out>;
  static constexpr bool takes_getters = true;

  T value;

  template <class Index, class Getter>
  void operator()(const Index& /*index*/, const Getter& out) const {
    auto&& target = out();
    store(target, value);
  }

  /// `memset` need not read the lines that it overwrites.
  template <class Visit>
  [[nodiscard]] SPANWISE_LOOP_PART interval run_batches(interval rest, Visit visit) const {
    if constexpr (range<Out> && std::is_arithmetic_v<T> && sizeof(T) <= 8) {
      const auto bytes = std::bit_cast<std::array<unsigned char, sizeof(T)>>(value);
      if (std::ranges::count(bytes, bytes[0]) != std::ssize(bytes)) return rest;
      visit(rest.front(1), [&](std::int64_t, const auto& out) {
        std::memset(&out(), bytes[0], static_cast<std::size_t>(rest.size()) * sizeof(T));
      });
      return {};
    }
    return rest;
  }
};

/// Copies through a map of positions. All ranges are indexed, so sharing it would move them whole.
template <bool Scatters, sequence Map, sequence Source>
struct mapped_copy_body : checks_itself, runs_batches {
  static constexpr bool runs_alone = Scatters;

  std::int64_t size;
  bool checked;

  template <class Index, class Position, class In, class Out>
  void operator()(const Index& /*index*/, Position& position, In& in, Out& out) const {
    if (checked) check_index(position, size);
    copy(position, in, out);
  }

  /// Positions are checked in vectors, since a shorter loop has more loads in flight.
  template <class Visit>
  [[nodiscard]] SPANWISE_LOOP_PART interval run_batches(interval rest, Visit visit) const {
    using number_type = value_t<Map>;
    if (!range<Map>) return rest;  // Computed positions are computed once.
    [[maybe_unused]] alignas(64) byte_table table{};
    if constexpr (translates) {
      visit(rest.front(1), [&](std::int64_t, const auto&, const auto& in, const auto&) {
        if (size > 0)
          std::copy_n(&in()[0], std::min<std::int64_t>(size, std::ssize(table)), table.begin());
      });
    }
    for (interval part; !(part = rest.front(batch)).empty(); rest.first = part.last) {
      number_type lowest{};
      number_type highest{};
      visit(part, [&](std::int64_t, const auto& position, const auto&...) {
        lowest = std::min<number_type>(lowest, position());
        highest = std::max<number_type>(highest, position());
      });
      if (lowest != number_type{} ||
          static_cast<std::uint64_t>(highest) >= static_cast<std::uint64_t>(size))
        break;
      if constexpr (translates) {
        translate_batch(table, part, visit);
      } else {
        visit(part, [](std::int64_t, const auto&... get) { copy(get()...); });
      }
    }
    return rest;
  }

 private:
  static constexpr std::size_t batch = 1024;
  static constexpr bool translates = translates_in_vectors && !Scatters && range<Source> &&
                                     std::same_as<value_t<Map>, std::uint8_t> &&
                                     std::same_as<value_t<Source>, std::uint8_t>;

  template <class Visit>
  SPANWISE_LOOP_PART static void translate_batch(const byte_table& table, interval part,
                                                 Visit visit) {
    alignas(64) std::array<std::uint8_t, batch> bytes{};
    const auto byte_at = [&](std::int64_t index) -> std::uint8_t& {
      return bytes[static_cast<std::size_t>(index - part.first)];
    };
    visit(part, [&](std::int64_t index, const auto& position, const auto&...) {
      byte_at(index) = position();
    });
    translate(table, bytes);
    visit(part, [&](std::int64_t index, const auto&, const auto&, const auto& out) {
      auto&& target = out();
      store(target, byte_at(index));
    });
  }

  template <class Position, class In, class Out>
  SPANWISE_LOOP_PART static void copy(const Position& position, In&& in, Out&& out) {
    if constexpr (Scatters) {
      store(out[position], in);
    } else {
      store(out, in[position]);
    }
  }
};

struct reverse_body : checks_itself {
  static constexpr bool runs_alone = true;

  std::int64_t last;

  template <class Index, class Front, class Back>
  void operator()(const Index& index, Front& front, Back& back) const {
    auto&& mirrored = back[last - index];
    auto held = cast<plain_t<Front>>(front);
    store(front, std::move(mirrored));
    store(mirrored, std::move(held));
  }
};

template <class Op>
struct difference_body : adaptor<Op> {
  using adaptor<Op>::adaptor;

  template <class Index, class Pair, class Out>
  void operator()(const Index& index, const Pair& adjacent, Out& out) const {
    if (index == 0) return store(out, adjacent.second);
    store(out, call_user(this->function, adjacent.second, adjacent.first));
  }
};

template <policy P, view In, view Out>
void copy_elements(const P& steps, const In& in, const Out& out) {
  submit_transform(steps, std::identity{}, input(in), output(out));
}

/// Whether any leaf of one view overlaps one of the other.
template <view A, view B>
bool views_overlap(const A& a, const B& b) {
  const auto described = [](const auto& kind) {
    argument made;
    kind.describe(&made);
    return made;
  };
  const auto overlaps_b = [&](const argument& leaf) {
    return std::apply(
        [&](const auto&... other) { return (overlap(leaf, described(other)) || ...); },
        b.template leaves<reach::input>());
  };
  return std::apply([&](const auto&... leaf) { return (overlaps_b(described(leaf)) || ...); },
                    a.template leaves<reach::input>());
}

/// Calls `action(array)` with the view if it is an array, and otherwise with a copy that it then
/// copies back.
template <policy P, view V, class Action>
auto in_array(const P& steps, const V& elements, Action action) {
  if constexpr (range<V>) {
    return action(elements);
  } else {
    temporary<typename V::value_type> copy(std::ssize(elements));
    copy_elements(steps, elements, copy.view());
    const auto result = action(copy.view());
    copy_elements(steps, copy.view(), elements);
    return result;
  }
}

template <class S>
concept position_sequence = sequence<S> && std::integral<value_t<S>>;

}  // namespace detail

/// `function(element)` for each element. It takes `auto&` to write.
template <policy P, sequence S, std::move_constructible F>
auto for_each(const P& where, S&& elements, F function) {
  const auto operand = detail::kind_of(std::forward<S>(elements));
  return detail::submit_map<1>(where, detail::shape_of_operand(operand),
                               detail::for_each_body<F>(std::move(function)), operand);
}

template <policy P, detail::writable_sequence Out, class T = detail::value_t<Out>>
  requires std::convertible_to<const T&, detail::value_t<Out>>
auto fill(const P& where, Out&& out, const T& value) {
  using element = detail::value_t<Out>;
  const auto operand = detail::output(std::forward<Out>(out));
  return detail::submit_map<1>(where, detail::shape_of_operand(operand),
                               detail::fill_body<Out>{{}, {}, static_cast<element>(value)},
                               operand);
}

/// Returns the number of elements copied.
template <policy P, sequence In, detail::writable_sequence Out>
auto copy(const P& where, In&& in, Out&& out) {
  return detail::compose<detail::reach::input, detail::reach::output>(
      where,
      [](const auto& steps, const auto& from, const auto& to) {
        detail::copy_elements(steps, from, detail::room_in(to, std::ssize(from)));
        return std::int64_t{std::ssize(from)};
      },
      std::forward<In>(in), std::forward<Out>(out));
}

/// `out[i] = first + i`.
template <policy P, detail::writable_sequence Out, class T = detail::value_t<Out>>
  requires std::is_arithmetic_v<T> && std::is_arithmetic_v<detail::value_t<Out>>
auto iota(const P& where, Out&& out, T first = {}) {
  // A narrower `first` must not wrap where the elements would not.
  using counter = std::conditional_t<
      std::integral<T>,
      std::common_type_t<T,
                         std::conditional_t<(sizeof(detail::value_t<Out>) > 4), std::int64_t, T>>,
      T>;
  const detail::iota_view<counter> counts({first}, std::ssize(out));
  return detail::submit_transform(where, std::identity{}, detail::input(counts),
                                  detail::output(std::forward<Out>(out)));
}

/// `out[i] = in[map[i]]`.
template <policy P, detail::position_sequence Map, sequence In, detail::writable_sequence Out>
auto gather(const P& where, Map&& map, In&& in, Out&& out) {
  using enum detail::reach;
  return detail::compose<input, input, output>(
      where,
      [](const auto& steps, const auto& positions, const auto& from, const auto& to) {
        detail::submit_map<1>(steps, detail::shape_of(positions.size()),
                              detail::mapped_copy_body<false, Map, In>{
                                  {}, {}, std::ssize(from), steps.plan().settings.checked},
                              detail::input(positions), detail::operand<lookup>(from),
                              detail::output(detail::room_in(to, std::ssize(positions))));
      },
      std::forward<Map>(map), std::forward<In>(in), std::forward<Out>(out));
}

/// `out[map[i]] = in[i]`. No position may stand in the map twice.
template <policy P, sequence In, detail::position_sequence Map, detail::writable_sequence Out>
auto scatter(const P& where, In&& in, Map&& map, Out&& out) {
  using enum detail::reach;
  return detail::compose<input, input, own>(
      where,
      [](const auto& steps, const auto& from, const auto& positions, const auto& to) {
        detail::require_length(std::ssize(positions), "positions", std::ssize(from), "elements");
        detail::submit_map<1>(steps, detail::shape_of(positions.size()),
                              detail::mapped_copy_body<true, Map, In>{
                                  {}, {}, std::ssize(to), steps.plan().settings.checked},
                              detail::input(positions), detail::input(from),
                              detail::operand<target>(to));
      },
      std::forward<In>(in), std::forward<Map>(map), std::forward<Out>(out));
}

template <policy P, detail::writable_sequence S>
auto reverse(const P& where, S&& elements) {
  return detail::compose<detail::reach::own>(
      where,
      [](const auto& steps, const auto& all) {
        const std::int64_t half = std::ssize(all) / 2;
        detail::submit_map<1>(
            steps, detail::shape_of(half), detail::reverse_body{{}, half - 1},
            detail::kind_of(all.part(0, half)),
            detail::operand<detail::reach::target>(all.part(std::ssize(all) - half, half)));
      },
      std::forward<S>(elements));
}

/// `out[0] = in[0]`, and `out[i] = op(in[i], in[i - 1])`. Returns the number of results.
template <policy P, sequence In, detail::writable_sequence Out,
          std::copy_constructible Op = std::minus<>>
auto adjacent_difference(const P& where, In&& in, Out&& out, Op op = {}) {
  using enum detail::reach;
  const detail::difference_body<detail::generic_t<Op>> body(detail::generic(op));
  return detail::compose<input, output>(
      where,
      [body](const auto& steps, const auto& from, const auto& all) {
        const auto to = detail::room_in(all, std::ssize(from));
        const auto write = [&](const auto& results) {
          detail::submit_map<1>(steps, detail::shape_of(from.size()), body,
                                detail::operand<adjacent>(from), detail::output(results));
        };
        if (detail::views_overlap(from, to)) {
          detail::temporary<detail::value_t<Out>> results(std::ssize(from));
          write(results.view());
          detail::copy_elements(steps, results.view(), to);
        } else {
          write(to);
        }
        return std::int64_t{std::ssize(from)};
      },
      std::forward<In>(in), std::forward<Out>(out));
}

}  // namespace spanwise
