// Scans, selections and sorts on a GPU that is small, that has small groups, or that fails.

#include <ranges>

#include "support.hpp"

namespace {

constexpr auto is_even = [](auto x) { return x % 2 == 0; };

void check_orderings(const sw::any_policy& policy, std::int64_t n) {
  const auto in = random_values(n, 0, 99);
  std::vector<int> expected(n);
  std::vector<int> out(n);
  sw::inclusive_scan(policy, in, out);
  std::inclusive_scan(in.begin(), in.end(), expected.begin());
  CHECK(first_difference(out, expected) == -1);

  out = expected = in;
  out.resize(sw::remove_if(policy, out, is_even));
  std::erase_if(expected, is_even);
  CHECK(first_difference(out, expected) == -1);

  out = expected = in;
  sw::sort(policy, out);
  std::ranges::sort(expected);
  CHECK(first_difference(out, expected) == -1);
}

}  // namespace

TEST_SUITE("small_groups") {
  TEST_CASE("scans, selections and sorts fit any limit on the group size") {
    check_orderings(sw::gpu, 5000);
  }
}

TEST_SUITE("discrete_gpu") {
  TEST_CASE("scans and selections go through in pieces, and a sort says that it does not fit") {
    constexpr std::int64_t n = layer_control::gpu_memory / 4 + 5;
    sw::report report;
    check_orderings(sw::gpu.report_to(report), n);
    REQUIRE(report.notes.size() == 1);
    CHECK(report.notes[0].find("no room") != std::string::npos);

    const auto keys = sw::views::transform(sw::views::iota(0, n), [](auto i) { return i / 1000; });
    std::vector<std::int64_t> run_keys(n / 1000 + 1);
    std::vector<int> sums(run_keys.size());
    sw::reduce_by_key(sw::gpu, keys, std::vector(n, 1), run_keys, sums);
    std::vector expected(sums.size(), 1000);
    expected.back() = n % 1000;
    CHECK(sums == expected);
    CHECK(first_difference(run_keys, std::views::iota(0, std::ssize(sums))) == -1);
  }

  TEST_CASE("resident data stays on the device, and scratch memory is reused") {
    const sw::vector<int> in(random_values(100000, 0, 99));
    sw::vector<int> out(in.size());
    const auto round = [&] {
      sw::inclusive_scan(sw::gpu, in, out);
      sw::sort(sw::gpu, out);
      static_cast<void>(sw::remove_if(sw::gpu, out, is_even));
    };
    for (int k = 0; k < 3; ++k) round();
    const std::int64_t buffers = layer().gpu_buffers_created;
    const std::int64_t moved = layer().bytes_uploaded + layer().bytes_downloaded;
    for (int k = 0; k < 20; ++k) round();
    CHECK(layer().gpu_buffers_created - buffers == 0);
    CHECK(layer().bytes_uploaded + layer().bytes_downloaded - moved < 20 * 2000);
  }

  TEST_CASE("whichever call fails, the answer is right or the algorithm throws") {
    check_orderings(sw::gpu, 5000);
    layer().how = failure::dropped_command;
    int errors = 0;
    for (int call = 1; layer().calls_to_failure.exchange(call) <= 0; call += 3) {
      try {
        check_orderings(sw::gpu, 5000);
      } catch (const sw::device_error&) {
        ++errors;
      }
    }
    layer().calls_to_failure = 0;
    CHECK(errors > 10);
    check_orderings(sw::gpu, 5000);
  }

  TEST_CASE("a split sorts elsewhere when the device that it tries fails") {
    const auto in = random_values(100000, 0U, ~0U);
    std::vector<unsigned> expected = in;
    std::ranges::sort(expected);
    sw::report report;
    layer().how = failure::lost_device;
    layer().calls_to_failure = 30;
    for (int round = 0; round < 5 && !layer().is_lost; ++round) {
      std::vector<unsigned> keys = in;
      sw::sort(sw::split(sw::host, sw::gpu).report_to(report), keys);
      CHECK(first_difference(keys, expected) == -1);
    }
    CHECK(layer().is_lost.exchange(false));
    REQUIRE(report.notes.size() == 2);
    CHECK(report.notes[1].find("ran again elsewhere") != std::string::npos);
  }
}
