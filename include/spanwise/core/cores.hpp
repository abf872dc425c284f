#pragma once

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "file.hpp"
#include "interval.hpp"
#include "text.hpp"

namespace spanwise::detail {

inline constexpr int no_quota = std::numeric_limits<int>::max();

/// The cores that one control group's quota amounts to, in the files of either version.
inline int quota_of_group(const std::string& folder, bool is_version_2) {
  const std::string setting = is_version_2 ? file_contents(folder + "/cpu.max")
                                           : file_contents(folder + "/cpu.cfs_quota_us");
  const char* const end = setting.data() + setting.size();
  std::int64_t quota = 0;
  const char* const after = std::from_chars(setting.data(), end, quota).ptr;
  if (quota <= 0 || after == end) return no_quota;
  const std::string length =
      is_version_2 ? std::string(after + 1, end) : file_contents(folder + "/cpu.cfs_period_us");
  std::int64_t period = 0;
  std::from_chars(length.data(), length.data() + length.size(), period);
  if (period <= 0) return no_quota;
  return static_cast<int>(std::min<std::int64_t>(divide_up(quota, period), no_quota));
}

/// The tightest quota of the groups in `memberships`, which reads as /proc/self/cgroup does, and
/// of their parents. A container may show its own group as `mount` itself.
inline int quota_cores(std::string_view memberships, const std::string& mount) {
  int cores = no_quota;
  while (!memberships.empty()) {
    std::string_view line = memberships.substr(0, memberships.find('\n'));
    memberships.remove_prefix(std::min(memberships.size(), line.size() + 1));
    line.remove_prefix(line.find(':') + 1);
    const std::string_view controllers = line.substr(0, line.find(':'));
    if (!controllers.empty() && text(",", controllers, ",").find(",cpu,") == std::string::npos)
      continue;
    for (std::string_view group = line.substr(line.find(':') + 1);;
         group = group.substr(0, group.rfind('/'))) {
      if (group != "/") {
        const std::string folder = text(mount, controllers.empty() ? "" : "/cpu", group);
        cores = std::min(cores, quota_of_group(folder, controllers.empty()));
      }
      if (!group.starts_with('/')) break;
    }
  }
  return cores;
}

inline int machine_cores() {
  static const int count = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return count;
}

/// This process's share of cores that others use too; 0 if it has them all.
inline std::atomic<int> allowed_cores = 0;

/// The cores that this process may use, by its affinity mask, its CPU quota and its share.
inline int core_count() {
  static const int count = [] {
#ifdef __linux__
    cpu_set_t allowed;
    return std::min(
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : machine_cores(),
        quota_cores(file_contents("/proc/self/cgroup"), "/sys/fs/cgroup"));
#else
    return machine_cores();
#endif
  }();
  const int share = allowed_cores;
  return share > 0 ? share : count;
}

/// How many of a CPU driver's threads to keep busy. Drivers may count cores that are not ours.
inline int usable_threads(int offered) {
  return core_count() < machine_cores() ? std::min(offered, core_count()) : offered;
}

}  // namespace spanwise::detail
