#include "support.hpp"

TEST_SUITE_BEGIN("windows");

namespace {

/// The three edge rules, and then a value.
template <class Range>
auto window_with(int rule, const Range& range, const sw::radii& radius) {
  constexpr std::array rules{sw::clamp_edge, sw::wrap_edge, sw::mirror_edge};
  if (rule == 3) return sw::window(range, radius, 1000U);
  return sw::window(range, radius, rules.at(static_cast<std::size_t>(rule)));
}

std::vector<unsigned> random_grid(std::int64_t count) { return random_values(count, 0U, 999U); }

}  // namespace

TEST_CASE("steps of a stencil on a grid match one process, under every edge rule") {
  for (const auto& [rows, columns, radius] :
       {std::array{1, 5, 1}, std::array{3, 1, 7}, std::array{9, 33, 2}, std::array{150, 64, 3}}) {
    const auto step = [r = radius](auto index, auto w, auto& out) {
      out = w(-r, 0) + 3U * w(r, -1) + 5U * w(1, 1) + 7U * w(-1, 0) + sw::cast<unsigned>(index[0]);
    };
    for (int rule = 0; rule < 4; ++rule) {
      INFO("edge rule ", rule);
      const auto advance = [&, width = columns, r = radius](const auto& policy, std::int64_t height,
                                                            const std::vector<unsigned>& start) {
        sw::vector<unsigned> now(start);
        sw::vector<unsigned> next(start.size());
        for (int round = 0; round < 2; ++round) {
          sw::parallel_for(policy, sw::extent{height, width}, step, window_with(rule, now, {r, 1}),
                           next);
          swap(now, next);
        }
        const auto result = now.read();
        return std::vector(result.begin(), result.end());
      };
      const std::vector<unsigned> start = random_grid(rows * columns);
      const std::vector<unsigned> expected = advance(sw::any_policy(sw::host), rows, start);
      for_each_layout(rows, [&, width = columns](const across_any& all, share own) {
        CHECK(first_difference(advance(all, own.size, own.of(start, width)),
                               own.of(expected, width)) == -1);
      });
    }
  }
}

TEST_CASE("an ordered reduction reads two windows, and writes blocks and segments") {
  const auto body = [](auto i, auto near, auto far, auto two, auto run) {
    two[1] += near(-1) + 3U * near(1);
    run[0] += 5U * far(-20) + far(20) + sw::cast<unsigned>(i);
    return std::pair(two[1] | 1U, run[0]);
  };
  for (const std::int64_t count : {0, 2, 45, 9001}) {
    const std::vector<unsigned> values = random_grid(count);
    const auto run = [&](const auto& policy, share own) {
      const std::vector<unsigned> in = own.of(values);
      std::vector<unsigned> twos = own.of(random_grid(2 * count), 2);
      sw::vector<unsigned> runs(in);
      std::vector<int> offsets(in.size() + 1);
      std::iota(offsets.begin(), offsets.end(), 0);
      const affine result = sw::parallel_reduce(
          policy, own.size, affine{3, 5}, then, body, sw::window(in, 1, sw::wrap_edge),
          sw::window(in, 20, sw::mirror_edge), sw::blocks(twos, 2), sw::segments(runs, offsets));
      const auto written = runs.read();
      return std::tuple(result, twos, std::vector(written.begin(), written.end()));
    };
    const auto expected = run(sw::any_policy(sw::host), {0, count});
    for_each_layout(count, [&](const across_any& all, share own) {
      const auto [result, twos, runs] = run(all, own);
      CHECK(result == std::get<0>(expected));
      CHECK(first_difference(twos, own.of(std::get<1>(expected), 2)) == -1);
      CHECK(first_difference(runs, own.of(std::get<2>(expected))) == -1);
    });
  }
}

TEST_CASE("a report and the progress cover all the rows of a part of a volume") {
  const auto body = [](auto, auto w, auto& out) { out = w(-1, 1, 0) + 3 * w(1, 0, -1); };
  const std::vector<unsigned> values = random_grid(40 * 12);
  std::vector<unsigned> expected(values.size());
  sw::parallel_for(sw::host, sw::extent{40, 3, 4}, body, window_with(1, values, 1), expected);
  for (const share own : shares_of(40)) {
    sw::report report;
    std::vector<std::int64_t> progress{0};
    const auto watched = on_threads().report_to(report).on_progress(
        [&](auto done, auto all) { progress.push_back(all == own.size * 12 ? done : -1); });
    const std::vector<unsigned> in = own.of(values, 12);
    std::vector<unsigned> out(in.size());
    sw::parallel_for(watched, sw::extent{own.size, 3, 4}, body, window_with(1, in, 1), out);
    CHECK(out == own.of(expected, 12));
    CHECK(report.engines.size() == 1);
    CHECK(total(report, &sw::engine_report::items) == own.size * 12);
    CHECK(std::ranges::is_sorted(progress));
    CHECK(progress.back() == own.size * 12);
  }
}

TEST_SUITE_END();
