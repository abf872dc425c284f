#include <atomic>
#include <limits>
#include <set>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "support.hpp"

TEST_SUITE_BEGIN("splits");

namespace {

constexpr auto increment = [](auto, auto& y) { y += 1; };

/// Runs a call, checks that each index ran exactly once, and returns its report.
sw::report run_once_each(const sw::any_policy& policy, std::int64_t n) {
  sw::report report;
  std::vector y(static_cast<std::size_t>(n), 0);
  sw::parallel_for(policy.report_to(report), n, increment, y);
  CHECK(std::ranges::count(y, 1) == n);
  CHECK(total(report, &sw::engine_report::items) == n);
  return report;
}

template <class T>
struct always {
  T answer;
  [[nodiscard]] T next(const sw::chunk_request& /*request*/) const { return answer; }
};

}  // namespace

TEST_CASE("every balancer runs each index once") {
  const auto all = sw::split(sw::host, sw::cpu, sw::gpu, sw::gpu);
  for (const sw::split_policy& policy :
       {all.balance(sw::balancers::fixed{{1, 0, 2.5, 1}}),
        all.balance(sw::balancers::dynamic{1000}), all.balance(sw::balancers::dynamic{}),
        all.balance(sw::balancers::guided{}), all.balance(sw::balancers::queue_depth{}),
        all.balance(sw::balancers::adaptive{})}) {
    for (const std::int64_t n : awkward_lengths)
      CHECK(run_once_each(policy, n).engines.size() == 4);
  }
}

TEST_CASE("so does one whose answers are zero, negative or huge") {
  const auto pair = sw::split(sw::cpu, sw::gpu);
  for (const std::int64_t answer : {std::int64_t{0}, std::int64_t{-5}, INT64_MIN, INT64_MAX}) {
    run_once_each(pair.balance(always<std::int64_t>{answer}), 4097);
  }
  for (const double answer : {1e300, std::numeric_limits<double>::quiet_NaN()})
    run_once_each(pair.balance(always<double>{answer}), 4097);
  CHECK(run_once_each(pair.balance(always<int>{0}), 33).engines[1].items == 33);
}

TEST_CASE("fixed shares by weight, across platforms") {
  const sw::report report =
      run_once_each(sw::split(sw::host, sw::gpu).balance(sw::balancers::fixed{{1, 3}}), 1 << 16);
  CHECK(report.engines[0].name == "host");
  CHECK(report.engines[0].items == 1 << 14);
  CHECK(report.engines[1].chunks == 1);
  CHECK(report.engines[1].bytes_to_device == 3 << 16);
  CHECK(report.engines[1].bytes_from_device == 3 << 16);
  std::ostringstream printed;
  printed << report;
  CHECK(printed.str().find("host: 16384 items (25%) in 1 chunk") != std::string::npos);

  std::set<std::string> platforms;
  for (const sw::device& device : sw::devices()) platforms.insert(device.platform());
  CHECK(platforms.size() >= 2);
  const auto equally = sw::balancers::fixed(std::vector(sw::devices().size(), 1.0));
  for (const sw::engine_report& engine :
       run_once_each(sw::split(sw::devices()).balance(equally), 999).engines)
    CHECK(engine.items > 0);
}

TEST_CASE("a balancer hears of each chunk, and each call has its own copy") {
  struct listener {
    std::atomic<std::int64_t>* heard;
    std::int64_t given = 0;

    std::int64_t next(const sw::chunk_request& request) {
      if (given != request.total - request.remaining) throw std::logic_error("the count is off");
      given += 4 * request.grain;
      return 4 * request.grain;
    }
    void finished(const sw::chunk_result& result) const { *heard += result.items; }
  };
  std::atomic<std::int64_t> heard = 0;
  const auto policy = sw::split(sw::host, sw::gpu).balance(listener{&heard});
  run_once_each(policy, 8192);
  run_once_each(policy, 8192);
  CHECK(heard == 2 * 8192);
}

TEST_CASE("a balancer's exception reaches the caller") {
  struct gives_up {
    int patience;
    std::int64_t next(const sw::chunk_request& /*request*/) {
      return --patience > 0 ? 1 : throw std::range_error("no more");
    }
  };
  for (const int patience : {1, 9}) {
    CHECK_THROWS_AS(
        run_once_each(sw::split(sw::host, sw::cpu, sw::gpu).balance(gives_up{patience}), 4097),
        std::range_error);
  }
  run_once_each(sw::split(sw::host, sw::cpu, sw::gpu), 4097);
}

