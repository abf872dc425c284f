#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <utility>

#include "compose.hpp"
#include "scan_job.hpp"

// Algorithms over runs of adjacent keys that are the same.

namespace spanwise {
namespace detail {

/// Combines pairs of how many runs have started, and the value of the latest.
template <class T, class Op>
struct within_runs : adaptor<Op> {
  using adaptor<Op>::adaptor;

  template <class Pair>
  auto operator()(const Pair& a, const Pair& b) const {
    Pair joined = b;
    joined.first += a.first;
    if (b.first == 0) store(joined.second, call_user(this->function, a.second, b.second));
    return joined;
  }
};

template <class T, class Kept, class Same, class Op>
struct keyed_rule : scan_rule<std::pair<std::uint32_t, T>, Kept> {
  keyed_rule(Same same_keys, Op combining) : same(std::move(same_keys)), op(std::move(combining)) {}

  static std::int64_t take_count(std::pair<std::uint32_t, T>& total) {
    return std::exchange(total.first, 0);
  }

  Same same;
  within_runs<T, Op> op;
};

/// With an `init` it is exclusive.
template <class T, class Same, class Op, class... Init>
struct keyed_scan : keyed_rule<T, std::tuple<>, Same, Op> {
  static constexpr bool scans_runs = true;

  std::tuple<Init...> init;

  template <class Index, class Keys, class Values, class Out>
  auto operator()(const Index& index, const Keys& keys, const Values& values,
                  const Out& /*out*/) const {
    const auto starts = starts_run(index, this->same, keys());
    return std::pair(std::pair(starts, value_of(index, starts != 0U, values)), std::tuple<>());
  }

  template <class Index, class Flag, class Values>
  SPANWISE_LOOP_PART auto value_of(const Index& index, const Flag& starts,
                                   const Values& values) const {
    auto own = cast<T>(values());
    if constexpr (sizeof...(Init) > 0) {
      const auto first = like(index, std::get<0>(init));
      if (starts) store(own, call_user(this->op.function, first, own));
    }
    return own;
  }

  template <class Progress, class Index, class Pair, class Keys, class Values, class Out>
  void emit(const Progress& /*progress*/, const Index& /*index*/, const Pair& before,
            const Pair& through, std::tuple<> /*kept*/, const Keys& /*keys*/,
            const Values& /*values*/, const Out& out) const {
    put(through.first != before.first, before.second, through.second, out);
  }

  template <class Flag, class Value, class Out>
  SPANWISE_LOOP_PART void put(const Flag& starts, const Value& before, const Value& through,
                              const Out& out) const {
    if constexpr (sizeof...(Init) > 0) {
      store(out(), select(starts, std::get<0>(init), before));
    } else {
      store(out(), through);
    }
  }
};

/// The start of a run writes its own key, and the value of the run before.
template <sequence KeyRange, sequence ValueRange, class T, class Same, class Op>
struct keyed_reduce : keyed_rule<T, value_t<KeyRange>, Same, Op> {
  static constexpr bool reads_arrays =
      range<KeyRange> && range<ValueRange> && std::same_as<value_t<ValueRange>, T>;
  static constexpr bool reduces_runs = true;

  std::int64_t room;

  static appending appending_of(int number) {
    return number == 4 ? appending::revised : appending::counted;
  }

  template <class Index, class Keys, class Values, class... Outs>
  auto operator()(const Index& index, const Keys& keys, const Values& values,
                  const Outs&... /*outs*/) const {
    const auto adjacent = keys();
    return std::pair(std::pair(starts_run(index, this->same, adjacent), cast<T>(values())),
                     adjacent.second);
  }

