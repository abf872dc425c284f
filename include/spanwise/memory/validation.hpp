#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "argument.hpp"

// What is checked of a call's ranges before anything runs.

namespace spanwise::detail {

[[noreturn]] inline void refuse_length(int number, std::int64_t size, const char* unit,
                                       const shape& space, const std::string& needed) {
  throw argument_error(text("argument ", number, " has ", size, " ", unit, ", but an extent of ",
                            space.count(), " needs ", needed));
}

inline void check_length(const argument& checked, const shape& space) {
  if (checked.has_halo) return;
  const std::int64_t count = space.count();
  const std::int64_t size = checked.data.size;
  const auto refuse = [&](const std::string& needed) {
    refuse_length(checked.number, size,
                  checked.kind == argument_kind::offsets ? "offsets" : "elements", space, needed);
  };
  switch (checked.kind) {
    case argument_kind::window:
      if (checked.radius_count != 1 && checked.radius_count != space.rank) {
        throw argument_error(text("give the window in argument ", checked.number,
                                  " one radius, or one for each of the ", space.rank, " axes"));
      }
      [[fallthrough]];
    case argument_kind::element:
      if (size != count) refuse(text(count));
      break;
    case argument_kind::blocks:
      if (checked.spacing.step != 0) break;  // Its view has been checked.
      if (checked.block == 0 ? size != 0
                             : size % checked.block != 0 || size / checked.block != count) {
        refuse(text(count, " blocks of ", checked.block));
      }
      break;
    case argument_kind::offsets:
      if (size != count + 1) refuse(text(count + 1));
      break;
    default: break;
  }
}

inline claim claim_of(const argument& of) {
  if (of.data.resident != nullptr && of.data.borrowed == nullptr)
    return claim::on_object(of.data.resident, of.use.writes);
  const auto first = reinterpret_cast<std::intptr_t>(of.data.borrowed);
  return {{first, first + of.bytes(of.data.size)}, of.use.writes};
}

inline bool overlap(const argument& a, const argument& b) {
  if (a.data.resident != nullptr && a.data.resident == b.data.resident)
    return !(a.data.in_resident(a.all()) & b.data.in_resident(b.all())).empty();
  return a.data.size != 0 && b.data.size != 0 && claim_of(a).overlaps(claim_of(b).addresses);
}

/// Whether each index touches the same elements through both.
inline bool element_for_element(std::span<const argument> arguments, std::size_t j, std::size_t k) {
  const argument& a = arguments[j];
  const argument& b = arguments[k];
  if (a.data != b.data || a.kind != b.kind || a.element_size != b.element_size ||
      a.block != b.block || a.spacing != b.spacing || a.type != b.type)
    return false;
  if (a.kind == argument_kind::segments) return arguments[j - 1].data == arguments[k - 1].data;
  return a.kind == argument_kind::element || a.kind == argument_kind::blocks ||
         a.kind == argument_kind::whole;
}

inline void find_leaders(std::span<argument> arguments) {
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    arguments[k].leader = 0;
    while (arguments[k].leader < k && !element_for_element(arguments, arguments[k].leader, k))
      ++arguments[k].leader;
  }
}

/// Another argument that overlaps argument k other than element for element, or null.
inline const argument* rival_of(std::span<const argument> arguments, std::size_t k) {
  for (const argument& other : arguments) {
    const bool compacts = arguments[k].appends == appending::compacted &&
                          other.data == arguments[k].data && other.kind != argument_kind::blocks &&
                          other.follows_chunk() && other.type == arguments[k].type;
    if (other.leader != arguments[k].leader && !compacts && overlap(other, arguments[k]))
      return &other;
  }
  return nullptr;
}

[[noreturn]] inline void refuse_overlap(const argument& written, const argument& rival) {
  throw argument_error(text("write to a separate range: argument ", written.number,
                            " is written, and overlaps argument ", rival.number,
                            " other than element for element"));
}

[[noreturn]] inline void refuse_live_access(const argument& used) {
  throw argument_error(
      text("let the result of read() or write() go out of scope before this call: it conflicts "
           "with argument ",
           used.number));
}

inline void check_live_access(const argument& checked) {
  const residency* const resident = checked.data.resident;
  if (resident == nullptr) return;
  if (resident->host_writers > 0 || (checked.surely_writes && resident->host_readers > 0))
    refuse_live_access(checked);
}

inline void check_conflicts(std::span<const argument> arguments) {
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const argument& checked = arguments[k];
    if (const argument* rival = checked.surely_writes ? rival_of(arguments, k) : nullptr)
      refuse_overlap(checked, *rival);
    check_live_access(checked);
  }
}

/// Whether it matters if argument k is written, and only running or recording the body can tell.
inline bool may_conflict(std::span<const argument> arguments, std::size_t k) {
  const argument& checked = arguments[k];
  if (!checked.use.writes || checked.surely_writes) return false;
  return rival_of(arguments, k) != nullptr ||
         (checked.data.resident != nullptr && checked.data.resident->host_readers > 0);
}

}  // namespace spanwise::detail
