#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "../algorithm/parallel_for.hpp"
#include "../algorithm/parallel_reduce.hpp"
#include "across.hpp"
#include "part_run.hpp"

namespace spanwise::detail::mpi {

template <class Kind>
inline constexpr bool is_replicated = false;
template <class Storage>
inline constexpr bool is_replicated<replicated_kind<Storage>> = true;

template <class Kind>
consteval bool is_distributed() {
  static_assert(Kind::kind != argument_kind::whole || is_replicated<Kind>,
                "spanwise: sw::whole is not distributed: use a window or accumulate, or "
                "sw::mpi::replicated for a table that every rank has");
  if constexpr (Kind::kind == argument_kind::window) return can_travel<typename Kind::plain>();
  return true;
}

/// Whether a body's views find their elements without its index, which is global.
template <class Part>
inline constexpr bool ignores_index = std::same_as<Part, array_accessor>;
template <class Inner, class F>
inline constexpr bool ignores_index<transform_accessor<Inner, F>> = ignores_index<Inner>;
template <class... Inners>
inline constexpr bool ignores_index<zip_accessor<Inners...>> = (ignores_index<Inners> && ...);
template <reach Way, class Accessor>
inline constexpr bool ignores_index<view_port<Way, Accessor>> = ignores_index<Accessor>;

template <class Body>
inline constexpr bool takes_global_indices = true;
template <class Body, class... Ports>
inline constexpr bool takes_global_indices<viewing_body<Body, Ports...>> =
    (ignores_index<Ports> && ...);

template <class... Kinds>
inline constexpr std::array<MPI_User_function*, sizeof...(Kinds)> combiners{combiner_for<Kinds>...};

/// The values that are present, combined in the order of a reduction over them.
template <class T, class Join>
std::optional<T> fold(Join join, std::span<std::optional<T>> values) {
  tree_builder<T> tree;
  std::int64_t count = 0;
  for (std::optional<T>& value : values) {
    if (!value) continue;
    tree.push(join, {count, count + 1}, std::move(*value));
    ++count;
  }
  return count > 0 ? std::optional(tree.finish(join)) : std::nullopt;
}

/// What an algorithm does with a part.
enum class use : std::uint8_t {
  reads,    // Nothing changes, so ranks need not hear from each other before they start.
  writes,   // The user's function sees no index.
  indexes,  // A body sees global indices.
};

/// What a distributed overload passes to the ordinary algorithm. It serves one call.
template <bool Devices, use Use>
class joined_policy {
 public:
  static constexpr bool may_use_devices = Devices;
  static constexpr bool blocks = true;

  explicit joined_policy(const spanwise::mpi::across_policy<Devices>& where)
      : call_(where.comm()), local_(where.local(call_)) {}

  [[nodiscard]] const detail::plan& plan() const { return local_.plan(); }

  /// A count that one rank has wrong must throw on all.
  template <extent_like Extent>
  [[nodiscard]] auto checked(const Extent& space) const {
    if constexpr (std::integral<Extent>) {
      extent made{0};
      call_.attempt([&] { made = extent{space}; });
      return made;
    } else {
      return space;
    }
  }

  template <class Task, class... Parts>
  auto submit(Parts&&... parts) const {
    Task work(std::forward<Parts>(parts)...);
    return run(work);
  }

 private:
  template <class Body, class... Kinds>
  static consteval bool can_run() {
    static_assert(Use != use::indexes || takes_global_indices<Body>,
                  "spanwise: views::iota, strided and grid are not distributed beside a global "
                  "index: pass ranges, or use for_each, transform or transform_reduce");
    return (is_distributed<Kinds>() && ...);
  }

  template <bool Recordable, std::size_t Rank, class Body, class... Kinds>
  void run(map_job<Recordable, Rank, Body, Kinds...>& work) const {
    static_assert(can_run<Body, Kinds...>());
    const std::int64_t items = work.space.count();
    part_run own(call_, plan(), work, Use == use::indexes, combiners<Kinds...>);
    const double seconds = own.run([&](const detail::plan& chosen, phase) { work.run(chosen); });
    call_.agree();
    own.deliver_accumulations();
    call_.speed().add(&type_tag<decltype(work)>, items, seconds);
  }

  template <bool Recordable, std::size_t Rank, class T, class Op, class Body, class... Kinds>
  T run(reduce_job<Recordable, Rank, T, Op, Body, Kinds...>& work) const {
    static_assert(can_run<Body, Kinds...>());
    const auto join = [&](T left, T right) {
      return work.joined(std::move(left), std::move(right));
    };
    const std::int64_t items = work.space.count();
    std::optional<part_run> own;
    std::optional<T> value;
    double seconds = 0;
    if constexpr (Use != use::reads) {
      std::array<std::optional<T>, 3> roots;
      own.emplace(call_, plan(), work, Use == use::indexes, combiners<Kinds...>);
      seconds = own->run(
          [&](const detail::plan& chosen, phase which) { roots[which] = work.root(chosen); });
      call_.attempt([&] { value = fold<T>(join, roots); });
    } else {
      const double start = now();
      call_.attempt([&] { value = work.root(plan()); });
      seconds = now() - start;
    }
    std::vector<std::optional<T>> values = call_.gather(value);
    if (own) own->deliver_accumulations();
    call_.speed().add(&type_tag<decltype(work)>, items, seconds);
    // All ranks fold the same values, so they get the same bits, or the same exception.
    return work.after_init(fold<T>(join, values));
  }

  mutable collective call_;
  local_policy<Devices> local_;
};

template <use Use, bool Devices>
auto joined(const spanwise::mpi::across_policy<Devices>& where) {
  return joined_policy<Devices, Use>(where);
}

}  // namespace spanwise::detail::mpi
