#include <list>

#include "support.hpp"

TEST_SUITE_BEGIN("vectors");

namespace {

constexpr std::int64_t n = 1 << 16;
constexpr std::int64_t bytes = 4 * n;
constexpr auto twice = [](auto x) { return 2 * x; };

// It is destroyed after main returns, with its data still on a device.
sw::vector<int> global_vector;

}  // namespace

TEST_CASE("construction, copies and host access") {
  CHECK(sw::vector<int>().read().empty());
  CHECK(first_difference(sw::vector<int>(3).read(), std::vector{0, 0, 0}) == -1);
  CHECK(first_difference(sw::vector<float>(std::list{1, 2}).read(), std::vector{1.F, 2.F}) == -1);
  sw::vector<int> original{1, 2, 3};
  sw::transform(sw::gpu, original, original, twice);
  const sw::vector<int> copy = original;
  original.write()[0] = 9;
  CHECK(first_difference(copy.read(), std::vector{2, 4, 6}) == -1);
  CHECK(sw::reduce(sw::gpu, original) == 19);
  CHECK(sw::reduce(sw::gpu, sw::vector<int>(), 4) == 4);
  check_throws<sw::argument_error>("but is -2", [] { static_cast<void>(sw::vector<int>(-2)); });

  const sw::vector<std::array<short, 3>> odd_sized(999, {1, 2, 3});
  CHECK(sw::transform_reduce(sw::gpu, odd_sized, 0, std::plus{},
                             [](auto a) { return a[0] + a[2]; }) == 4 * 999);

  global_vector = sw::vector<int>(99, 1);
  CHECK(sw::reduce(sw::gpu, global_vector) == 99);
}

TEST_CASE("data stays on its device between calls") {
  sw::report report;
  const auto gpu = sw::gpu.report_to(report);
  const auto source = random_values(n, 0, 99);
  const sw::vector x(source);
  sw::vector<int> y(n);
  sw::transform(gpu, x, y, twice);
  CHECK(uploaded(report) == bytes);
  sw::transform(gpu, x, y, y, std::plus{});
  CHECK(uploaded(report) + downloaded(report) == 0);

  const int sum = 3 * std::accumulate(source.begin(), source.end(), 0);
  CHECK(sw::reduce(sw::cpu.report_to(report), y) == sum);
  CHECK(downloaded(report) == bytes);
  CHECK(sw::reduce(gpu, y) == sum);
  CHECK(uploaded(report) == 0);
  ++y.write()[5];
  CHECK(sw::reduce(gpu, y) == sum + 1);
  CHECK(uploaded(report) == bytes);
}

TEST_CASE("only what the body needs travels") {
  sw::report report;
  const auto gpu = sw::gpu.report_to(report);
  std::vector x(n, 1);
  std::vector unused(n, 1);
  std::vector y(n, 0);
  sw::parallel_for(gpu, n, [](auto, auto& a, auto&, auto& b) { b = a > 0 ? a : 7; }, x, unused, y);
  CHECK(std::pair(uploaded(report), downloaded(report)) == std::pair(bytes, bytes));
  sw::parallel_for(
      gpu, n,
      [](auto i, auto& b) {
        if (i % 2 == 0) b = 5;
      },
      y);
  CHECK(std::pair(uploaded(report), downloaded(report)) == std::pair(bytes, bytes));
  CHECK(sw::reduce(sw::cpu.report_to(report), y) == 3 * n);
  CHECK(uploaded(report) + downloaded(report) == 0);
}

TEST_CASE("prefetch places shares, swap keeps them, and chunks go where their data is") {
  sw::report report;
  const auto split =
      sw::split(sw::host, sw::gpu).balance(sw::balancers::fixed{{1, 3}}).report_to(report);
  sw::vector a(random_values(n, 0, 99));
  sw::vector<int> b(n);
  a.prefetch(split);
  sw::transform(split, a, b, twice);
  CHECK(uploaded(report) + downloaded(report) == 0);
  swap(a, b);
  sw::transform(
      sw::split(sw::gpu, sw::host).balance(sw::balancers::fixed{{3, 1}}).report_to(report), a, b,
      twice);
  CHECK(uploaded(report) + downloaded(report) == 0);
  sw::transform(sw::gpu.report_to(report), b, a, twice);
  CHECK(uploaded(report) == bytes / 4);
}

TEST_CASE("reduce_each gathers resident vectors inside the device, for one launch") {
  const std::vector vectors(11, sw::vector<int>(999, 2));
  sw::report report;
  sw::vector<int> sums(11);
  for (int call = 0; call < 2; ++call) sw::reduce_each(sw::gpu.report_to(report), vectors, sums);
  CHECK(report.engines.at(0).chunks == 1);
  CHECK(uploaded(report) == 12 * sizeof(std::int64_t));  // The offsets.
  CHECK(sums.read().back() == 1998);
}

TEST_CASE("an iterated stencil moves only its halos") {
  constexpr std::int64_t side = 256;
  const auto step = [](auto, auto w, auto& next) {
    next = 0.25F * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1));
  };
  auto expected = random_values(n, 0.F, 1.F);
  auto scratch = expected;
  sw::vector current(expected);
  sw::vector<float> next(n);
  sw::report report;
  const auto split =
      sw::split(sw::host, sw::gpu).balance(sw::balancers::fixed{{1, 1}}).report_to(report);
  for (int round = 0; round < 6; ++round) {
    sw::parallel_for(split, sw::extent{side, side}, step, sw::window(current, 1, 0.F), next);
    swap(current, next);
    if (round > 0)
      CHECK(std::pair(uploaded(report), downloaded(report)) ==
            std::pair(4 * (side + 1), 4 * (side + 1)));
    sw::parallel_for(sw::host, sw::extent{side, side}, step, sw::window(expected, 1, 0.F), scratch);
    swap(expected, scratch);
  }
  CHECK(first_difference(current.read(), expected) == -1);
}

TEST_CASE("a call that conflicts with live host access throws") {
  sw::vector<int> x(33, 1);
  for_each_policy(33, [&](const sw::any_policy& policy) {
    {
      const auto reading = x.read();
      CHECK(sw::reduce(policy, x) == 33);
      check_throws<sw::argument_error>("go out of scope",
                                       [&] { sw::transform(policy, x, x, twice); });
      check_throws<sw::argument_error>("go out of scope", [&] { static_cast<void>(x.write()); });
    }
    const auto writing = x.write();
    check_throws<sw::argument_error>("go out of scope",
                                     [&] { static_cast<void>(sw::reduce(policy, x)); });
  });
}
