#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "support.hpp"

/// A test case that runs only in a process of its own. Its name is a constant, so that starting a
/// child cannot miss it.
// NOLINTBEGIN(bugprone-macro-parentheses): the parameter is a name
#define CHILD_CASE(name)              \
  constexpr const char* name = #name; \
  TEST_CASE(#name* doctest::test_suite("children") * doctest::skip())
// NOLINTEND(bugprone-macro-parentheses)

/// `settings` are "NAME=value", and take precedence over this process's environment.
inline pid_t start_child(const std::string& test_case, std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), "env");
  settings.insert(settings.end(), {std::filesystem::read_symlink("/proc/self/exe"), "--no-skip",
                                   "--minimal", "--test-case=" + test_case});
  std::vector<char*> words(settings.size() + 1);
  std::ranges::transform(settings, words.begin(), [](std::string& word) { return word.data(); });

  pid_t child = 0;
  REQUIRE(posix_spawnp(&child, "env", nullptr, nullptr, words.data(), environ) == 0);
  return child;
}

/// 0 for a process that ended well.
inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// The status of a forked child that runs `works`, and is killed if it hangs.
inline int status_after_fork(sw::detail::function_ref<bool()> works) {
  const pid_t child = fork();
  if (child != 0) return status_of(child);
  alarm(60);
  try {
    _exit(works() ? 0 : 1);
  } catch (...) {
    _exit(2);
  }
}
