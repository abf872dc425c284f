#pragma once

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include "../core/cores.hpp"
#include "../opencl/inventory.hpp"
#include "../policy/plan.hpp"
#include "transport.hpp"

// How the ranks of one node divide its cores and GPUs.

namespace spanwise::detail::mpi {

using core_set = std::bitset<1024>;

inline core_set own_cores() {
  core_set cores;
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    for (std::size_t core = 0; core < cores.size(); ++core) cores[core] = CPU_ISSET(core, &allowed);
    return cores;
  }
#endif
  return ~cores >> (cores.size() - std::min(cores.size(), static_cast<std::size_t>(core_count())));
}

/// How many cores each rank gets. Each core goes to the poorest rank that may run on it.
inline std::vector<int> deal_cores(std::span<const core_set> allowed) {
  std::vector<int> dealt(allowed.size());
  for (std::size_t core = 0; core < core_set().size(); ++core) {
    int* poorest = nullptr;
    for (std::size_t rank = 0; rank < allowed.size(); ++rank) {
      if (allowed[rank][core] && (poorest == nullptr || dealt[rank] < *poorest))
        poorest = &dealt[rank];
    }
    if (poorest != nullptr) ++*poorest;
  }
  return dealt;
}

/// GPUs are dealt in turn, and shared if there are fewer than ranks.
constexpr bool gets_gpu(std::size_t gpu, std::size_t gpus, std::size_t rank, std::size_t ranks) {
  return gpu % ranks == rank % gpus;
}

/// This process's place on its node. The communicator with the most ranks here decides it, so that
/// all calls agree on where data lives.
class node_share {
 public:
  static node_share& instance() { return immortal<node_share>(); }

  /// Collective.
  void meet(MPI_Comm comm) {
    MPI_Comm node = MPI_COMM_NULL;
    int rank = 0;
    int ranks = 0;
    check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    check(MPI_Comm_rank(node, &rank));
    check(MPI_Comm_size(node, &ranks));
    const core_set own = own_cores();
    std::vector<core_set> allowed(static_cast<std::size_t>(ranks));
    check(MPI_Allgather(&own, sizeof own, MPI_BYTE, allowed.data(), sizeof own, MPI_BYTE, node));
    MPI_Comm_free(&node);

    const std::lock_guard lock(mutex_);
    if (allowed.size() <= ranks_) return;
    rank_ = static_cast<std::size_t>(rank);
    ranks_ = allowed.size();
    gpus_are_dealt_ = false;
    // A quota may allow fewer cores than the mask has, and the ranks share that too.
    const int usable = all_cores_ * deal_cores(allowed)[rank_] / static_cast<int>(own.count());
    allowed_cores = std::max(1, usable);
  }

  /// The plan without the GPUs of other ranks, unless it names only those.
  plan narrowed(plan chosen) {
    const auto needs_opencl = [](const engine_choice& engine) {
      return engine.from != engine_choice::source::given || engine.spec.device != nullptr;
    };
    if (!chosen.is_automatic && std::ranges::none_of(chosen.engines, needs_opencl)) return chosen;
    const std::lock_guard lock(mutex_);
    if (ranks_ == 1) return chosen;
    if (!gpus_are_dealt_) deal_gpus();
    const auto among = [](const std::vector<device>& gpus) {
      return [&gpus](const engine_choice& engine) {
        return engine.queue == nullptr && std::ranges::any_of(gpus, [&](const device& gpu) {
                 return &gpu.state() == engine.spec.device;
               });
      };
    };
    if (std::ranges::any_of(chosen.engines, among(immortal<inventory>().gpus)))
      std::erase_if(chosen.engines, among(given_away_));
    return chosen;
  }

 private:
  /// `sw::gpu` and `automatic` choose from the inventory's list, so this shortens that. Only GPUs
  /// of the best one's kind are dealt: no rank should be left with an integrated one.
  void deal_gpus() {
    std::vector<device>& own = immortal<inventory>().gpus;
    if (all_gpus_.empty()) all_gpus_ = own;
    const auto is_like_best = [&](const device& gpu) {
      const device_properties& best = all_gpus_[0].state().properties;
      return gpu.is_cpu() == best.is_cpu &&
             gpu.state().properties.shares_memory == best.shares_memory;
    };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(all_gpus_, is_like_best));
    std::vector<device> kept;
    given_away_.clear();
    for (std::size_t number = 0; const device& gpu : all_gpus_) {
      const bool is_own = !is_like_best(gpu) || gets_gpu(number++, count, rank_, ranks_);
      (is_own ? kept : given_away_).push_back(gpu);
    }
    std::ranges::rotate(kept, std::ranges::find_if(kept, is_like_best));
    if (kept != own) own.assign(kept.begin(), kept.end());
    gpus_are_dealt_ = true;
  }

  std::mutex mutex_;
  const int all_cores_ = core_count();
  std::size_t rank_ = 0;
  std::size_t ranks_ = 1;
  bool gpus_are_dealt_ = false;
  std::vector<device> all_gpus_;
  std::vector<device> given_away_;
};

}  // namespace spanwise::detail::mpi
