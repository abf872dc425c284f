#pragma once

#include <cstddef>
#include <cstdint>

#include "../memory/kinds.hpp"
#include "collective.hpp"

namespace spanwise::detail::mpi {

/// The library's own rule as an MPI operation. The built-in sum of Open MPI 4.1 saturates narrow
/// integers on some processors, where ours wraps.
template <class Kind>
inline constexpr MPI_User_function* combiner_for = nullptr;
template <class Storage, accumulation Rule>
inline constexpr MPI_User_function* combiner_for<accumulate_kind<Storage, Rule>> =
    [](void* from, void* into, int* count, MPI_Datatype* /*type*/) {
      rule_for<Rule, typename Storage::element>().combine(
          static_cast<std::byte*>(into), static_cast<const std::byte*>(from), *count);
    };

/// Takes the place of an `accumulate` range during a call, so that what the range held counts once.
class contributions {
 public:
  contributions(argument& target, MPI_User_function* combiner)
      : target_(target), combiner_(combiner), amounts_(target.bytes(target.data.size)) {
    target_.use = {.needs_values = true, .writes = true};  // Even if only other ranks add.
    traffic unreported;
    fetch(target_, nullptr, target.all(), unreported);
    fill_host(amounts_.data(), target.bytes(target.data.size), target.rule->identity);
    target.data = {.borrowed = amounts_.data(), .size = target.data.size};
  }

  /// Combines all ranks' amounts into this rank's range.
  void deliver(const collective& call) const {
    const byte_type element({0, target_.bytes(1)});
    MPI_Op rule = MPI_OP_NULL;
    check(MPI_Op_create(combiner_, 1, &rule));
    for (interval rest = target_.all(); !rest.empty();) {
      const interval block = rest.take(block_bytes / target_.bytes(1));
      check(MPI_Allreduce(MPI_IN_PLACE, amounts_.data() + target_.bytes(block.first),
                          static_cast<int>(block.size()), element.get(), rule, call.comm()));
    }
    MPI_Op_free(&rule);
    target_.rule->combine(target_.data.host(), amounts_.data(), target_.data.size);
    mark_written(target_, nullptr, target_.all());
  }

 private:
  argument target_;  // As the user gave it.
  MPI_User_function* combiner_;
  buffer amounts_;
};

}  // namespace spanwise::detail::mpi
