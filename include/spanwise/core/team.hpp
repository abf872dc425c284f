#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "function_ref.hpp"

namespace spanwise::detail {

/// Whether this thread is running a user's body.
inline thread_local bool inside_body = false;

/// This thread runs users' code while it lives.
struct body_scope {
  bool outer = std::exchange(inside_body, true);
  ~body_scope() { inside_body = outer; }
};

/// What becomes of a member's task if it has not started when the caller's own has ended.
enum class attendance : std::uint8_t {
  required,  // The caller waits for it.
  covered,   // The caller runs it.
  optional   // It is dropped, since any member can finish the work of all.
};

/// Runs `task(0)` on this thread and `task(1)` to `task(size - 1)` beside it.
void run_team(int size, attendance members, function_ref<void(int)> task);

/// Runs `task(member)` on several threads, as users' code. Any member may be the only one.
inline void run_bodies(int threads, function_ref<void(int)> task) {
  run_team(threads, attendance::optional, [&](int member) {
    const body_scope scope;
    task(member);
  });
}

/// Runs `task(0)` to `task(count - 1)` as users' code. Each thread starts with the task of its own
/// number, whose data its cache may still hold.
inline void run_tasks(int threads, std::int64_t count, function_ref<void(std::int64_t)> task) {
  const int team = static_cast<int>(std::min<std::int64_t>(threads, count));
  std::atomic<std::int64_t> next = team;
  run_team(team, attendance::covered, [=, &next](int member) {
    const body_scope scope;
    for (std::int64_t k = member; k<count; k = count> team ? next++ : count) task(k);
  });
}

}  // namespace spanwise::detail
