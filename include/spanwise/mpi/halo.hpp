#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "collective.hpp"

namespace spanwise::detail::mpi {

/// The rows around both ends of a rank's part of one window, in one buffer: the rows before the
/// part, the part without its middle, and the rows after it. Rows count from the part's first.
class halo {
 public:
  /// `interior` is the rows that will not need the buffer.
  halo(argument& window, const shape& part, interval interior)
      : window_(window),
        own_(window.data),
        rows_(part.sizes[0]),
        stride_(part.stride(0)),
        interior_(interior) {}

  /// Copies the part's ends, and makes room for `reach` rows beyond each.
  void prepare(std::int64_t reach) {
    reach_ = reach;
    cut_ = {interior_.first > 0 ? interior_.first + reach : 0,
            interior_.last < rows_ ? interior_.last - reach : rows_};
    if (cut_.empty()) cut_ = {rows_, rows_};
    buffer_ = buffer(bytes(rows_ - cut_.size() + 2 * reach));
    traffic unreported;
    for (const interval end : {interval{0, cut_.first}, interval{cut_.last, rows_}}) {
      if (end.empty()) continue;
      fetch_to_host(own_, {end.first * stride_, end.last * stride_}, unreported);
      std::memcpy(at(end.first), own_.host() + bytes(end.first),
                  static_cast<std::size_t>(bytes(end.size())));
    }
  }

  /// Both sides of each message go through the same loops, so one tag keeps them in order.
  void start_exchange(const collective& call, const boundaries& parts,
                      std::vector<MPI_Request>& requests) {
    const interval own = parts.of(call.rank());
    const std::int64_t total = parts.total();
    const bool wraps = window_.edge == edge_rule::wrap;
    held_ = interval{-reach_, rows_ + reach_};
    if (!wraps) held_ = held_ & interval{-own.first, total - own.first};

    // Calls `post(rows, lap)` for the rows of `owner` that `reader` needs, as `reader` numbers
    // them.
    const auto for_each_overlap = [&](interval reader, interval owner, auto post) {
      for (const interval side : {interval{reader.first - reach_, reader.first},
                                  interval{reader.last, reader.last + reach_}}) {
        for (const std::int64_t lap : {-total, std::int64_t{0}, total}) {
          const interval rows = side & interval{owner.first + lap, owner.last + lap};
          if (!rows.empty() && (wraps || lap == 0)) post(rows, lap);
        }
      }
    };
    for (std::size_t peer = 0; peer < call.size(); ++peer) {
      if (parts.of(peer).empty()) continue;
      const auto post = [&](auto start, std::int64_t first, std::int64_t count) {
        for (interval rest{0, bytes(count)}; !rest.empty();) {
          const interval block = rest.take(block_bytes);
          check(start(at(first - own.first) + block.first, static_cast<int>(block.size()), MPI_BYTE,
                      static_cast<int>(peer), 0, call.comm(), &requests.emplace_back()));
        }
      };
      for_each_overlap(own, parts.of(peer), [&](interval rows, std::int64_t /*lap*/) {
        post(MPI_Irecv, rows.first, rows.size());
      });
      for_each_overlap(parts.of(peer), own, [&](interval rows, std::int64_t lap) {
        post(MPI_Isend, rows.first - lap, rows.size());
      });
    }
  }

  /// Points the window at the part of the buffer that `rows` reach.
  void serve(interval rows) {
    const interval reached = interval{rows.first - reach_, rows.last + reach_} & held_;
    window_.data = {.borrowed = at(reached.first), .size = reached.size() * stride_};
    window_.skipped = (rows.first - reached.first) * stride_;
  }

  [[nodiscard]] std::int64_t radius() const { return window_.radius[0]; }

 private:
  [[nodiscard]] std::int64_t bytes(std::int64_t rows) const {
    return window_.bytes(rows * stride_);
  }

  [[nodiscard]] std::byte* at(std::int64_t row) const {
    return buffer_.data() + bytes(reach_ + row - (row >= cut_.last ? cut_.size() : 0));
  }

  argument& window_;
  storage own_;
  std::int64_t rows_;
  std::int64_t stride_;
  interval interior_;
  std::int64_t reach_ = 0;
  interval cut_;   // The middle of the part.
  interval held_;  // The rows that exist.
  buffer buffer_;
};

}  // namespace spanwise::detail::mpi
