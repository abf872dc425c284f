#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <latch>
#include <span>
#include <stdexcept>

#include "support.hpp"

TEST_SUITE_BEGIN("async");

namespace {

constexpr auto triple = [](auto x) { return 3 * x; };
constexpr auto refuse_negative = [](auto x) {
  if (x < 0) throw std::domain_error("negative input");
  return x;
};

std::string standard_error_of(sw::detail::function_ref<void()> action) {
  std::FILE* const capture = std::tmpfile();
  const int original = dup(STDERR_FILENO);
  dup2(fileno(capture), STDERR_FILENO);
  action();
  dup2(original, STDERR_FILENO);
  close(original);
  REQUIRE(std::fseek(capture, 0, SEEK_SET) == 0);
  std::string written(256, '\0');
  written.resize(std::fread(written.data(), 1, written.size(), capture));
  std::fclose(capture);
  return written;
}

}  // namespace

TEST_CASE("a call returns at once, and calls that share only inputs overlap") {
  const std::vector x{1};
  std::vector<int> y(1);
  std::vector<int> z(1);
  std::latch all_started(3);
  const auto meet = [&](int v) { return all_started.arrive_and_wait(), v + 1; };
  auto first = sw::transform(sw::async(sw::host), x, y, meet);
  auto second = sw::transform(sw::async(sw::host), x, z, meet);
  CHECK_FALSE(first.ready());
  all_started.count_down();
  first.wait();
  CHECK(first.ready());
  const auto moved = std::move(second);
  moved.wait();
  CHECK(y[0] + z[0] == 4);
  first.get();
  check_throws<sw::error>("empty", [&] { first.get(); });
}

TEST_CASE("calls are ordered by what they read and write") {
  std::vector<sw::any_policy> policies;
  for_each_policy(9999, [&](const sw::any_policy& policy) { policies.push_back(policy); });
  const auto mix = [](auto a, auto b) { return a * 5U + b + 1U; };
  const auto run = [&](auto& ranges, auto view) {
    std::vector models(4, std::vector(9999, 1U));
    std::vector<sw::future<void>> writes;
    std::vector<std::pair<sw::future<unsigned>, unsigned>> sums;
    std::mt19937 dice(3);
    for (int call = 0; call < 200; ++call) {
      const sw::any_policy& policy = policies[dice() % policies.size()];
      const std::size_t a = dice() % 4;
      const std::size_t b = dice() % 4;
      const unsigned sum = std::accumulate(models[a].begin(), models[a].end(), 0U);
      const auto action = dice() % 12;
      if (action == 0) {
        REQUIRE(sw::reduce(policy, ranges[a]) == sum);
      } else if (action < 4) {
        sums.emplace_back(sw::reduce(sw::async(policy), ranges[a]), sum);
      } else {
        writes.push_back(sw::transform(sw::async(policy), ranges[a], ranges[b], ranges[b], mix));
        std::ranges::transform(models[a], models[b], models[b].begin(), mix);
      }
    }
    for (auto& [sum, expected] : sums) CHECK(sum.get() == expected);
    for (std::size_t k = 0; k < 4; ++k)
      CHECK(first_difference(view(ranges[k], writes), models[k]) == -1);
  };
  std::vector plain(4, std::vector(9999, 1U));
  run(plain, [](auto& range, auto& writes) { return writes.clear(), range; });
  std::vector resident(4, sw::vector<unsigned>(9999, 1U));
  run(resident, [](auto& range, auto&) { return range.read(); });
}

TEST_CASE("calls in flight upload a shared input once, and later calls see it change") {
  std::vector x(100000, 1);
  std::vector<int> y(x.size());
  std::vector<int> z(x.size());
  for (int round = 1; round <= 3; ++round) {
    std::array<sw::report, 2> reports;
    auto first = sw::parallel_for(
        sw::async(sw::gpu.report_to(reports[0])), x.size(),
        [](auto, auto v, auto& out) { out = v + 1; }, x, y);
    auto second = sw::transform(sw::async(sw::gpu).report_to(reports[1]), x, z, triple);
    first.get();
    second.get();
    CHECK(uploaded(reports[0]) + uploaded(reports[1]) == 400000);
    CHECK(y.back() + z.back() == 4 * round + 1);
    x.back() = round + 1;
  }
}

TEST_CASE("an error comes out of get(), and fails the calls that depend on it") {
  for_each_policy(33, [](const sw::any_policy& policy) {
    std::vector x(33, -1);
    std::vector y(33, 0);
    std::vector z(33, 7);
    std::vector other(33, 1);
    auto failing = sw::transform(sw::async(policy), x, y, refuse_negative);
    auto dependent = sw::transform(sw::async(policy), y, z, triple);
    auto indirect = sw::reduce(sw::async(policy), z);
    auto independent = sw::reduce(sw::async(policy), other);
    CHECK_THROWS_AS(static_cast<void>(sw::reduce(policy, y)), std::domain_error);
    CHECK_THROWS_AS(failing.get(), std::domain_error);
    CHECK_THROWS_AS(dependent.get(), std::domain_error);
    CHECK_THROWS_AS(indirect.get(), std::domain_error);
    CHECK(independent.get() == 33);
    CHECK(z == std::vector(33, 7));
    sw::transform(sw::async(policy), z, y, triple).get();
    CHECK(y == std::vector(33, 21));

    auto mismatched = sw::transform(sw::async(policy), x, std::span(y).first(5), triple);
    CHECK_THROWS_AS(mismatched.get(), sw::argument_error);
  });
}

TEST_CASE("a future that is dropped waits, and its error is not lost") {
  std::vector x(33, 2);
  static_cast<void>(sw::transform(sw::async(sw::cpu), x, x, triple));
  CHECK(x == std::vector(33, 6));
  x[3] = -1;
  const std::string written = standard_error_of(
      [&] { static_cast<void>(sw::transform(sw::async(sw::cpu), x, x, refuse_negative)); });
  CHECK(written.find("negative input") != std::string::npos);
}

TEST_CASE("a sw::vector may be swapped or destroyed while a call uses it") {
  sw::vector<int> a(100000, 1);
  sw::vector<int> b(100000);
  std::vector<sw::future<void>> steps;
  for (int step = 0; step < 5; ++step) {
    steps.push_back(sw::transform(sw::async(sw::gpu), a, b, triple));
    swap(a, b);
  }
  auto sum = sw::reduce(sw::async(sw::gpu), a);
  a = b = {};
  CHECK(sum.get() == 243 * 100000);
}
