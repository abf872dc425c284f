#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include "../core/stages.hpp"
#include "../policy/engines.hpp"
#include "elementwise.hpp"
#include "equal_bins.hpp"

namespace spanwise {
namespace detail {

/// The bin of an element, or `outside`.
template <class F>
struct binning_body : adaptor<F> {
  binning_body(F bin_of, std::int64_t count) : adaptor<F>(std::move(bin_of)), bins(count) {}

  static constexpr std::uint32_t outside = ~std::uint32_t{0};
  std::int64_t bins;

  template <class Index, class Element>
  auto operator()(const Index& index, Element& element) const {
    const auto bin = like(index, call_user(this->function, element));
    using type = plain_t<decltype(bin)>;
    static_assert(
        std::integral<type>,
        "spanwise: a bin is an integer: return one, or give histogram a low and a high bound");
    using wide = std::conditional_t<(sizeof(type) > 4), std::uint64_t, std::uint32_t>;
    return select(cast<wide>(bin) < static_cast<wide>(bins), cast<std::uint32_t>(bin),
                  constant<outside>);
  }

  template <class Index, class Element, class Counts>
  void operator()(const Index& index, Element& element, const Counts& counts) const {
    const auto bin = (*this)(index, element);
    if (bin != outside) counts.add(bin, constant<1>);
  }
};

template <class Walk, class HostBody>
SPANWISE_HOST_LOOP void tally_on_host(interval chunk, std::int64_t* counts, std::uint32_t bins,
                                      const Walk& walk, const HostBody& shared) {
  SPANWISE_ASSUME(!is_recording());
  HostBody body = shared;
  std::array<std::uint32_t, 128> chosen;
  // Neighbours often share a bin, and would wait for each other's counts.
  constexpr std::size_t ways = 4;
  constexpr std::uint32_t most_spread = 256;
  const bool spreads = bins <= most_spread && chunk.size() >= 8192 && chunk.size() >> 32 == 0;
  std::array<std::array<std::uint32_t, most_spread + 8>, ways> spread;
  if (spreads) spread = {};
  while (!chunk.empty()) {
    const interval part = chunk.take(chosen.size());
    body.prefetch(ahead_of(part));
    walk(part, [&](const auto& position) {
      chosen[static_cast<std::size_t>(position.index - part.first)] =
          std::min(body(position), bins);
    });
    std::size_t k = 0;
    for (; spreads && k + ways <= static_cast<std::size_t>(part.size()); k += ways) {
      for (std::size_t way = 0; way < ways; ++way) ++spread[way][chosen[k + way]];
    }
    in_stages(
        {static_cast<std::int64_t>(k), part.size()},
        [&](std::int64_t at) { return chosen[static_cast<std::size_t>(at)]; },
        [&](std::int64_t, std::uint32_t bin) { ++counts[bin]; });
  }
  for (std::size_t way = 0; spreads && way < ways; ++way) {
    for (std::uint32_t bin = 0; bin < bins; ++bin) counts[bin] += spread[way][bin];
  }
}

/// Counts into as many bins as a device's local memory holds.
template <bool Recordable, class Body, class... Kinds>
class histogram_job final : public body_job<Recordable, 1, Body, Kinds...>, tile_sink {
 public:
  histogram_job(const shape& extent, std::int64_t bins, Body body, const Kinds&... kinds)
      : histogram_job::body_job(extent, std::move(body), kinds...),
        bins_(bins),
        copies_(rule_for<accumulation::plus, std::int64_t>(), bins + 1, false) {}

  std::vector<std::int64_t> run(const plan& chosen) {
    execute(chosen, *this, history_of<tile_sink, Body, Kinds...>());
    std::vector<std::int64_t> counts(static_cast<std::size_t>(bins_ + 1));
    copies_.fold_into(reinterpret_cast<std::byte*>(counts.data()));
    counts.pop_back();  // Those outside.
    return counts;
  }

  void run_on_host(interval chunk) override {
    this->with_host_body(chunk, [&](const auto& walk, const auto& body) {
      tally_on_host(chunk, reinterpret_cast<std::int64_t*>(copies_.mine()),
                    static_cast<std::uint32_t>(bins_), walk, body);
    });
  }

