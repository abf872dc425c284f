// Runs the contests through Google Benchmark, and prints each contender beside the best peer.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <numeric>
#include <optional>
#include <spanwise/spanwise.hpp>

#include "algorithms.hpp"
#include "workloads.hpp"

namespace sw = spanwise;

namespace {

struct entry {
  std::string work;
  std::int64_t size;
  std::string contender;
  std::function<trial()> set_up;

  [[nodiscard]] std::string name() const {
    return work + "/" + std::to_string(size) + "/" + contender;
  }
  [[nodiscard]] bool is_ours() const { return contender.starts_with("sw"); }
};

std::vector<entry> entries;
bool all_right = true;

void run_afresh(const trial& current) {
  if (current.reset) current.reset();
  current.run();
}

/// Only one trial is alive at a time, and it lasts through its repetitions.
void measure(benchmark::State& state, const entry& measured) {
  static const entry* owner = nullptr;
  static auto& current = *new trial;
  static bool is_right = false;
  if (std::exchange(owner, &measured) != &measured) {
    current = {};
    current = measured.set_up();
    run_afresh(current);
    is_right = current.is_right();
    if (!is_right) std::printf("WRONG RESULT: %s\n", measured.name().c_str());
    const double end = sw::detail::now() + std::max(current.warm_up_seconds, 0.01);
    while (sw::detail::now() < end) run_afresh(current);
  }
  if (!is_right) {
    all_right = false;
    state.SkipWithError("wrong result");
  }
  for ([[maybe_unused]] auto iteration : state) {
    if (current.reset) {
      state.PauseTiming();
      current.reset();
      state.ResumeTiming();
    }
    current.run();
  }
}

/// Prints each contest as it ends.
class ratio_reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    std::printf("%-16s %10s  %-24s %12s %s\n", "work", "size", "contender", "microseconds",
                "best peer / this");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name != "median") continue;
      const entry& measured = *std::ranges::find(entries, run.run_name.function_name, &entry::name);
      if (!contest_.empty() &&
          (contest_[0].first->work != measured.work || contest_[0].first->size != measured.size))
        Finalize();
      contest_.emplace_back(&measured, run.GetAdjustedRealTime() / 1000);
    }
  }

  void Finalize() override {
    double best = 0;
    for (const auto& [peer, microseconds] : contest_) {
      if (!peer->is_ours()) best = best == 0 ? microseconds : std::min(best, microseconds);
    }
    for (const auto& [shown, microseconds] : contest_) {
      std::printf("%-16s %10s  %-24s %12.2f %8.2f\n", shown->work.c_str(),
                  std::to_string(shown->size).c_str(), shown->contender.c_str(), microseconds,
                  best / microseconds);
    }
    std::fflush(stdout);
    contest_.clear();
  }

 private:
  std::vector<std::pair<const entry*, double>> contest_;
};

}  // namespace

void enter(const std::string& work, std::int64_t size, const std::string& contender,
           std::function<trial()> set_up) {
  entries.push_back({work, size, contender, std::move(set_up)});
}

const std::vector<float>& samples(std::int64_t size, int seed) {
  static std::array<std::vector<float>, 2> cache;
  std::vector<float>& values = cache.at(static_cast<std::size_t>(seed));
  if (std::ssize(values) == size) return values;
  values = std::vector<float>(static_cast<std::size_t>(size));
  sw::parallel_for(
      sw::host, size,
      [seed](std::int64_t i, float& value) {
        auto bits = static_cast<std::uint64_t>(2 * i + seed + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 29)) * 0xD6E8FEB86659FD93U;
        value = static_cast<float>(bits >> 40) * 0x1p-24F;
      },
      values);
  return values;
}

bool is_mandelbrot(const std::vector<int>& picture) {
  int differing = 0;
  for (std::size_t i = 0; i < picture.size(); i += 1009)
    differing += picture[i] != escape_time(static_cast<std::int64_t>(i), picture_side) ? 1 : 0;
  return differing < 40;
}

bool is_sum(float actual, std::int64_t size, bool dot) {
  static std::map<std::pair<std::int64_t, bool>, double> known;
  double& exact = known[{size, dot}];
  const std::vector<float>& x = samples(size);
  if (exact == 0)
    exact = dot ? std::inner_product(x.begin(), x.end(), samples(size, 1).begin(), 0.0)
                : std::accumulate(x.begin(), x.end(), 0.0);
  return is_close(actual, exact, 1e-3);
}

bool is_heat_step(const float* actual, std::int64_t side) {
  const std::vector<float>& grid = samples(side * side);
  const auto at = [&](std::int64_t row, std::int64_t column) {
    return grid[static_cast<std::size_t>(std::clamp<std::int64_t>(row, 0, side - 1) * side +
                                         std::clamp<std::int64_t>(column, 0, side - 1))];
  };
  return matches(std::span(actual, grid.size()), [&](std::size_t i) {
    const auto [r, c] = std::div(static_cast<std::int64_t>(i), side);
    return at(r, c) +
           0.2F * (at(r - 1, c) + at(r + 1, c) + at(r, c - 1) + at(r, c + 1) - 4 * at(r, c));
  });
}

std::vector<int> segment_offsets(std::int64_t count, bool skewed) {
  std::vector<double> ends{0};
  for (std::int64_t k = 0; k < count; ++k)
    ends.push_back(ends.back() +
                   (skewed ? 1 / static_cast<double>(1 + (k + 5) * 7919 % count) : 1));
  std::vector<int> offsets;
  offsets.reserve(ends.size());
  for (const double end : ends)
    offsets.push_back(static_cast<int>(end / ends.back() * segmented_size));
  return offsets;
}

bool are_segment_sums(const float* actual, const std::vector<int>& offsets) {
  const auto values = samples(segmented_size).begin();
  return matches(
      std::span(actual, offsets.size() - 1),
      [&](std::size_t k) {
        return std::accumulate(values + offsets[k], values + offsets[k + 1], 0.0);
      },
      1e-3);
}

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  for (const sw::device& device : sw::devices())
    std::printf("%s (%s)\n", device.name().c_str(), device.platform().c_str());
  const bool has_gpu = std::ranges::any_of(sw::devices(), &sw::device::is_gpu);
  enter_par_unseq();
  enter_par_unseq_fast_math();
  enter_cpu();
  enter_sharing(has_gpu);
  enter_par_unseq_algorithms();
  enter_algorithms(has_gpu);
  enter_programs(has_gpu);
  if (has_gpu) {
    enter_boost_compute();
    enter_boost_algorithms();
    enter_raw_opencl();
#ifdef WITH_CUDA
    enter_cuda();
    enter_cuda_algorithms();
#endif
    enter_gpu();
    enter_kernels();
  }

  // Contenders run next to each other, and contests of one size share their samples.
  std::ranges::sort(entries, {}, [](const entry& e) {
    return std::tuple(e.size, e.work, e.is_ours(), e.contender.ends_with("automatic"), e.contender);
  });
  for (const entry& each : entries) {
    benchmark::RegisterBenchmark(each.name().c_str(),
                                 [&each](benchmark::State& state) { measure(state, each); })
        ->UseRealTime()
        ->MinTime(0.01)
        ->Repetitions(each.size >= sweep_size && !each.work.starts_with("sweep") ? 5 : 9);
  }
  ratio_reporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return all_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
