#include <atomic>
#include <numeric>
#include <spanwise/engine/host_pace.hpp>
#include <thread>

#include "support.hpp"

TEST_SUITE("host_threads") {
  using sw::detail::host_pace;

  TEST_CASE("each index runs once, whether the threads are awake or asleep") {
    std::mt19937 lengths(1);
    for (int call = 0; call < 300; ++call) {
      if (call % 20 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      std::vector<std::uint32_t> found(1 + lengths() % (2U << call % 17));
      std::iota(found.begin(), found.end(), 0U);
      const auto step = [](std::uint32_t x) { return (x * x + 7) % 1000003; };
      std::vector<std::uint32_t> expected(found.size());
      std::ranges::transform(found, expected.begin(), step);
      sw::transform(sw::host.threads(2 + call % 7), found, found, step);
      REQUIRE(first_difference(found, expected) == -1);
    }
  }

  TEST_CASE("the caller runs the tasks of threads that come late, and passes on what they throw") {
    for (int count = 1; count < 200; ++count) {
      std::vector<std::atomic<int>> runs(static_cast<std::size_t>(count));
      sw::detail::run_tasks(5, count, [&](std::int64_t k) { ++runs[static_cast<std::size_t>(k)]; });
      REQUIRE(std::ranges::all_of(runs, [](int each) { return each == 1; }));
      const auto fail = [&](std::int64_t k) {
        if (k == count / 2) throw std::range_error("a task");
      };
      CHECK_THROWS_AS(sw::detail::run_tasks(5, count, fail), std::range_error);
    }
  }

  TEST_CASE("one slow call does not count, unless it is long") {
    host_pace pace;
    pace.add(1e-9, 1000, 1);
    pace.add(3e-9, 1000, 1);
    CHECK(pace.item_seconds() == 1e-9);
    pace.add(4e-9, 1000, 1);
    CHECK(pace.item_seconds() == 3e-9);
    pace.add(1e-5, 1000, 1);
    CHECK(pace.item_seconds() == 1e-5);
  }

  TEST_CASE("a team that is nearly right stays") {
    host_pace pace;
    CHECK(pace.team_for(1e-6, 64) == 1);
    const int team = pace.team_for(30e-6, 64);
    pace.add(1e-9, 30000, team);
    CHECK(pace.team_for(25e-6, 64) == team);
    CHECK(pace.team_for(36e-6, 64) == team);
    CHECK(pace.team_for(60e-6, 64) > team);
    CHECK(pace.team_for(10e-6, 64) < team);
    CHECK(pace.team_for(30e-6, 3) == 3);
  }

  TEST_CASE("a team that keeps losing leaves short calls to one thread for a while") {
    host_pace pace;
    pace.add_loss(1);
    CHECK(pace.team_for(10e-6, 4) == 4);
    for (int call = 0; call < 100; ++call) pace.add_loss(5e-6);
    CHECK(pace.team_for(10e-6, 4) == 1);
    CHECK(pace.team_for(1e-3, 4) == 4);
    for (int call = 0; call < 1000; ++call) pace.add(1e-9, 10000, 1);
    CHECK(pace.team_for(10e-6, 4) == 4);
  }
}
