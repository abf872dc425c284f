#pragma once

#include <type_traits>
#include <utility>

#include "../memory/arguments.hpp"
#include "../policy/policy.hpp"
#include "collective.hpp"

namespace spanwise {
namespace detail::mpi {

/// Runs calls on this rank alone.
template <bool Devices>
class local_policy : public modifiable<local_policy<Devices>> {
 public:
  static constexpr bool may_use_devices = Devices;

  explicit local_policy(detail::plan made) : local_policy::modifiable(std::move(made)) {}

  /// For the steps around an algorithm's main one, which alone reports to the user.
  [[nodiscard]] local_policy unwatched() const {
    return this->with([](detail::plan& changed) {
      changed.settings.report = nullptr;
      changed.settings.progress = nullptr;
    });
  }
};

template <class Storage>
struct replicated_kind : whole_kind<Storage> {};

template <class Use>
consteval bool refuse_local_use() {
  static_assert(never<Use>,
                "spanwise: this is not distributed: sw::mpi::across runs the algorithms that "
                "docs/mpi.md lists, and cannot be put in split, async or any_policy. Pass a local "
                "policy to work on one rank's part");
  return true;
}

}  // namespace detail::mpi

namespace mpi {

/// Runs calls on all ranks of a communicator. Each distributed algorithm has an overload for it;
/// the others reach `submit` or `plan`, which do not compile.
template <bool Devices>
class across_policy : public detail::modifiable<across_policy<Devices>> {
 public:
  static constexpr bool may_use_devices = Devices;

  across_policy(MPI_Comm comm, detail::plan inner)
      : across_policy::modifiable(std::move(inner)), comm_(comm) {}

  [[nodiscard]] MPI_Comm comm() const { return comm_; }

  /// Not collective, since a rank whose vector is empty never gets here.
  void prefetch(detail::residency& data) const {
    detail::prefetch(detail::mpi::node_share::instance().narrowed(inner()), data);
  }

  [[nodiscard]] const detail::plan& plan() const {
    static_assert(detail::mpi::refuse_local_use<across_policy>());
    return inner();
  }

  template <class Task, class... Parts>
  auto submit(Parts&&... /*parts*/) const {
    static_assert(detail::mpi::refuse_local_use<Task>());
  }

  /// The inner policy, on this rank's share of its node.
  [[nodiscard]] auto local(detail::mpi::collective& call) const {
    detail::plan own;
    call.attempt([&] { own = detail::mpi::node_share::instance().narrowed(inner()); });
    return detail::mpi::local_policy<Devices>(std::move(own));
  }

 private:
  [[nodiscard]] const detail::plan& inner() const { return across_policy::modifiable::plan(); }

  MPI_Comm comm_;
};

/// Every rank of `comm` makes the same calls, each with its own part, and runs it under `inner`.
template <policy P>
auto across(MPI_Comm comm, const P& inner) {
  static_assert(P::blocks,
                "spanwise: give sw::mpi::across a blocking policy: only the calling thread may use "
                "MPI");
  return across_policy<P::may_use_devices>(comm, inner.plan());
}

/// As a read-only `whole`, for a table of which every rank has its own copy.
template <range R>
auto replicated(R&& table) {
  return detail::mpi::replicated_kind<detail::const_storage_t<R>>{
      {{detail::const_storage_of(std::forward<R>(table))}}};
}

}  // namespace mpi
}  // namespace spanwise