  template <class Progress, class Index, class Pair, class Kept, class Keys, class Values,
            class KeysOut, class ValuesOut>
  void emit(const Progress& progress, const Index& index, const Pair& before, const Pair& through,
            const Kept& key, const Keys& /*keys*/, const Values& /*values*/,
            const KeysOut& keys_out, const ValuesOut& values_out) const {
    // Tests within a piece need only 32 bits, which halves their cost on a GPU.
    const auto narrow = [](const auto& x) { return cast<std::int32_t>(x); };
    const auto places = narrow(spanwise::min(spanwise::max(room - progress.counted, constant<-1>),
                                             constant<scan_steps::longest_piece>));
    const auto put_value = [&](const Pair& run) {
      store(values_out()[progress.counted + run.first - 1], run.second);
    };
    own_if((through.first != before.first) & (narrow(before.first) < places), [&] {
      store(keys_out()[progress.counted + before.first], key);
      own_if((before.first != 0U) | (progress.counted != 0), [&] { put_value(before); });
    });
    own_if(narrow(index) == narrow(progress.last - 1),
           [&] { own_if(narrow(through.first) <= places, [&] { put_value(through); }); });
  }
};

template <class T, policy P, sequence Keys, sequence Values, sequence Out, class Same, class Op,
          class... Init>
auto scan_by_key(const P& where, Keys&& keys, Values&& values, Out&& out, Same same, Op op,
                 Init... init) {
  using rule_type = keyed_scan<T, Same, Op, Init...>;
  return compose<reach::input, reach::input, reach::output>(
      where,
      [rule = rule_type{{std::move(same), std::move(op)}, {std::move(init)...}}](
          const auto& steps, const auto& all_keys, const auto& from, const auto& to) {
        require_length(std::ssize(from), "values", std::ssize(all_keys), "keys");
        run_scan(steps, typename rule_type::value{}, rule, operand<reach::adjacent>(all_keys),
                 input(from), output(room_in(to, std::ssize(from))));
        return std::int64_t{std::ssize(from)};
      },
      std::forward<Keys>(keys), std::forward<Values>(values), std::forward<Out>(out));
}

}  // namespace detail

/// An inclusive scan of the values that starts again with each run of keys.
template <policy P, sequence Keys, sequence Values, detail::writable_sequence Out,
          std::copy_constructible Same = std::equal_to<>, std::copy_constructible Op = std::plus<>>
auto inclusive_scan_by_key(const P& where, Keys&& keys, Values&& values, Out&& out, Same same = {},
                           Op op = {}) {
  return detail::scan_by_key<detail::value_t<Values>>(
      where, std::forward<Keys>(keys), std::forward<Values>(values), std::forward<Out>(out),
      detail::generic(std::move(same)), detail::generic(std::move(op)));
}

/// An exclusive scan of the values that starts again, from `init`, with each run of keys.
template <policy P, sequence Keys, sequence Values, detail::writable_sequence Out,
          std::semiregular T = detail::value_t<Values>,
          std::copy_constructible Same = std::equal_to<>, std::copy_constructible Op = std::plus<>>
auto exclusive_scan_by_key(const P& where, Keys&& keys, Values&& values, Out&& out, T init = {},
                           Same same = {}, Op op = {}) {
  return detail::scan_by_key<T>(where, std::forward<Keys>(keys), std::forward<Values>(values),
                                std::forward<Out>(out), detail::generic(std::move(same)),
                                detail::generic(std::move(op)), std::move(init));
}

/// Writes the first key of each run, and its values combined in the output's type. Returns the
/// number of runs.
template <policy P, sequence Keys, sequence Values, detail::writable_sequence KeysOut,
          detail::writable_sequence ValuesOut, std::copy_constructible Same = std::equal_to<>,
          std::copy_constructible Op = std::plus<>>
auto reduce_by_key(const P& where, Keys&& keys, Values&& values, KeysOut&& keys_out,
                   ValuesOut&& values_out, Same same = {}, Op op = {}) {
  using enum detail::reach;
  using rule =
      detail::keyed_reduce<detail::view_t<Keys>, detail::view_t<Values>, detail::value_t<ValuesOut>,
                           detail::generic_t<Same>, detail::generic_t<Op>>;
  return detail::compose<input, input, own, own>(
      where,
      [same, op](const auto& steps, const auto& all_keys, const auto& from, const auto& run_keys,
                 const auto& to) {
        detail::require_length(std::ssize(from), "values", std::ssize(all_keys), "keys");
        const std::int64_t room = std::min(std::ssize(run_keys), std::ssize(to));
        const std::int64_t runs = detail::run_scan(
            steps, typename rule::value{}, rule{{detail::generic(same), detail::generic(op)}, room},
            detail::operand<adjacent>(all_keys), detail::input(from),
            detail::operand<append>(run_keys.part(0, room)),
            detail::operand<append>(to.part(0, room)));
        detail::require_room(room, runs);
        return runs;
      },
      std::forward<Keys>(keys), std::forward<Values>(values), std::forward<KeysOut>(keys_out),
      std::forward<ValuesOut>(values_out));
}

}  // namespace spanwise
