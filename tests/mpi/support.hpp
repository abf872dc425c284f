#pragma once

#include <span>
#include <spanwise/mpi.hpp>

#include "../support.hpp"

// Every rank makes all the data and the one-process answer, and checks its own part of that.

using across_any = sw::mpi::across_policy<true>;

inline int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return ranks;
}

inline bool is_last_rank() { return own_rank() == rank_count() - 1; }

inline auto on_threads() { return sw::mpi::across(MPI_COMM_WORLD, sw::host); }

/// This rank's rows.
struct share {
  std::int64_t first;
  std::int64_t size;

  template <class T>
  [[nodiscard]] std::vector<T> of(const std::vector<T>& all, std::int64_t row = 1) const {
    return {all.begin() + first * row, all.begin() + (first + size) * row};
  }
};

/// Even parts, random ones, everything on one rank, and parts of one row and of none in the middle.
inline std::vector<share> shares_of(std::int64_t rows) {
  const int ranks = rank_count();
  std::vector<std::int64_t> random = random_values<std::int64_t>(ranks + 1, 0, rows, 7);
  std::ranges::sort(random);
  std::vector<share> found;
  for (int pattern = 0; pattern < (ranks > 1 ? 4 : 1); ++pattern) {
    const auto start = [&](int rank) {
      if (rank == 0 || rank == ranks) return rank == 0 ? 0 : rows;
      return std::array{rows * rank / ranks, random[static_cast<std::size_t>(rank)],
                        rank > 1 ? rows : 0, std::min(rows, rows / 3 + (rank > 1 ? 1 : 0))}
          .at(static_cast<std::size_t>(pattern));
    };
    found.push_back({start(own_rank()), start(own_rank() + 1) - start(own_rank())});
  }
  return found;
}

/// Calls `test(policy, share)` for each way to cut `rows`. Ranks run different policies at once.
inline void for_each_layout(std::int64_t rows,
                            sw::detail::function_ref<void(const across_any&, share)> test) {
  const std::vector<sw::any_policy> policies{
      sw::host, sw::cpu, sw::gpu, sw::automatic,
      sw::split(sw::host, sw::cpu, sw::gpu).balance(sw::balancers::fixed{{1, 1, 1}})};
  for (const share own : shares_of(rows)) {
    for (std::size_t k = 0; k < policies.size(); ++k) {
      const std::size_t chosen = (k + static_cast<std::size_t>(own_rank())) % policies.size();
      INFO("rank ", own_rank(), ", policy ", chosen, ", rows ", own.first, " + ", own.size, " of ",
           rows);
      test(sw::mpi::across(MPI_COMM_WORLD, policies[chosen]), own);
    }
  }
}

/// x -> a x + b. Composing these is associative, and not commutative.
using affine = std::pair<std::uint32_t, std::uint32_t>;
inline constexpr auto then = [](auto f, auto g) {
  return std::pair(f.first * g.first, f.second * g.first + g.second);
};

inline std::vector<affine> random_maps(std::int64_t count) {
  std::vector<affine> maps;
  for (const std::uint32_t bits : random_values<std::uint32_t>(count, 0, ~0U))
    maps.emplace_back(bits | 1U, bits >> 3);
  return maps;
}