 private:
  void record(tape& output) override {
    if constexpr (Recordable) {
      output.kind = skeleton_kind::histogram;
      output.result_size = sizeof(std::uint32_t);
      output.bins = std::max<std::int64_t>(256, ceil_power_of_two(bins_));
      value<std::uint32_t> bin;
      this->record_body([&](const auto& run) { bin = run(); }, [&] { record_result(bin); });
    }
  }

  tile_sink* sink() override { return this; }

  void add_tiles(std::int64_t /*first*/, std::int64_t /*tile*/, const std::byte* values,
                 std::int64_t /*count*/) override {
    auto* const counts = reinterpret_cast<std::int64_t*>(copies_.mine());
    for (std::int64_t bin = 0; bin < bins_; ++bin)
      counts[bin] += reinterpret_cast<const std::uint32_t*>(values)[bin];
  }

  std::int64_t bins_;
  host_copies copies_;
};

inline constexpr std::int64_t most_local_bins = 4096;
inline constexpr std::int64_t most_bins = std::int64_t{1} << 31;

/// `binning(bins)` makes the function from an element to its bin.
template <policy P, sequence In, sequence Counts, class Binning>
auto count_bins(const P& where, In&& in, Counts&& counts, Binning binning) {
  return compose<reach::input, reach::output>(
      where,
      [binning](const auto& steps, const auto& from, const auto& to) {
        const std::int64_t bins = std::ssize(to);
        if (bins < 1 || bins > most_bins)
          throw argument_error(text("a histogram has 1 to 2^31 bins, not ", bins));
        const binning_body body(binning(bins), bins);
        const shape space = shape_of(from.size());
        if (bins > most_local_bins) {
          temporary<value_t<Counts>> zeros(bins);
          submit_map<1>(steps, space, body, input(from), accumulate(zeros.view()));
          return copy_elements(steps, zeros.view(), to);
        }
        const std::vector<std::int64_t> found = with_leaves(
            [&]<class Body, class... Kinds>(Body tally, const Kinds&... kinds) {
              return steps.template submit<histogram_job<P::may_use_devices, Body, Kinds...>>(
                  space, bins, std::move(tally), kinds...);
            },
            space, body, input(from));
        copy_elements(host, view_of(found), to);
      },
      std::forward<In>(in), std::forward<Counts>(counts));
}

template <class S>
concept count_sequence =
    writable_sequence<S> && std::is_arithmetic_v<value_t<S>> && !std::same_as<value_t<S>, bool>;

}  // namespace detail

/// `counts[b]` becomes the number of elements for which `bin_of` is b. Other bins are left out.
template <policy P, sequence In, detail::count_sequence Counts,
          std::copy_constructible F = std::identity>
auto histogram(const P& where, In&& in, Counts&& counts, F bin_of = {}) {
  return detail::count_bins(where, std::forward<In>(in), std::forward<Counts>(counts),
                            [bin_of](std::int64_t) { return bin_of; });
}

/// Counts in bins of equal width from `low` up to `high`. Other elements are left out.
template <policy P, sequence In, detail::count_sequence Counts, number Low, number High>
  requires number<detail::value_t<In>>
auto histogram(const P& where, In&& in, Counts&& counts, Low low, High high) {
  using common = std::common_type_t<detail::value_t<In>, Low, High>;
  return detail::count_bins(
      where, std::forward<In>(in), std::forward<Counts>(counts), [low, high](std::int64_t bins) {
        if (!(static_cast<long double>(low) < static_cast<long double>(high)))
          throw argument_error("the low bound of a histogram must be below the high one");
        if constexpr (std::floating_point<common>) {
          return detail::real_bins<common>(static_cast<common>(low), static_cast<common>(high),
                                           bins);
        } else {
          // Signed and unsigned values meet in a type that holds both.
          constexpr bool is_mixed =
              std::is_unsigned_v<common> &&
              (std::is_signed_v<detail::value_t<In>> || std::is_signed_v<Low>);
          using type = std::conditional_t<is_mixed, std::int64_t, common>;
          return detail::integer_bins<type>(static_cast<type>(low), static_cast<type>(high), bins);
        }
      });
}

}  // namespace spanwise
