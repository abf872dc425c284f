#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "collective.hpp"

namespace spanwise::detail::mpi {

/// Finds where to cut each rank's sorted part, so that every rank receives as many elements as it
/// has. Equal elements are ordered by rank, and then by position.
///
/// Each rank's start is searched for at once. In a round, every rank offers the middle of the
/// elements that may still lie on either side; the weighted median of the offers is the pivot, and
/// counting the elements before it settles at least a quarter of those.
class splitter_search {
 public:
  /// Compares elements that are aligned for their type.
  using less_type = function_ref<bool(const std::byte*, const std::byte*)>;

  splitter_search(collective& call, const boundaries& parts, const std::byte* sorted,
                  std::int64_t element_size, less_type less)
      : call_(call),
        parts_(parts),
        sorted_(sorted),
        size_(element_size),
        stride_(element_size + std::int64_t{sizeof(label)}),
        less_(less),
        open_(call.size(), {0, parts.of(call.rank()).size()}) {}

  /// The run of this rank's part that goes to each rank.
  std::vector<interval> run() {
    while (run_round()) {
    }
    std::vector<interval> runs(open_.size(), {0, parts_.of(call_.rank()).size()});
    for (std::size_t k = 1; k < runs.size(); ++k) runs[k - 1].last = runs[k].first = open_[k].first;
    return runs;
  }

 private:
  /// What travels beside an element. A weight of 0 stands for no element.
  struct label {
    std::int64_t weight;
    std::int64_t rank;
  };

  /// An element and a label for each rank, side by side.
  class records {
   public:
    explicit records(const splitter_search& owner)
        : size_(owner.size_),
          stride_(owner.stride_),
          bytes_(owner.open_.size() * static_cast<std::size_t>(stride_)) {}

    [[nodiscard]] std::byte* operator[](std::size_t k) {
      return bytes_.data() + static_cast<std::int64_t>(k) * stride_;
    }
    [[nodiscard]] label label_of(std::size_t k) { return from_bytes<label>((*this)[k] + size_); }

    void set(std::size_t k, const std::byte* element, label about) {
      std::memcpy((*this)[k], element, static_cast<std::size_t>(size_));
      std::memcpy((*this)[k] + size_, &about, sizeof about);
    }

    /// The elements alone, aligned.
    [[nodiscard]] buffer elements() {
      const std::int64_t count = std::ssize(bytes_) / stride_;
      buffer made(count * size_);
      for (std::int64_t k = 0; k < count; ++k)
        std::copy_n(bytes_.data() + k * stride_, size_, made.data() + k * size_);
      return made;
    }

   private:
    std::int64_t size_;
    std::int64_t stride_;
    std::vector<std::byte> bytes_;
  };

  static std::int64_t middle(interval open) { return open.first + open.size() / 2; }

  [[nodiscard]] const std::byte* nth(const std::byte* elements, std::size_t k) const {
    return elements + static_cast<std::int64_t>(k) * size_;
  }

  /// Returns whether any search was still open.
  bool run_round() {
    const std::size_t ranks = open_.size();
    const auto own_rank = static_cast<std::int64_t>(call_.rank());
    const auto stride = static_cast<int>(stride_);
    records offers(*this);
    for (std::size_t k = 1; k < ranks; ++k) {
      if (!open_[k].empty())
        offers.set(k, sorted_ + middle(open_[k]) * size_, {open_[k].size(), own_rank});
    }
    check(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, offers[0], stride, MPI_BYTE, call_.comm()));

    records pivots(*this);
    call_.attempt([&] { choose_pivot(offers, pivots); });
    check(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, pivots[0], stride, MPI_BYTE, call_.comm()));

    // Rank 0's start needs no search, so its place counts the ranks that have failed.
    std::vector<std::int64_t> before(ranks);
    call_.attempt([&] {
      const buffer elements = pivots.elements();
      for (std::size_t k = 1; k < ranks; ++k) {
        if (const label pivot = pivots.label_of(k); pivot.weight > 0)
          before[k] = count_before(nth(elements.data(), k), pivot.rank - own_rank, open_[k]);
      }
    });
    before[0] = call_.has_failed() ? 1 : 0;
    std::vector<std::int64_t> all_before(ranks);
    check(MPI_Allreduce(before.data(), all_before.data(), static_cast<int>(ranks), MPI_INT64_T,
                        MPI_SUM, call_.comm()));
    if (all_before[0] > 0) call_.agree();

    bool is_open = false;
    for (std::size_t k = 1; k < ranks; ++k) {
      const label pivot = pivots.label_of(k);
      if (pivot.weight == 0) continue;
      const std::int64_t excess = all_before[k] - parts_.of(k).first;
      if (excess >= 0) open_[k].last = before[k];
      if (excess <= 0) open_[k].first = before[k] + (excess < 0 && pivot.rank == own_rank ? 1 : 0);
      is_open = is_open || excess != 0;
    }
    return is_open;
  }

  /// A selection that stays in bounds and ends whatever the comparator answers.
  void choose_pivot(records& offers, records& pivots) const {
    const buffer elements = offers.elements();
    std::vector<std::size_t> left;
    std::int64_t half = 0;
    for (std::size_t k = 0; k < open_.size(); ++k) {
      if (offers.label_of(k).weight > 0) left.push_back(k);
      half += offers.label_of(k).weight;
    }
    half /= 2;
    while (!left.empty()) {
      const std::size_t tried = left[left.size() / 2];
      std::vector<std::size_t> lower;
      std::vector<std::size_t> higher;
      std::int64_t below = 0;
      for (const std::size_t k : left) {
        if (k == tried) continue;
        const bool is_lower =
            precedes(nth(elements.data(), k), nth(elements.data(), tried), k < tried);
        (is_lower ? lower : higher).push_back(k);
        if (is_lower) below += offers.label_of(k).weight;
      }
      const label about = offers.label_of(tried);
      if (half >= below && half < below + about.weight)
        return pivots.set(call_.rank(), offers[tried], about);
      left = half < below ? lower : higher;
      if (half >= below) half -= below + about.weight;
    }
  }

  [[nodiscard]] bool precedes(const std::byte* a, const std::byte* b, bool wins_ties) const {
    return wins_ties ? !less_(b, a) : less_(a, b);
  }

  /// How many of this rank's elements precede a pivot that comes from `ranks_later` ranks on.
  [[nodiscard]] std::int64_t count_before(const std::byte* pivot, std::int64_t ranks_later,
                                          interval open) const {
    if (ranks_later == 0) return middle(open);
    while (!open.empty()) {
      const std::int64_t tried = middle(open);
      open = precedes(sorted_ + tried * size_, pivot, ranks_later > 0)
                 ? interval{tried + 1, open.last}
                 : interval{open.first, tried};
    }
    return open.first;
  }

  collective& call_;
  const boundaries& parts_;
  const std::byte* sorted_;
  std::int64_t size_;
  std::int64_t stride_;
  less_type less_;
  std::vector<interval> open_;  // For each rank's start: the positions at which the cut may be.
};

}  // namespace spanwise::detail::mpi
