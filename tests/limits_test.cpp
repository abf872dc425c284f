#include <malloc.h>

#include <fstream>

#include "child.hpp"

TEST_SUITE_BEGIN("limits");

namespace {

/// The most memory that this process has had at once, in bytes.
std::int64_t peak_memory() {
  const std::string status = sw::detail::file_contents("/proc/self/status");
  return std::stoll(status.substr(status.find("VmHWM:") + 6)) << 10;
}

/// Counts the operations that a body asks for before it is refused, in place of their time.
std::int64_t steps = 0;

template <class F>
void check_refused_early(const char* cure, F function) {
  INFO(std::string(cure));
  std::vector x{3, 1, 2};
  steps = 0;

  check_throws<sw::body_error>(cure, [&] { sw::transform(sw::cpu, x, x, function); });
  CHECK(steps < 20'000'000);
}

CHILD_CASE(pass_the_caps) {
  static_cast<void>(sw::devices());
  const std::int64_t before = peak_memory();
  constexpr int endless = 20'000'000;
  check_refused_early("256 paths", [](auto x) {
    for (int k = 0; k < 30000; ++k, ++steps) x ^= k;
    for (int k = 0; k < 9; ++k) x = x > k ? x : -x;
    return x;
  });
  check_refused_early("256 paths", [](auto x) {
    const auto is_positive = x > 0;
    while (steps < endless && is_positive) ++steps;
    return x;
  });
  check_refused_early("131072", [](auto x) {
    for (int k = 0; k < endless; ++k) sw::for_(x, [&](auto j) { x ^= j, ++steps; });
    return x;
  });
  check_refused_early("131072", [](auto x) {
    for (int k = 0; k < endless; ++k) sw::if_(x > k, [&] { --x, ++steps; });
    return x;
  });
  check_refused_early("131072", [](auto x) {
    std::vector<decltype(x)> kept;
    for (int k = 0; k < endless; ++k, ++steps) kept.push_back(x);
    return x;
  });
  check_refused_early("steps", [](auto x) {
    std::vector kept(50000, x);
    for (int k = 0; k < endless; ++k) sw::if_(x > k, [&] { --x, steps += 50000; });
    return x;
  });
  CHECK(peak_memory() - before < 100 << 20);
}

CHILD_CASE(stream_ten_times_the_device) {
  const auto twice = [](auto v) { return 2 * v; };
  const auto split = sw::split(sw::host, sw::gpu).balance(sw::balancers::dynamic{1 << 21});
  std::vector x(10 * layer_control::gpu_memory / 4, 1);
  const std::span tenth = std::span(x).first(x.size() / 10);
  sw::transform(split, tenth, tenth, twice);
  CHECK(sw::reduce(sw::gpu, tenth) == 2 * std::ssize(tenth));
  const std::int64_t before = peak_memory();
  sw::transform(split, x, x, twice);
  CHECK(sw::reduce(sw::gpu, x) == 22 * std::ssize(tenth));
  CHECK(peak_memory() - before < 8 << 20);
}

}  // namespace

CHILD_CASE(measure_scratch) {
  const auto scratch_over_input = [](auto element, std::int64_t bytes, auto call) {
    using type = decltype(element);
    const auto values = random_values<type>(bytes / std::int64_t{sizeof(type)}, 0, 200);
    sw::vector<type> x(values);
    sw::vector<type> few(99);
    call(few);
    x.prefetch(sw::gpu);
    const std::int64_t before = layer().gpu_bytes_allocated;
    call(x);
    return static_cast<double>(layer().gpu_bytes_allocated - before) / static_cast<double>(bytes);
  };
  const auto scan = [](auto& x) { sw::inclusive_scan(sw::gpu, x, x); };
  const auto select = [](auto& x) {
    static_cast<void>(sw::remove_if(sw::gpu, x, [](auto v) { return v > 99; }));
  };
  const auto sort = [](auto& x) { sw::sort(sw::gpu, x); };
  // Each size is too far from the others to get their buffers from the pool.
  CHECK(scratch_over_input(0, 6 << 20, scan) <= 0.02);
  CHECK(scratch_over_input(0, 8 << 20, select) <= 0.02);
  for (const double ratio :
       {scratch_over_input(0, 3 << 20, sort), scratch_over_input(std::uint8_t{}, 4 << 20, sort)})
    CHECK((ratio >= 1 && ratio <= 1.1));
}

TEST_CASE("scans, selections and sorts take little scratch memory") {
  CHECK(status_of(start_child(measure_scratch)) == 0);
}

TEST_CASE("a body past a cap is refused early, and in little memory") {
  CHECK(status_of(start_child(pass_the_caps)) == 0);
}

TEST_CASE("ten times the data takes no more memory beside it") {
  CHECK(status_of(start_child(stream_ten_times_the_device)) == 0);
}

TEST_CASE("sizes past 2^62 are refused, however they are reached") {
  constexpr std::int64_t big = std::int64_t{1} << 32;
  const auto refused = [](sw::detail::function_ref<void()> action) {
    check_throws<sw::argument_error>("2^62", action);
  };
  const auto nothing = [](auto) {};
  refused([&] { sw::parallel_for(sw::host, UINT64_MAX, nothing); });
  refused([&] { sw::parallel_for(sw::host, -1, nothing); });
  refused([&] { static_cast<void>(sw::extent{big, big}); });
  refused([&] { static_cast<void>(sw::extent{big, 0, big}); });
  refused([&] { static_cast<void>(sw::extent{1 << 21, 1 << 21, (1 << 20) + 1}); });
  refused([&] { static_cast<void>(sw::vector<double>(big << 28)); });
  refused([&] {
    sw::parallel_for(sw::cpu, sw::ndrange{.global = {big, big}},
                     sw::kernel{"kernel void k() {}", "k"});
  });
  std::vector x(4, 0);
  check_throws<sw::argument_error>("blocks of", [&] {
    sw::parallel_for(sw::host, 4, [](auto, auto) {}, sw::blocks(x, big << 30));
  });
  check_throws<sw::error>("no room", [] { static_cast<void>(sw::vector<char>(big << 30).read()); });
}

TEST_CASE("memory is flat over 100,000 calls") {
  sw::report report;
  const std::array<sw::any_policy, 5> policies{
      sw::host, sw::automatic, sw::cpu.report_to(report), sw::gpu,
      sw::split(sw::host, sw::gpu).balance(sw::balancers::fixed{{1, 1}})};
  std::vector plain(99, 0);
  const auto make_calls = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      for (const sw::any_policy& policy : policies) {
        sw::vector<int> resident(99, round);
        const auto add = [round](auto, auto x, auto& y) { y = x + round; };
        sw::parallel_for(policy, 99, add, resident, plain);
        if (sw::reduce(sw::async(policy), plain).get() != 2 * 99 * round) FAIL("round ", round);
      }
    }
    const auto heap = mallinfo2();
    return std::pair(static_cast<std::int64_t>(heap.uordblks + heap.hblkhd),
                     layer().live_objects.load());
  };
  const auto [bytes_before, objects_before] = make_calls(500);
  const auto [bytes, objects] = make_calls(10000);

  CHECK(bytes - bytes_before < 50'000);
  CHECK(objects == objects_before);
}
