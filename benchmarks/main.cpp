// Runs the contests through Google Benchmark, and prints each contender beside the best peer. An
// argument that is no flag names a file to add the times to, for tables.cpp.

#include <benchmark/benchmark.h>
#include <malloc.h>
#include <chrono>
#include <filesystem>
#include <thread>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <spanwise/spanwise.hpp>
#include <tuple>

#include "algorithms.hpp"
#include "workloads.hpp"

namespace sw = spanwise;

namespace {

struct entry {
  std::string work;
  std::int64_t size;
  std::string contender;
  std::function<trial()> set_up;
  int round = 0;

  [[nodiscard]] std::string name() const {
    return sw::detail::text(work, "/", size, "/", contender, "/", round);
  }
  /// A cell of the matrix has a dot in its name, and its type and data after the second.
  [[nodiscard]] bool is_cell() const { return work.find('.') != std::string::npos; }
  [[nodiscard]] std::string inputs() const {
    return work.substr(std::min(work.size(), work.find('.', work.find('.') + 1)));
  }
  /// A shared machine's speed drifts, so contenders that are quick to set up take turns.
  [[nodiscard]] int rounds() const {
    return work.starts_with("a") || work.starts_with("powers") ? 3 : 1;
  }
  [[nodiscard]] int repetitions() const {
    if (rounds() > 1) return size > sweep_size ? 1 : size > 1 << 22 ? 2 : 3;
    return size > 1 << 22 && !work.starts_with("sweep") ? 5 : 9;
  }
  [[nodiscard]] bool is_ours() const { return contender.starts_with("sw"); }
};

std::vector<entry> entries;
std::map<std::string, const entry*> by_name;
bool all_right = true;

void run_afresh(const trial& current) {
  if (current.reset) current.reset();
  current.run();
}

/// The last contender's threads may spin for a while, and would take cores from this one.
void await_idle_threads() {
  const auto is_running = [](const std::filesystem::directory_entry& thread) {
    return sw::detail::file_contents(thread.path() / "stat").find(") R ") != std::string::npos;
  };
  const double end = sw::detail::now() + 0.1;
  while (std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/task"), is_running) >
             1 &&
         sw::detail::now() < end)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

/// Returns whether the results are right.
bool warm_up(const trial& current, const entry& measured) {
  await_idle_threads();
  const bool is_first = measured.round == 0;
  if (!is_first && measured.size > sweep_size) return true;
  const double start = sw::detail::now();
  run_afresh(current);
  const bool is_long = sw::detail::now() > start + 3;
  if (is_first && !current.is_right()) return false;
  const double end = sw::detail::now() + std::max(current.warm_up_seconds, is_first ? 0.01 : 0.001);
  // `automatic` first gives each team a few calls.
  int calls =
      is_first && measured.contender.ends_with("automatic") && measured.size < 1 << 26 ? 8 : 0;
  while (!is_long && (calls-- > 0 || sw::detail::now() < end)) run_afresh(current);
  return true;
}

/// Only one trial is alive at a time, and it lasts through its repetitions.
void measure(benchmark::State& state, const entry& measured) {
  static const entry* owner = nullptr;
  static auto& current = *new trial;
  static bool is_right = false;
  if (std::exchange(owner, &measured) != &measured) {
    current = {};
    current = measured.set_up();
    is_right = warm_up(current, measured);
    if (!is_right) std::printf("WRONG RESULT: %s\n", measured.name().c_str());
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
  explicit ratio_reporter(std::ostream& record) : record_(record) {}

  bool ReportContext(const Context& /*context*/) override {
    std::printf("%-44s %10s  %-24s %12s %s\n", "work", "size", "contender", "microseconds",
                "best peer / this");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.iterations == 0) continue;
      const entry& measured = *by_name.at(run.run_name.function_name);
      if (!contest_.empty() &&
          (contest_[0].first->work != measured.work || contest_[0].first->size != measured.size))
        Finalize();
      if (times_[measured.contender].empty()) contest_.emplace_back(&measured, 0);
      times_[measured.contender].push_back(run.GetAdjustedRealTime() / 1000);
    }
  }

  void Finalize() override {
    double best = 0;
    for (auto& [peer, microseconds] : contest_) {
      std::vector<double> times = std::exchange(times_[peer->contender], {});
      std::ranges::sort(times);
      microseconds = (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
      if (!peer->is_ours()) best = best == 0 ? microseconds : std::min(best, microseconds);
    }
    for (const auto& [shown, microseconds] : contest_) {
      std::printf("%-44s %10s  %-24s %12.2f %8.2f\n", shown->work.c_str(),
                  std::to_string(shown->size).c_str(), shown->contender.c_str(), microseconds,
                  best / microseconds);
    }
    std::fflush(stdout);
    if (contest_.empty()) return;
    record_ << contest_[0].first->work << '\t' << contest_[0].first->size;
    for (const auto& [shown, microseconds] : contest_)
      record_ << '\t' << shown->contender << '\t' << microseconds;
    record_ << std::endl;  // NOLINT(performance-avoid-endl): a run may be cut short
    contest_.clear();
  }

 private:
  std::ostream& record_;
  std::vector<std::pair<const entry*, double>> contest_;  // With each median.
  std::map<std::string, std::vector<double>> times_;
};

}  // namespace

void enter(const std::string& work, std::int64_t size, const std::string& contender,
           std::function<trial()> set_up) {
  for (entry made{work, size, contender, std::move(set_up)}; made.round < made.rounds();
       ++made.round)
    entries.push_back(made);
}

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  // Or whether a contender pays for page faults would depend on what ran before it.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  const bool has_gpu = std::ranges::any_of(sw::devices(), &sw::device::is_gpu);
  if (argc > 1 && argv[1] == std::string("--machine"))
    return std::puts(has_gpu ? "gpu" : "cpu") < 0 ? 1 : 0;
  for (const sw::device& device : sw::devices())
    std::printf("%s (%s)\n", device.name().c_str(), device.platform().c_str());
  enter_par_unseq();
  enter_par_unseq_fast_math();
  enter_cpu();
  enter_sharing(has_gpu);
  enter_matrix();
  enter_programs(has_gpu);
  if (has_gpu) {
    enter_boost_compute();
    enter_boost_algorithms();
    enter_raw_opencl();
    enter_opencl_programs();
#ifdef WITH_CUDA
    enter_cuda();
    enter_cuda_algorithms();
#endif
    enter_gpu();
    enter_algorithms();
    enter_kernels();
  }

  // Contenders run next to each other, and contests of one size share their samples.
  std::ranges::sort(entries, {}, [](const entry& e) {
    return std::tuple(e.size, e.inputs(), e.work, e.round, e.is_ours(),
                      e.contender.ends_with("automatic"), e.contender);
  });
  for (const entry& each : entries) {
    by_name[each.name()] = &each;
    benchmark::RegisterBenchmark(each.name().c_str(),
                                 [&each](benchmark::State& state) { measure(state, each); })
        ->UseRealTime()
        ->MinTime(each.is_cell() ? 0.002 : 0.01)
        ->Repetitions(each.repetitions());
  }

  std::ofstream record;
  if (argc > 1) record.open(argv[1], std::ios::app);
  record.precision(4);
  ratio_reporter reporter(record);
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return all_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
