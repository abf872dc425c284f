#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <utility>

#include "elementwise.hpp"
#include "scan_job.hpp"

// The algorithms that keep some elements, in order. Each returns how many.

namespace spanwise {
namespace detail {

enum class keeping : std::uint8_t { matches, others, run_starts };

/// Its operands are the input, the output and, if it partitions, the output for the rest.
template <keeping Kept, bool Partitions, view From, view To, class Test>
struct select_rule : scan_rule<std::uint32_t, typename From::value_type> {
  static constexpr bool reads_array = range<From>;
  static constexpr bool writes_array =
      range<To> && std::same_as<typename From::value_type, typename To::value_type>;
  static constexpr bool selects = true;
  static constexpr bool partitions = Partitions;

  Test test;
  std::int64_t room;
  bool is_in_place;
  std::plus<> op{};

  static std::int64_t take_count(std::uint32_t& total) { return std::exchange(total, 0); }
  static appending appending_of(int number) {
    return number == 2 ? appending::compacted : appending::uncounted;
  }

  template <class Index, class In, class... Outs>
  auto operator()(const Index& index, const In& in, const Outs&... /*outs*/) const {
    const auto element = in();
    return std::pair(flag_of(index, element), kept_of(element));
  }

  template <class Index, class Element>
  auto flag_of(const Index& index, const Element& element) const {
    if constexpr (Kept == keeping::run_starts) {
      return starts_run(index, test, element);
    } else {
      constexpr std::uint32_t flip = Kept == keeping::others ? 1 : 0;
      return cast<std::uint32_t>(truth(index, call_user(test, element))) ^ constant<flip>;
    }
  }

  template <class Element>
  static const auto& kept_of(const Element& element) {
    if constexpr (Kept == keeping::run_starts) {
      return element.second;
    } else {
      return element;
    }
  }

  template <class Progress, class Index, class Count, class Element, class In, class Out,
            class... Rest>
  void emit(const Progress& progress, const Index& index, const Count& before, const Count& through,
            const Element& element, const In& /*in*/, const Out& out, const Rest&... rest) const {
    const auto position = progress.counted + before;
    own_if((through != before) & (position < room), [&] { store(out()[position], element); });
    if constexpr (Partitions)
      own_if(through == before, [&] { (store(rest()[index - position], element), ...); });
  }
};

template <keeping Kept, policy P, class Test, view In, view Out, view... Rest>
std::int64_t select_into(const P& steps, const Test& test, bool is_in_place, const In& in,
                         const Out& out, const Rest&... rest) {
  const select_rule<Kept, sizeof...(Rest) == 1, In, Out, Test> rule{
      {}, test, std::ssize(out), is_in_place && sizeof...(Rest) == 0};
  constexpr reach way = Kept == keeping::run_starts ? reach::adjacent : reach::input;
  const std::int64_t count = run_scan(steps, 0U, rule, operand<way>(in),
                                      operand<reach::append>(out), operand<reach::append>(rest)...);
  require_room(std::ssize(out), count);
  return count;
}

template <keeping Kept, policy P, sequence S, class Test>
auto compact(const P& where, S&& elements, Test test) {
  return compose<reach::own>(
      where,
      [test = std::move(test)](const auto& steps, const auto& all) {
        return in_array(steps, all, [&](const auto& array) {
          return select_into<Kept>(steps, test, true, array, array);
        });
      },
      std::forward<S>(elements));
}

}  // namespace detail

/// The output needs room only for the elements that match.
template <policy P, sequence In, detail::writable_sequence Out, std::copy_constructible F>
auto copy_if(const P& where, In&& in, Out&& out, F predicate) {
  return detail::compose<detail::reach::input, detail::reach::own>(
      where,
      [predicate = std::move(predicate)](const auto& steps, const auto& from, const auto& to) {
        return detail::select_into<detail::keeping::matches>(steps, predicate, false, from, to);
      },
      std::forward<In>(in), std::forward<Out>(out));
}

/// Moves the elements that do not match to the front. Those after them are unspecified.
template <policy P, detail::writable_sequence S, std::copy_constructible F>
auto remove_if(const P& where, S&& elements, F predicate) {
  return detail::compact<detail::keeping::others>(where, std::forward<S>(elements),
                                                  std::move(predicate));
}

/// Moves the first element of each run to the front. Those after them are unspecified.
template <policy P, detail::writable_sequence S, std::copy_constructible Same = std::equal_to<>>
auto unique(const P& where, S&& elements, Same same = {}) {
  return detail::compact<detail::keeping::run_starts>(where, std::forward<S>(elements),
                                                      detail::generic(std::move(same)));
}

/// Moves the elements that match before the others. Both keep their order.
template <policy P, detail::writable_sequence S, std::copy_constructible F>
auto stable_partition(const P& where, S&& elements, F predicate) {
  return detail::compose<detail::reach::own>(
      where,
      [predicate = std::move(predicate)](const auto& steps, const auto& all) {
        return detail::in_array(steps, all, [&](const auto& array) {
          const std::int64_t size = std::ssize(array);
          detail::temporary<detail::value_t<S>> others(
              size, detail::storage_of(array).resident == nullptr);
          const std::int64_t count = detail::select_into<detail::keeping::matches>(
              steps, predicate, true, array, array, others.view());
          detail::copy_elements(steps, others.view().part(0, size - count),
                                array.part(count, size - count));
          return count;
        });
      },
      std::forward<S>(elements));
}

template <policy P, detail::writable_sequence S, std::copy_constructible F>
auto partition(const P& where, S&& elements, F predicate) {
  return spanwise::stable_partition(where, std::forward<S>(elements), std::move(predicate));
}

}  // namespace spanwise
