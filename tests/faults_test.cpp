// Fails each OpenCL call of a run in turn, in each way that the test layer knows.

#include <cstdlib>
#include <filesystem>
#include <list>
#include <spanwise/opencl/context.hpp>

#include "support.hpp"

TEST_SUITE_BEGIN("faults");

namespace {

/// A device as a new process would find it. Its end frees all that the library holds for it.
class fresh_device {
 public:
  explicit fresh_device(bool is_cpu)
      : state_(sw::detail::immortal<std::list<sw::detail::device_state>>().emplace_back(
            (is_cpu ? sw::cpu.plan() : sw::gpu.plan()).team()[0].device->properties.id)) {}
  fresh_device(const fresh_device&) = delete;
  fresh_device& operator=(const fresh_device&) = delete;
  ~fresh_device() { delete state_.opened(); }

  [[nodiscard]] sw::any_policy policy() const { return sw::on(sw::device(state_)); }

 private:
  sw::detail::device_state& state_;
};

/// Engine 0 gets one third, and engine 1 the others, one at a time.
struct thirds {
  bool has_served_first = false;

  std::int64_t next(const sw::chunk_request& request) {
    return request.engine == 0 && std::exchange(has_served_first, true) ? 0 : request.total / 3;
  }
};

struct trial {
  bool must_succeed = true;
  bool fails_cpu = false;
  bool is_cold = false;
  int stride = 1;
  sw::any_policy partner = sw::host;
};

/// Gets the split, the device alone, and what starts the countdown. Says if the answer is right.
using scenario = sw::detail::function_ref<bool(const sw::any_policy&, const sw::any_policy&,
                                               sw::detail::function_ref<void()>)>;

/// Returns whether the run got as far as the call that fails.
bool fail_call(int number, failure how, const trial& setting, const fresh_device& device,
               scenario run) {
  INFO("call ", number, ", failure ", static_cast<int>(how));
  sw::report report;
  const auto split = sw::split(setting.partner, device.policy()).balance(thirds{});
  layer_control& faults = layer();
  faults.how = how;
  faults.fails_cpu = setting.fails_cpu;
  try {
    const bool is_right =
        run(split.report_to(report), device.policy(), [&] { faults.calls_to_failure = number; });
    CHECK(is_right);
    if (!report.engines.empty() && report.notes.empty())
      CHECK((report.engines[1].items > 0 && report.engines[1].chunks == 2));
  } catch (const sw::error& thrown) {
    INFO(std::string(thrown.what()));
    CHECK_FALSE(setting.must_succeed);
    CHECK(faults.calls_to_failure <= 0);
  }
  faults.is_lost = false;
  return faults.calls_to_failure.exchange(0) <= 0;
}

void fail_each_call(const trial& setting, scenario run) {
  const auto check_usable = [&](const fresh_device& device) {
    CHECK(
        run(sw::split(setting.partner, device.policy()).balance(thirds{}), device.policy(), [] {}));
  };
  check_usable(fresh_device(setting.fails_cpu));  // The partner keeps its objects.
  const std::int64_t objects = layer().live_objects;
  {
    const fresh_device warm(setting.fails_cpu);
    if (!setting.is_cold) check_usable(warm);
    for (const failure how :
         {failure::refused_call, failure::dropped_command, failure::lost_device}) {
      int number = 1;
      while (setting.is_cold ? fail_call(number, how, setting, fresh_device(setting.fails_cpu), run)
                             : fail_call(number, how, setting, warm, run))
        number += setting.stride;
      CHECK(number > 10);
      if (setting.is_cold) break;
    }
    check_usable(warm);
  }
  CHECK(layer().live_objects == objects);
}

constexpr std::int64_t n = 150000;
constexpr auto add = [](auto, auto x, auto& y) { y += x; };

std::vector<int> multiples(std::int64_t count, int factor) {
  std::vector<int> values(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = factor * static_cast<int>(i + 1);
  return values;
}

auto adding(std::int64_t count) {
  return [count, x = multiples(count, 1), expected = multiples(count, 2)](const auto& split,
                                                                          const auto&, auto arm) {
    std::vector y = x;
    arm();
    sw::parallel_for(split, count, add, x, y);
    return y == expected;
  };
}

const sw::kernel& adding_kernel() {
  static const sw::kernel made{
      "kernel void add(const global int* x, global int* y) { y[get_global_id(0)] += "
      "x[get_global_id(0)]; }",
      "add"};
  return made;
}

}  // namespace

TEST_CASE("y += x is applied exactly once") {
  fail_each_call({}, adding(n));
  fail_each_call({.stride = 37}, adding(1 << 20));
}

TEST_CASE("also when the device is new, and its program is on the disk or is not") {
  fail_each_call({.is_cold = true}, adding(999));
  fail_each_call({.is_cold = true}, [](const auto& split, const auto& alone, auto arm) {
    std::filesystem::remove_all(std::getenv("SPANWISE_CACHE_DIR"));
    return adding(999)(split, alone, arm);
  });
}

TEST_CASE("also in a reduction, which counts each index once") {
  const auto x = multiples(n, 1);
  fail_each_call({}, [&](const auto& split, const auto&, auto arm) {
    std::vector y = x;
    arm();
    const auto sum = sw::parallel_reduce(
        split, n, std::int64_t{0}, std::plus{}, [](auto, auto a, auto& b) { return b += a; }, x, y);
    return sum == n * (n + 1) && y == multiples(n, 2);
  });
}

TEST_CASE("also in blocks too large to stage, and in a user's kernel") {
  const auto x = multiples(n, 1);
  fail_each_call({}, [&](const auto& split, const auto&, auto arm) {
    std::vector y = x;
    arm();
    sw::parallel_for(
        split, 6, [](auto, auto a, auto b) { sw::for_(b.size(), [&](auto j) { b[j] += a[j]; }); },
        sw::blocks(x, n / 6), sw::blocks(y, n / 6));
    return y == multiples(n, 2);
  });
  fail_each_call({.partner = sw::cpu}, [&](const auto& split, const auto&, auto arm) {
    std::vector y = x;
    arm();
    sw::parallel_for(split, n, adding_kernel(), sw::blocks(x, 1), sw::blocks(y, 1));
    return y == multiples(n, 2);
  });
}

TEST_CASE("what a failed engine accumulated or scattered is done again") {
  constexpr std::int64_t count = 3000;
  fail_each_call({}, [&](const auto& split, const auto&, auto arm) {
    std::vector bins(10, 1);
    arm();
    sw::parallel_for(split, count, [](auto i, auto b) { b.add(i % 10, 1); }, sw::accumulate(bins));
    return bins == std::vector<int>(10, 1 + count / 10);
  });
  fail_each_call({}, [&](const auto& split, const auto&, auto arm) {
    auto y = multiples(count, 1);
    arm();
    sw::parallel_for(
        split, count, [](auto i, auto all) { all[all.size() - 1 - i] *= 3; }, sw::whole(y));
    return y == multiples(count, 3);
  });
}

TEST_CASE("where that would repeat an update, the call throws instead") {
  fail_each_call({.must_succeed = false, .fails_cpu = true}, adding(n));
  fail_each_call({.must_succeed = false}, [&](const auto& split, const auto&, auto arm) {
    std::vector bins(10, 0);
    auto y = multiples(n, 1);
    arm();
    sw::parallel_for(
        split, n, [](auto i, auto b, auto& own) { b.add(i % 10, 1), own *= 2; },
        sw::accumulate(bins), y);
    return bins == std::vector<int>(10, n / 10) && y == multiples(n, 2);
  });
}

TEST_CASE("a sw::vector is right, or reading it throws, wherever its copies were") {
  constexpr std::int64_t count = 3000;
  for (const bool is_only_on_device : {false, true}) {
    for (const bool fails_cpu : {false, true}) {
      fail_each_call({.must_succeed = false, .fails_cpu = fails_cpu},
                     [&](const auto& split, const auto& alone, auto arm) {
                       const sw::vector x(multiples(count, 1));
                       sw::vector y(multiples(count, is_only_on_device ? 0 : 1));
                       if (is_only_on_device) sw::parallel_for(alone, count, add, x, y);
                       arm();
                       sw::parallel_for(split, count, add, x, y);
                       return first_difference(y.read(), multiples(count, 2)) == -1;
                     });
    }
  }
}

TEST_CASE("no launch takes its places from what a dropped one left in a new buffer") {
  const auto x = multiples(5000, -7919);
  auto sorted = x;
  std::ranges::reverse(sorted);
  const auto drop_each_command = [&](auto run) {
    for (int number = 1;; ++number) {
      const auto on_device = [&](const auto&, const auto& alone, auto arm) {
        std::vector y = x;
        arm();
        run(alone, y);
        return y == sorted;
      };
      if (!fail_call(number, failure::dropped_command, {.must_succeed = false}, fresh_device(false),
                     on_device))
        return number;
    }
  };
  CHECK(drop_each_command([](const auto& alone, auto& y) { sw::sort(alone, y); }) > 10);
  CHECK(drop_each_command([](const auto& alone, auto& y) {
          sw::stable_sort(alone, y, [](auto a, auto b) { return a < b; });
        }) > 10);
}

TEST_CASE("the report names the failure, and progress still ends at the total") {
  sw::report report;
  std::vector<std::int64_t> announced;
  const auto split = sw::split(sw::host, sw::gpu).balance(thirds{});
  const auto watched = split.report_to(report).on_progress(
      [&](std::int64_t done, std::int64_t) { announced.push_back(done); });
  REQUIRE(adding(n)(split, sw::gpu, [] {}));
  layer().how = failure::lost_device;
  layer().fails_cpu = false;
  CHECK(adding(n)(watched, sw::gpu, [] { layer().calls_to_failure = 40; }));
  layer().is_lost = false;
  CHECK(report.notes.at(0).starts_with("Test GPU failed, so its unfinished work ran again"));
  CHECK(report.engines.at(1).items > 0);
  CHECK(total(report, &sw::engine_report::items) == n);
  CHECK(std::ranges::adjacent_find(announced, std::greater_equal{}) == announced.end());
  CHECK(announced.back() == n);
}

TEST_CASE("automatic carries on without a lost device") {
  const auto churn = [](auto, auto& y) {
    sw::for_(sw::like(y, 40), [&](auto) { y = y * 1664525U + 1013904223U + (y >> 7); });
  };
  std::vector y(9, 1U);
  sw::parallel_for(sw::gpu, y.size(), churn, y);
  y.resize(n, y[0]);
  unsigned expected = y[0];
  const auto x = multiples(999, 1);
  auto z = x;
  const auto add_first = [&](const sw::any_policy& policy, std::size_t count) {
    sw::parallel_for(policy, count, adding_kernel(), std::span(x).first(count),
                     std::span(z).first(count));
  };
  add_first(sw::automatic, 1);
  z = x;

  layer().fails_cpu = false;
  layer().is_lost = true;
  sw::report report;
  for (int call = 0; call < 20 && report.notes.empty(); ++call) {
    sw::parallel_for(sw::automatic.report_to(report), n, churn, y);
    churn(0, expected);
  }
  CHECK(report.notes.size() == 1);
  CHECK(y == std::vector(n, expected));
  add_first(sw::automatic.report_to(report), 999);
  layer().is_lost = false;
  CHECK(report.notes.size() == 1);
  CHECK(z == multiples(999, 2));
}

TEST_CASE("lost elements throw until they are overwritten, and other copies survive") {
  const sw::vector x(multiples(n, 1));
  sw::vector<int> y(n);
  sw::parallel_for(sw::gpu, n, add, x, y);
  layer().fails_cpu = false;
  layer().is_lost = true;
  check_throws<sw::device_error>("Test GPU", [&] { static_cast<void>(y.read()); });
  CHECK(x.read().back() == n);
  layer().is_lost = false;

  layer().how = failure::dropped_command;
  layer().calls_to_failure = 7;  // After five arguments and the launch, the wait.
  check_throws<sw::device_error>("Test GPU", [&] { sw::parallel_for(sw::gpu, n, add, x, y); });
  check_throws<sw::data_lost>("0 to 149999 were lost", [&] { static_cast<void>(y.read()); });
  check_throws<sw::data_lost>("Test GPU", [&] { static_cast<void>(sw::reduce(sw::host, y)); });
  sw::transform(sw::host, x, y, [](auto v) { return 5 * v; });
  CHECK(first_difference(y.read(), multiples(n, 5)) == -1);
}

TEST_CASE("when every engine fails, the first error comes out") {
  layer().fails_cpu = false;
  layer().is_lost = true;
  check_throws<sw::device_error>(
      "Test GPU", [] { static_cast<void>(adding(n)(sw::split(sw::gpu, sw::gpu), 0, [] {})); });
  layer().is_lost = false;
}
