#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "../codegen/skeletons.hpp"
#include "../core/interval.hpp"
#include "../core/ndrange.hpp"
#include "../opencl/queue.hpp"

namespace spanwise::detail {

/// An ndrange, and how it is cut into launches: in slabs, each one group thick along one axis.
class kernel_grid {
 public:
  using sizes = std::array<std::int64_t, max_rank>;

  explicit kernel_grid(const ndrange& given)
      : rank(given.global.rank), axis(rank - 1), has_local(given.local.rank != 0) {
    const auto fits = [&](const work_sizes& other) {
      return other.rank == 0 || other.rank == rank;
    };
    if (rank == 0 || !fits(given.local) || !fits(given.offset)) {
      throw argument_error(
          "give an ndrange 1 to 3 global sizes, and as many local sizes and offsets, or none");
    }
    for (std::size_t k = 0; k < rank; ++k) {
      global[k] = given.global.values[k];
      offset[k] = given.offset.values[k];
      if (has_local) local[k] = given.local.values[k];
      if (local[k] == 0 || global[k] % local[k] != 0) {
        throw argument_error(
            text("round the global size up to a multiple of the local size: along axis ", k,
                 " they are ", global[k], " and ", local[k]));
      }
    }
    static_cast<void>(extent{global[0], global[1], global[2]});
  }

  /// The same work-items as a row-major extent.
  [[nodiscard]] shape space() const {
    shape reversed{rank, {1, 1, 1}};
    std::reverse_copy(global.begin(), global.begin() + static_cast<std::ptrdiff_t>(rank),
                      reversed.sizes.begin());
    return reversed;
  }

  /// The largest group within `limit` that divides the range, with whole warps along the first axis
  /// where it can.
  void choose_local(std::int64_t limit) {
    for (std::size_t k = 0; k < rank; ++k) {
      const std::int64_t most = std::min(k == 2 || (k == 0 && rank > 1 && global[1] >= 4)
                                             ? std::min<std::int64_t>(limit, 64)
                                             : limit,
                                         global[k]);
      local[k] = 1;
      for (std::int64_t size = 1; size <= most; ++size) {
        if (global[k] % size == 0 && (size % 32 == 0 || local[k] % 32 != 0)) local[k] = size;
      }
      limit /= local[k];
    }
  }

  /// Cuts along the slowest axis, unless that has too few groups to share and another will do.
  void choose_axis(bool keep_rows_whole) {
    for (std::size_t k = axis; k-- > 0;) {
      const bool is_better = !keep_rows_whole && groups(axis) < 32 && groups(k) > groups(axis);
      if (global[axis] == 1 || is_better) axis = k;
    }
  }

  [[nodiscard]] std::int64_t count() const { return global[0] * global[1] * global[2]; }
  [[nodiscard]] std::int64_t group_size() const { return local[0] * local[1] * local[2]; }
  [[nodiscard]] std::int64_t groups(std::size_t along) const {
    return global[along] / local[along];
  }

  /// Work-items in a slab.
  [[nodiscard]] std::int64_t slab() const { return count() == 0 ? 1 : count() / groups(axis); }

  /// What goes before the source, for launches of less than the whole range. What the spare axes
  /// cannot carry is written into it.
  [[nodiscard]] std::string prelude() const {
    const auto pass = [](bool carried, int spare_axis, std::int64_t number) {
      return carried ? text("get_global_offset(", spare_axis, ")") : text(number, "UL");
    };
    return text("#define SW_RANK ", rank, "\n#define SW_AXIS ", axis, "\n#define SW_AXIS_GROUPS ",
                pass(carries_groups(), 2, groups(axis)), "\n#define SW_AXIS_OFFSET ",
                pass(carries_offset(), 1, offset[axis]), "\n", skeleton::whole_range);
  }

  /// `with_prelude` says that the kernel was built with `prelude()`.
  [[nodiscard]] launch_grid launch_of(interval items, bool with_prelude) const {
    launch_grid grid{.rank = static_cast<cl_uint>(with_prelude ? max_rank : rank)};
    for (std::size_t k = 0; k < rank; ++k) {
      const interval along =
          k == axis ? interval{items.first / slab() * local[k], items.last / slab() * local[k]}
                    : interval{0, global[k]};
      grid.global[k] = static_cast<std::size_t>(along.size());
      grid.local[k] = static_cast<std::size_t>(local[k]);
      grid.offset[k] = static_cast<std::size_t>(offset[k] + along.first);
    }
    if (with_prelude && carries_groups()) grid.offset[2] = static_cast<std::size_t>(groups(axis));
    if (with_prelude && carries_offset()) grid.offset[1] = static_cast<std::size_t>(offset[axis]);
    return grid;
  }

  std::size_t rank;
  std::size_t axis;
  bool has_local;
  sizes global{1, 1, 1};
  sizes local{1, 1, 1};
  sizes offset{};

 private:
  static constexpr std::int64_t most_carried = std::int64_t{1} << 30;  // Some drivers keep 32 bits.

  [[nodiscard]] bool carries_groups() const { return rank < 3 && groups(axis) < most_carried; }
  [[nodiscard]] bool carries_offset() const { return rank < 2 && offset[axis] < most_carried; }
};

}  // namespace spanwise::detail
