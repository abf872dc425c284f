#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "../policy/execute.hpp"
#include "accumulation.hpp"
#include "halo.hpp"
#include "phase_observer.hpp"

namespace spanwise::detail::mpi {

/// The rows of a part, in their order. The ends wait for halos, and the interior does not.
enum phase : std::uint8_t { top, interior, bottom };

/// Runs one rank's part of a job whose body sees the joined grid.
class part_run {
 public:
  /// Finds the part's place. If any rank's arguments are wrong, it throws on all before any has
  /// changed data. `combiners` has an entry for each of the job's kinds.
  part_run(collective& call, const plan& chosen, job& work, bool is_indexed,
           std::span<MPI_User_function* const> combiners)
      : call_(call), chosen_(chosen), job_(work), part_(work.space), interior_{0, part_.sizes[0]} {
    // A recording needs to know only that there is a grid.
    if (is_indexed) work.in_grid.all_rows = max_count;
    call.attempt([&] { prepare(combiners); });
    join(call.gather(std::optional(describe())));
    if (is_indexed) work.in_grid = {parts_.of(call.rank()).first, parts_.total()};
  }

  /// Calls `run_job(plan, phase)` with the job set to each phase's rows. Returns the seconds that
  /// this took, without the wait for halos.
  double run(function_ref<void(const plan&, phase)> run_job) {
    std::vector<MPI_Request> requests;
    for (halo& each : halos_) each.start_exchange(call_, parts_, requests);
    const int count = static_cast<int>(requests.size());
    // Some transports send nothing until the next call of MPI.
    if (int done = 0; count > 0)
      check(MPI_Testall(count, requests.data(), &done, MPI_STATUSES_IGNORE));

    phase_observer watcher(chosen_, part_.count());
    double seconds = 0;
    const auto run_rows = [&](interval rows, phase which) {
      if (rows.empty() && (which != interior || !halos_.empty())) return;
      if (!halos_.empty()) select(rows, which);
      const double start = now();
      call_.attempt([&] {
        watcher.watch(job_.space.count(), [&](const plan& each) { run_job(each, which); });
      });
      seconds += now() - start;
    };
    run_rows(interior_, interior);
    if (count > 0) check(MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE));
    run_rows({0, interior_.first}, top);
    run_rows({interior_.last, part_.sizes[0]}, bottom);
    return seconds;
  }

  /// Collective, once all ranks have succeeded.
  void deliver_accumulations() const {
    for (const contributions& each : accumulations_) each.deliver(call_);
  }

 private:
  /// What a rank tells the others.
  struct description {
    std::int64_t rows;
    std::int64_t radius;            // The largest along the first axis.
    std::uint64_t grid = 0;         // A hash of the other axes, and of the windows.
    std::uint64_t accumulated = 0;  // A hash of those ranges' lengths.
  };

  static constexpr std::int64_t vector_elements = 16;

  [[nodiscard]] std::int64_t radius() const {
    std::int64_t largest = 0;
    for (const argument& each : job_.arguments) largest = std::max(largest, each.radius[0]);
    return largest;
  }

  void prepare(std::span<MPI_User_function* const> combiners) {
    job_.checked = chosen_.settings.checked;
    // Other ranks may use a range that this rank's recording would show to be idle.
    await_conflicts(chosen_, job_.arguments);
    validate(job_, has_device(chosen_.team()));
    if (part_.count() > 0 && radius() > 0) prepare_halos();
    auto combiner = combiners.begin();
    for (argument& each : job_.arguments) {
      if (each.kind == argument_kind::offsets) continue;
      if (*combiner != nullptr) accumulations_.emplace_back(each, *combiner);
      ++combiner;
    }
  }

  void prepare_halos() {
    const std::int64_t rows = part_.sizes[0];
    const std::int64_t depth = std::min(radius(), rows);
    const bool wraps = std::ranges::any_of(job_.arguments, [](const argument& each) {
      return each.radius[0] > 0 && each.edge == edge_rule::wrap;
    });
    // The interior starts on a vector boundary, as the part does.
    const std::int64_t step = vector_elements / std::gcd(vector_elements, part_.stride(0));
    if (wraps || call_.rank() > 0) interior_.first = std::min(round_up(depth, step), rows);
    if (wraps || call_.rank() + 1 < call_.size())
      interior_.last = std::max(interior_.first, rows - depth);
    for (argument& each : job_.arguments) {
      ranges_.push_back(each.data);
      if (each.radius[0] > 0)
        halos_.emplace_back(each, part_, interior_).prepare(std::min(each.radius[0], rows));
    }
  }

  [[nodiscard]] description describe() const {
    description own{.rows = part_.sizes[0], .radius = radius()};
    const auto mix = [](std::uint64_t& hash, std::int64_t number) {
      hash = (hash + static_cast<std::uint64_t>(number)) * 0x9E3779B97F4A7C15;
    };
    mix(own.grid, part_.sizes[1]);
    mix(own.grid, part_.sizes[2]);
    for (const argument& each : job_.arguments) {
      mix(own.grid, each.radius[0]);
      mix(own.grid, static_cast<std::int64_t>(each.edge));
      if (each.kind == argument_kind::accumulate) mix(own.accumulated, each.data.size);
    }
    return own;
  }

  void join(const std::vector<std::optional<description>>& all) {
    std::optional<std::size_t> model;  // The first rank with rows.
    bool some_part_is_thin = false;
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
      const description& each = *all[rank];
      parts_.append(each.rows);
      if (each.accumulated != all[0]->accumulated) {
        throw argument_error(text(
            "give accumulate a range of one length on all ranks: ranks 0 and ", rank, " differ"));
      }
      if (each.rows == 0) continue;
      if (!model) model = rank;
      if (each.grid != all[*model]->grid) {
        throw argument_error(text("parts join along the first axis, so ranks must agree on the ",
                                  "other axes, and on each window's radius and edge: ranks ",
                                  *model, " and ", rank, " differ"));
      }
      some_part_is_thin = some_part_is_thin || each.rows < each.radius;
    }

    if (!some_part_is_thin) return;
    // Only now is it known how many of the rows within the radius exist.
    call_.attempt([&] {
      for (halo& each : halos_) each.prepare(std::min(each.radius(), parts_.total()));
    });
    call_.agree();
  }

  void select(interval rows, phase which) {
    job_.space.sizes[0] = rows.size();
    job_.in_grid.rows_before = parts_.of(call_.rank()).first + rows.first;
    const interval indices{rows.first * part_.stride(0), rows.last * part_.stride(0)};
    for (std::size_t k = 0; k < job_.arguments.size(); ++k) {
      argument& each = job_.arguments[k];
      if (each.kind == argument_kind::window) {
        each.has_halo = true;
        each.skipped = indices.first;
      } else if (each.kind < argument_kind::segments) {
        const std::int64_t closing = each.kind == argument_kind::offsets ? 1 : 0;
        each.data = ranges_[k].slice(
            {indices.first * each.block, indices.last * each.block + closing}, each.element_size);
      }
    }
    if (which == interior) return;
    for (halo& each : halos_) each.serve(rows);
  }

  collective& call_;
  const plan& chosen_;
  job& job_;
  shape part_;
  interval interior_;
  boundaries parts_;
  std::vector<halo> halos_;
  std::vector<storage> ranges_;  // The whole part of each argument, if there are halos.
  std::vector<contributions> accumulations_;
};

}  // namespace spanwise::detail::mpi
