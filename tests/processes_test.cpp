#include <sched.h>

#include <ctime>
#include <fstream>
#include <latch>

#include "child.hpp"
#include "scratch_folder.hpp"

TEST_SUITE_BEGIN("processes");

namespace {

using namespace std::chrono_literals;

bool sums_right(const sw::any_policy& policy, int count = 1 << 20) {
  return sw::reduce(policy, std::vector(static_cast<std::size_t>(count), 1)) == count;
}

template <class Error>
bool throws(sw::detail::function_ref<void()> action) try {
  action();
  return false;
} catch (const Error&) {
  return true;
}

/// Builds a program that no cache has seen.
template <class Policy>
auto build_anew(const Policy& policy, sw::vector<int>& x) {
  const auto salt = std::to_string(std::random_device()() / 2);
  return sw::parallel_for(
      policy, 1, sw::kernel{"kernel void k(global int* x) { *x = " + salt + "; }", "k"}, x);
}

void keep_building() {
  for (sw::vector<int> x(1);;) build_anew(sw::cpu, x);
}

/// Ends the process `DELAY` milliseconds after its build number `BUILD` has begun.
[[noreturn]] void exit_in_build() {
  alarm(60);
  while (layer().sources_given < std::stoi(std::getenv("BUILD"))) std::this_thread::sleep_for(1ms);
  std::this_thread::sleep_for(1ms * std::stoi(std::getenv("DELAY")));
  std::exit(0);
}

CHILD_CASE(exit_beside_a_thread) {
  std::thread(keep_building).detach();
  exit_in_build();
}

CHILD_CASE(exit_beside_async_calls) {
  sw::vector<int> x(1);
  const std::array calls{build_anew(sw::async(sw::cpu), x), build_anew(sw::async(sw::gpu), x)};
  exit_in_build();
}

CHILD_CASE(exit_from_a_thread) {
  std::thread(exit_in_build).detach();
  keep_building();
}

CHILD_CASE(call_from_a_destructor) {
  static struct last_user {
    sw::vector<int> on_both{1, 2, 3};
    sw::vector<int> on_device{0, 0, 0};

    ~last_user() {
      const bool works = sw::reduce(sw::automatic, on_both) == 6 &&
                         sums_right(sw::split(sw::host, sw::cpu)) &&
                         throws<sw::device_error>([&] { sums_right(sw::gpu); }) &&
                         throws<sw::device_error>([&] { static_cast<void>(on_device.read()); });
      if (!works) _exit(1);
    }
  } global;
  sw::transform(sw::gpu, global.on_both, global.on_device, [](auto v) { return 2 * v; });
  CHECK(sw::reduce(sw::gpu, global.on_device) == 12);
}

CHILD_CASE(load_and_unload) {
  const auto use_plugin = [] {
    void* const plugin = dlopen(std::getenv("SPANWISE_TEST_PLUGIN"), RTLD_NOW);
    REQUIRE(plugin != nullptr);
    CHECK(reinterpret_cast<int (*)()>(dlsym(plugin, "sum_in_plugin"))() == 100000);
    CHECK(dlclose(plugin) == 0);
  };
  std::thread(use_plugin).join();
  // Its threads are still there, so its code must be.
  CHECK(dlopen(std::getenv("SPANWISE_TEST_PLUGIN"), RTLD_NOW | RTLD_NOLOAD) != nullptr);
  use_plugin();
  CHECK(sums_right(sw::cpu));
}

CHILD_CASE(start_from_eight_threads) {
  std::latch together(8);
  std::atomic<int> right = 0;
  std::array<std::jthread, 8> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      together.arrive_and_wait();
      right += sums_right(sw::split(sw::cpu, sw::gpu)) && sw::devices().size() == 2;
    });
  }
  threads = {};
  CHECK(right == 8);
  CHECK(layer().sources_given == 2);
}

CHILD_CASE(fork_in_discovery) {
  const std::jthread discoverer([] { sw::devices(); });
  while (!sw::detail::started_opencl) std::this_thread::yield();
  CHECK(status_after_fork([] {
          return sums_right(sw::automatic) && throws<sw::no_device>([] { sums_right(sw::cpu); });
        }) == 0);
}

CHILD_CASE(fork_before_opencl) {
  CHECK(sums_right(sw::host));
  CHECK(status_after_fork([] { return sums_right(sw::split(sw::host, sw::cpu)); }) == 0);
}

CHILD_CASE(run_on_one_core) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  CHECK(sums_right(sw::host));
  CHECK(std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")) == 1);
  CHECK(sums_right(sw::cpu));
  CHECK(sums_right(sw::split(sw::host, sw::cpu, sw::gpu)));
}

}  // namespace

TEST_CASE("exit waits for a build on another thread") {
  for (const char* delay : {"DELAY=0", "DELAY=150"}) {
    INFO(std::string(delay));
    CHECK(status_of(start_child(exit_beside_a_thread, {"BUILD=1", delay})) == 0);
    CHECK(status_of(start_child(exit_beside_async_calls, {"BUILD=1", delay})) == 0);
  }
  CHECK(status_of(start_child(exit_from_a_thread, {"BUILD=2", "DELAY=20"})) == 0);
}