TEST_CASE("bad policies are refused by name") {
  check_throws<sw::argument_error>("3 weights for 2 engines", [] {
    run_once_each(sw::split(sw::host, sw::cpu).balance(sw::balancers::fixed{{1, 2, 3}}), 9);
  });
  check_throws<sw::argument_error>("not all 0",
                                   [] { static_cast<void>(sw::balancers::fixed{{0, 0}}); });
  check_throws<sw::argument_error>("positive",
                                   [] { static_cast<void>(sw::balancers::dynamic{0}); });
  check_throws<sw::argument_error>("host.threads", [] { static_cast<void>(sw::host.threads(0)); });
  check_throws<sw::argument_error>("automatic", [] { sw::split(sw::host, sw::automatic); });
  check_throws<sw::argument_error>("work_group(1000000)",
                                   [] { run_once_each(sw::gpu.work_group(1000000), 9); });
  check_throws<sw::no_device>("GPU number 99", [] { run_once_each(sw::gpu(99), 9); });
  run_once_each(sw::gpu(0), 9);
}

TEST_CASE("progress rises to the total, and a stop ends the call early") {
  static constexpr std::int64_t n = 100003;
  for_each_policy(n, [](const sw::any_policy& policy) {
    std::vector<std::int64_t> seen;
    run_once_each(policy.on_progress([&](std::int64_t done, std::int64_t all) {
      seen.push_back(all == n ? done : -1);
    }),
                  n);
    CHECK(seen.size() > 4);
    CHECK(std::ranges::is_sorted(seen));
    CHECK(seen.back() == n);

    const std::stop_source source;
    std::vector y(n, 0);
    const auto stopping = policy.stop_on(source.get_token()).on_progress([source](auto, auto) {
      std::stop_source(source).request_stop();
    });
    CHECK_THROWS_AS(sw::parallel_for(stopping, n, increment, y), sw::stopped);
    CHECK(std::ranges::count(y, 1) < n / 2);
  });
}

TEST_CASE("threads that share a kernel do not share its arguments") {
  for (const sw::any_policy& policy :
       {sw::any_policy(sw::cpu), sw::any_policy(sw::gpu),
        sw::any_policy(sw::split(sw::host, sw::cpu)), sw::automatic}) {
    std::vector sums(8, std::vector(33, 0));
    {
      std::vector<std::jthread> threads;
      threads.reserve(8);
      for (int t = 0; t < 8; ++t) {
        threads.emplace_back([&, t] {
          for (int round = 0; round < 1000; ++round)
            sw::parallel_for(
                policy, 33, [t](auto, auto& y) { y += t; }, sums[static_cast<std::size_t>(t)]);
        });
      }
    }
    for (int t = 0; t < 8; ++t)
      CHECK(sums[static_cast<std::size_t>(t)] == std::vector(33, 1000 * t));
  }
}

TEST_CASE("automatic tries the devices that a kernel is built for, and stays right") {
  const auto churn = [](auto x) {
    sw::for_(sw::like(x, 40), [&](auto) { x = x * 1664525U + 1013904223U + (x >> 7); });
    return x;
  };
  const auto x = random_values<std::uint32_t>(300000, 0, UINT32_MAX);
  std::vector<std::uint32_t> expected(x.size());
  std::ranges::transform(x, expected.begin(), churn);
  std::vector<std::uint32_t> y(x.size());
  for (const sw::any_policy& policy : {sw::any_policy(sw::cpu), sw::any_policy(sw::gpu)})
    sw::transform(policy, std::span(x).first(9), std::span(y).first(9), churn);

  std::set<std::string> tried;
  for (int call = 0; call < 20; ++call) {
    sw::report report;
    y.assign(y.size(), 0);
    sw::transform(sw::automatic.report_to(report), x, y, churn);
    REQUIRE(first_difference(y, expected) == -1);
    CHECK(report.builds == 0);
    for (const sw::engine_report& engine : report.engines) tried.insert(engine.name);
  }
  CHECK(tried.size() >= 2);
}
