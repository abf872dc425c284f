#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include "across.hpp"
#include "host_elements.hpp"

namespace spanwise {
namespace mpi {

/// A rank's rows among those of all ranks.
struct part {
  std::int64_t first = 0;
  std::int64_t size = 0;
  std::int64_t total = 0;
};

struct rebalance_options {
  std::int64_t row = 1;          ///< Elements that stay together: a grid's row, or a block.
  std::optional<double> rate{};  ///< This rank's speed in any unit, in place of the measured one.
};

}  // namespace mpi

namespace detail::mpi {

template <class V>
inline constexpr bool is_resizable = is_resident_vector<V>;
template <class T, class Allocator>
inline constexpr bool is_resizable<std::vector<T, Allocator>> = !std::same_as<T, bool>;

/// Shares of `total` in proportion to the rates. A rank with no rate counts as an average one.
inline boundaries share_by_rate(std::int64_t total,
                                const std::vector<std::optional<double>>& rates) {
  long double sum = 0;
  long double known = 0;
  for (const std::optional<double>& rate : rates) {
    sum += rate.value_or(0);
    known += rate ? 1 : 0;
  }
  const long double average = sum > 0 ? sum / known : 1;
  sum += average * (static_cast<long double>(rates.size()) - known);
  if (sum == 0) throw argument_error("rebalance needs a rate above 0 on some rank");
  boundaries parts;
  long double reached = 0;
  for (const std::optional<double>& rate : rates) {
    reached += rate ? *rate : average;
    const std::int64_t end = std::llround(static_cast<long double>(total) * (reached / sum));
    parts.append((&rate == &rates.back() ? total : std::min(end, total)) - parts.total());
  }
  return parts;
}

/// The old and new boundaries of one `rebalance`.
class move_plan {
 public:
  /// `lengths` are those of this rank's vectors.
  move_plan(collective& call, const spanwise::mpi::rebalance_options& options,
            std::span<const std::int64_t> lengths)
      : call_(call), row_(options.row) {
    call.attempt([&] { check_arguments(options, lengths); });
    const double measured = call.speed().rate();
    const offer own{lengths[0], row_, options.rate.value_or(measured > 0 ? measured : unknown)};
    std::vector<std::optional<double>> rates;
    const auto offers = call.gather(std::optional(own));
    for (const std::optional<offer>& each : offers) {
      if (each->row != offers[0]->row)
        throw argument_error("give rebalance one length of row on all ranks");
      before_.append(each->length / row_);
      rates.push_back(each->rate == unknown ? std::nullopt : std::optional(each->rate));
    }
    after_ = share_by_rate(before_.total(), rates);
  }

  [[nodiscard]] spanwise::mpi::part own() const {
    return {after_.of(call_.rank()).first, after_.of(call_.rank()).size(), after_.total()};
  }

  void move(const void* from, void* to, std::size_t element_size) const {
    call_.exchange(from, overlaps(before_, after_), to, overlaps(after_, before_),
                   row_ * static_cast<std::int64_t>(element_size));
  }

 private:
  static constexpr double unknown = -1;

  struct offer {
    std::int64_t length;
    std::int64_t row;
    double rate;
  };

  static void check_arguments(const spanwise::mpi::rebalance_options& options,
                              std::span<const std::int64_t> lengths) {
    if (options.row < 1 || lengths[0] % options.row != 0) {
      throw argument_error(
          text("a vector of ", lengths[0], " elements is not made of rows of ", options.row));
    }
    if (std::ranges::count(lengths, lengths[0]) != std::ssize(lengths))
      throw argument_error("the vectors of one rebalance must have one length");
    if (options.rate && (!std::isfinite(*options.rate) || *options.rate < 0))
      throw argument_error("a rate must be finite and at least 0");
  }

  /// The rows of this rank's part in `ours` that lie in each rank's part in `theirs`.
  [[nodiscard]] std::vector<interval> overlaps(const boundaries& ours,
                                               const boundaries& theirs) const {
    const interval own = ours.of(call_.rank());
    std::vector<interval> found;
    found.reserve(call_.size());
    for (std::size_t peer = 0; peer < call_.size(); ++peer) {
      const interval rows = own & theirs.of(peer);
      found.push_back({rows.first - own.first, rows.last - own.first});
    }
    return found;
  }

  collective& call_;
  std::int64_t row_;
  boundaries before_;
  boundaries after_;
};

/// One vector on its way. It changes only in `finish`, which cannot fail.
template <class V>
class moving_vector {
 public:
  explicit moving_vector(V& target) : target_(target) {}

  void prepare(std::int64_t length) {
    next_ = V(static_cast<std::size_t>(length));
    from_ = take_to_host(target_).data();
    to_ = take_to_host(next_).data();
  }

  void finish(const move_plan& moves) {
    moves.move(from_, to_, sizeof(typename V::value_type));
    target_.swap(next_);
  }

 private:
  V& target_;
  V next_;
  const void* from_ = nullptr;
  void* to_ = nullptr;
};

}  // namespace detail::mpi

namespace mpi {

/// A `std::vector` or a `sw::vector` whose elements can travel.
template <class V>
concept movable_vector = detail::mpi::is_resizable<V> && device_value<typename V::value_type>;

/// Resizes each rank's part of the vectors, in proportion to its speed in the calls on this
/// communicator since the last `rebalance`. The joined vectors stay the same.
template <bool Devices, movable_vector... Vectors>
  requires(sizeof...(Vectors) > 0)
part rebalance(const across_policy<Devices>& where, const rebalance_options& options,
               Vectors&... vectors) {
  detail::mpi::collective call(where.comm());
  call.attempt([&] {
    std::array<const void*, sizeof...(Vectors)> addresses{&vectors...};
    std::ranges::sort(addresses);
    if (std::ranges::adjacent_find(addresses) != addresses.end())
      throw argument_error("pass each vector to rebalance once");
  });
  const detail::mpi::move_plan moves(call, options,
                                     std::array{static_cast<std::int64_t>(vectors.size())...});
  std::tuple<detail::mpi::moving_vector<Vectors>...> moving(vectors...);
  std::apply(
      [&](auto&... each) {
        call.attempt([&] { (each.prepare(moves.own().size * options.row), ...); });
        call.agree();
        (each.finish(moves), ...);
      },
      moving);
  call.speed() = {};
  return moves.own();
}

template <bool Devices, movable_vector... Vectors>
  requires(sizeof...(Vectors) > 0)
part rebalance(const across_policy<Devices>& where, Vectors&... vectors) {
  return mpi::rebalance(where, rebalance_options{}, vectors...);
}

}  // namespace mpi
}  // namespace spanwise