TEST_CASE("globals, dlopen, a cold start on many threads, an early fork and an affinity mask") {
  for (const char* name : {call_from_a_destructor, load_and_unload, start_from_eight_threads,
                           fork_in_discovery, fork_before_opencl, run_on_one_core}) {
    INFO(std::string(name));
    CHECK(status_of(start_child(name)) == 0);
  }
}

TEST_CASE("a forked child keeps host threads, and is refused its parent's devices") {
  REQUIRE((sums_right(sw::split(sw::host, sw::host, sw::cpu)) && sums_right(sw::cpu)));
  sw::vector<int> on_both{1, 2, 3};
  sw::vector<int> on_device(3);
  sw::transform(sw::gpu, on_both, on_device, [](auto v) { return v; });
  const int status = status_after_fork([&] {
    bool works = sums_right(sw::split(sw::host, sw::host));
    for (int call = 0; call < 10; ++call) works = works && sums_right(sw::automatic);
    works = works && sw::reduce(sw::automatic, on_both) == 6 &&
            throws<sw::no_device>([] { sums_right(sw::cpu); }) &&
            throws<sw::no_device>([&] { static_cast<void>(on_device.read()); });
    on_device = {};
    return works;
  });
  CHECK(status == 0);
  CHECK(sw::reduce(sw::cpu, on_device) == 6);
}

TEST_CASE("a child does not hang on what other threads were doing") {
  const sw::vector<int> shared(99, 1);
  const auto call = [&] {
    sw::report report;
    return sums_right(sw::automatic.report_to(report), 99) &&
           sw::reduce(sw::async(sw::host), std::span<const int>()).get() == 0;
  };
  const auto read_shared = [&] { static_cast<void>(sw::reduce(sw::automatic, shared)); };
  const auto keep_calling = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) call(), read_shared(), sums_right(sw::cpu, 99);
  };
  REQUIRE((call() && sums_right(sw::cpu, 99)));
  read_shared();
  const std::array threads{std::jthread(keep_calling), std::jthread(keep_calling)};
  for (int round = 0; round < 300; ++round) {
    REQUIRE(status_after_fork([&] {
              throws<sw::error>(read_shared);
              return call();
            }) == 0);
  }
}

TEST_CASE("an async call that is in flight at a fork fails in the child alone") {
  std::atomic<bool> may_end = false;
  std::vector x{0};
  auto call = sw::parallel_for(
      sw::async(sw::host), 1, [&](auto, int& y) { may_end.wait(false), y = 7; }, x);
  CHECK(status_after_fork([&] { return throws<sw::error>([&] { call.get(); }); }) == 0);
  may_end = true;
  may_end.notify_all();
  call.get();
  CHECK(x[0] == 7);
}

TEST_CASE("calls under every policy nest in a host body") {
  const sw::vector<int> ones(4097, 1);
  for_each_policy(4097, [&](const sw::any_policy& policy) {
    std::vector sums(16, 0);
    sw::parallel_for(
        sw::host.threads(4), 16,
        [&](auto i, int& sum) {
          sum = sw::reduce(policy, ones, static_cast<int>(i)) - static_cast<int>(i);
        },
        sums);
    CHECK(sums == std::vector(16, 4097));
  });
}

TEST_CASE("idle threads sleep") {
  CHECK(sums_right(sw::split(sw::host.threads(4), sw::cpu, sw::gpu)));
  CHECK(sw::reduce(sw::async(sw::host), std::span<const int>()).get() == 0);
  std::this_thread::sleep_for(100ms);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(300ms);
  CHECK(std::clock() - before < CLOCKS_PER_SEC / 100);
}

TEST_CASE("the tightest CPU quota of a group and its parents counts, in either version") {
  const scratch_folder mount;
  const auto cores = [&](const char* groups) {
    return sw::detail::quota_cores(groups, mount.path);
  };
  mount.write("a/b:c/cpu.max", "max 100000\n");
  CHECK(cores("0::/a/b:c\n") == sw::detail::no_quota);
  mount.write("a/cpu.max", "250000 100000\n");
  CHECK(cores("0::/a/b:c\n") == 3);
  mount.write("cpu.max", "1000 100000\n");
  CHECK(cores("0::/\n") == 1);
  CHECK(cores("0::/outside/the/container\n") == 1);

  mount.write("cpu/cpu.cfs_quota_us", "-1\n");
  mount.write("cpu/job/cpu.cfs_quota_us", "200000\n");
  mount.write("cpu/job/cpu.cfs_period_us", "50000\n");
  CHECK(cores("3:cpuset:/\n2:cpu,cpuacct:/job\n") == 4);
  CHECK(cores("3:cpuset:/job\n2:cpu:/\nnonsense\n") == sw::detail::no_quota);
}
