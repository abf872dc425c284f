// Each suite here needs its own set of devices; CMakeLists.txt gives it that.

#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <span>
#include <spanwise/core/cores.hpp>
#include <spanwise/core/timeline.hpp>

#include "support.hpp"

namespace {

constexpr auto add_index = [](auto i, auto x, auto& y) { y += x + sw::cast<int>(i); };

sw::report check_add_index(const sw::any_policy& policy, std::int64_t n) {
  sw::report report;
  const auto x = random_values(n, 0, 99);
  std::vector y(x.size(), 7);
  auto expected = y;
  for (std::size_t i = 0; i < x.size(); ++i) add_index(i, x[i], expected[i]);
  sw::parallel_for(policy.report_to(report), n, add_index, x, y);
  CHECK(first_difference(y, expected) == -1);
  return report;
}

bool is_loaded(const std::string& library) {
  std::ifstream maps("/proc/self/maps");
  std::string line;
  while (std::getline(maps, line) && line.find(library) == std::string::npos) {
  }
  return !maps.fail();
}

}  // namespace

TEST_SUITE("discrete_gpu") {
  constexpr std::int64_t three_memories = 3 * layer_control::gpu_memory / 4 + 5;

  TEST_CASE("host data three times the device's memory streams through") {
    const std::int64_t before = layer().bytes_uploaded;
    const sw::report report = check_add_index(sw::gpu, three_memories);
    CHECK(report.engines.at(0).name == "Test GPU");
    CHECK(uploaded(report) == 8 * three_memories);
    CHECK(downloaded(report) == 4 * three_memories);
    const auto really_uploaded = static_cast<double>(layer().bytes_uploaded - before);
    // NVIDIA's kernels read the pinned memory itself, which the layer does not see.
    const bool reads_in_place = sw::gpu.plan().team()[0].device->properties.has_ptx;
    CHECK(really_uploaded ==
          doctest::Approx(reads_in_place ? 0 : 8.0 * three_memories).epsilon(0.001));
    CHECK(layer().bytes_pinned <= 256 << 20);
    check_add_index(sw::split(sw::host, sw::gpu), three_memories);
  }

  TEST_CASE("so do a sw::vector, large blocks and a wide window of that size") {
    constexpr std::int64_t rows = 96;
    constexpr std::int64_t columns = three_memories / rows;
    sw::vector<int> grid(rows * columns);
    sw::parallel_for(sw::gpu, sw::extent{rows, columns}, [](auto at, auto& y) { y = at[0]; }, grid);
    CHECK(sw::reduce(sw::gpu, grid, std::int64_t{0}) == columns * rows * (rows - 1) / 2);

    std::vector<int> ends(rows);
    sw::parallel_for(
        sw::gpu, rows, [](auto, auto row, auto& y) { y = row[0] + row[columns - 1]; },
        sw::blocks(grid, columns), ends);
    for (int r = 0; r < rows; ++r) CHECK(ends[static_cast<std::size_t>(r)] == 2 * r);

    const auto falls = [](auto, auto w) { return w(1, 0) < w(0, 0); };
    CHECK(sw::parallel_reduce(sw::gpu, sw::extent{rows, columns}, 0, std::plus{}, falls,
                              sw::window(grid, 1, sw::wrap_edge)) == columns);
  }

  TEST_CASE("vectors that together exceed the device stay right") {
    std::vector<sw::vector<int>> vectors;
    for (int k = 0; k < 10; ++k) {
      sw::vector<int>& added = vectors.emplace_back(layer_control::gpu_largest_buffer / 4, k);
      sw::transform(sw::gpu, added, added, [](auto x) { return x + 1; });
    }
    for (std::size_t k = 0; k < 10; ++k)
      CHECK(sw::reduce(sw::gpu, vectors[k], std::size_t{0}) == (k + 1) * vectors[k].size());
  }

  TEST_CASE("a whole range beyond the largest buffer is refused, but works on the CPU past 4 GiB") {
    constexpr std::size_t size = (std::size_t{1} << 32) + 4096;
    void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    const std::span huge(static_cast<char*>(memory), size);
    huge[size - 3] = 42;
    std::vector<std::int64_t> found{0, 5, size - 3};
    const auto gather = [](auto, auto all, auto& y) { y = all[y]; };
    check_throws<sw::error>("largest buffer",
                            [&] { sw::parallel_for(sw::gpu, 3, gather, sw::whole(huge), found); });
    sw::parallel_for(sw::cpu, 3, gather, sw::whole(huge), found);
    CHECK(found == std::vector<std::int64_t>{0, 0, 42});
    munmap(memory, size);
  }

  TEST_CASE("data that stays on the device touches no host memory") {
    sw::vector<int> x(1 << 20, 3);
    const std::int64_t before = layer().bytes_uploaded + layer().bytes_downloaded;
    sw::transform(sw::gpu, x, x, [](auto v) { return v + 1; });
    CHECK(layer().bytes_uploaded + layer().bytes_downloaded == before);
    CHECK(x.residency()->available_in(nullptr).empty());
    CHECK(x.read().back() == 4);
  }

  TEST_CASE("a watched call gives the device enough at a time to fill it") {
    std::vector<std::int64_t> announced;
    check_add_index(
        sw::gpu.on_progress([&](std::int64_t done, std::int64_t) { announced.push_back(done); }),
        4000);
    CHECK(announced.at(0) >= 128);
    CHECK(announced.back() == 4000);
  }

  TEST_CASE("scratch buffers are pooled") {
    const std::vector table(1000, 1);
    const auto call = [&] {
      return sw::parallel_reduce(
          sw::gpu, 1000, 0, std::plus{}, [](auto i, auto all) { return all[i]; }, sw::whole(table));
    };
    CHECK(call() == 1000);
    const std::int64_t before = layer().gpu_buffers_created;
    for (int round = 0; round < 50; ++round) REQUIRE(call() == 1000);
    CHECK(layer().gpu_buffers_created == before);
  }

  TEST_CASE("a failed build carries its log and source, and changes nothing") {
    std::vector x(99, 1);
    const auto call = [&] {
      sw::transform(sw::split(sw::host, sw::gpu), x, x, [](auto v) { return v * 77; });
    };
    layer().break_builds = true;
    try {
      call();
      FAIL("the build succeeded");
    } catch (const sw::build_error& failure) {
      CHECK(failure.log().find("planted_mistake") != std::string::npos);
      CHECK(failure.source().find("sw_main") != std::string::npos);
      CHECK(std::string(failure.what()).find("Test GPU") != std::string::npos);
    }
    layer().break_builds = false;
    call();
    CHECK(x == std::vector(99, 77));
  }
}

TEST_SUITE("no_partitions") {
  TEST_CASE("a driver that cannot partition says so") {
    check_throws<sw::no_device>("cannot be partitioned",
                                [] { check_add_index(sw::cpu.reserve_cores(1), 9); });
  }
}

TEST_SUITE("modest_gpu") {
  TEST_CASE("double is refused without fp64, and float works") {
    std::vector x{1.F, 2.F};
    check_throws<sw::body_error>(
        "cl_khr_fp64", [&] { sw::transform(sw::gpu, x, x, [](auto v) { return v * 0.1; }); });
    sw::transform(sw::gpu, x, x, [](auto v) { return v * 0.5F; });
    CHECK(x == std::vector{0.5F, 1.F});
  }

  TEST_CASE("scalars spill past a small parameter limit, also while streaming") {
    std::array<int, 40> terms{};
    std::iota(terms.begin(), terms.end(), 1);
    const auto add_all = [terms](auto x) { return std::accumulate(terms.begin(), terms.end(), x); };
    CHECK(sw::transform_reduce(sw::gpu, std::vector(300000, 1), 0, std::plus{}, add_all) ==
          300000 * 821);
  }
}

TEST_SUITE("small_groups") {
  TEST_CASE("reductions and maps fit any limit on the group size") {
    std::vector<int> x(1000);
    std::iota(x.begin(), x.end(), 1);
    for (const sw::any_policy& policy : {sw::any_policy(sw::cpu), sw::any_policy(sw::gpu)}) {
      CHECK(sw::reduce(policy, x) == 500500);
      check_add_index(policy, 1000);
    }
  }
}

TEST_SUITE("no_gpu") {
  TEST_CASE("gpu says what it found and what to install") {
    check_throws<sw::no_device>("install the GPU's OpenCL driver",
                                [] { check_add_index(sw::gpu, 9); });
    check_throws<sw::no_device>(sw::devices().at(0).name(),
                                [] { check_add_index(sw::split(sw::cpu, sw::gpu), 0); });
    CHECK(sw::devices()[0].handle().getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU);
    check_add_index(sw::automatic, 100003);
  }
}

TEST_SUITE("no_driver") {
  TEST_CASE("host and automatic work, and the others say why they cannot") {
    CHECK(sw::devices().empty());
    check_throws<sw::no_device>("pocl-opencl-icd", [] { check_add_index(sw::cpu, 9); });
    check_throws<sw::no_device>("no OpenCL device or driver", [] { check_add_index(sw::gpu, 9); });
    check_throws<sw::no_device>("split", [] { sw::split(sw::devices()); });
    check_add_index(sw::host, 100003);
    check_add_index(sw::automatic, 1 << 22);
  }
}

TEST_SUITE("cold_start") {
  TEST_CASE("automatic starts no threads and no OpenCL for jobs that the host finishes first") {
    check_add_index(sw::automatic, 100);
    CHECK(std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")) == 1);
    for (const std::int64_t n : {1000, 1000, 100003})
      CHECK(check_add_index(sw::automatic, n).engines.at(0).name == "host");
    CHECK_FALSE(is_loaded("libpocl"));
    check_add_index(sw::cpu, 9);
    CHECK(is_loaded("libpocl"));
  }
}

TEST_SUITE("timeline") {
  TEST_CASE("a split and an upload are traced") {
    check_add_index(sw::split(sw::host, sw::gpu).balance(sw::balancers::dynamic{30000}), 100000);
    CHECK(sw::reduce(sw::gpu, sw::vector(std::vector(100000, 1))) == 100000);
    CHECK(sw::detail::json_string("a\"\\\n") == R"("a\u0022\u005c\u000a")");
  }
}

TEST_SUITE("partitions") {
  /// The CPU time that each thread of this process has had, in clock ticks.
  std::map<std::string, long> thread_ticks() {
    std::map<std::string, long> ticks;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
      std::ifstream status(thread.path() / "stat");
      const std::vector<std::string> fields{std::istream_iterator<std::string>(status), {}};
      ticks[thread.path()] = std::stol(fields.at(13));
    }
    return ticks;
  }

  /// How many threads did a real part of a long call.
  std::int64_t threads_used_by(const sw::any_policy& policy) {
    const auto churn = [](auto i) {
      auto x = sw::cast<unsigned>(i);
      sw::for_(sw::like(i, 4000), [&](auto) { x = x * x + 1U; });
      return x;
    };
    static_cast<void>(sw::parallel_reduce(policy, 4096, 0U, std::plus{}, churn));
    auto before = thread_ticks();
    static_cast<void>(sw::parallel_reduce(policy, 1 << 21, 0U, std::plus{}, churn));
    std::vector<long> spent;
    for (const auto& [thread, ticks] : thread_ticks()) spent.push_back(ticks - before[thread]);
    return std::ranges::count_if(spent, [all = std::accumulate(spent.begin(), spent.end(), 0L)](
                                            long ticks) { return ticks > all / 12; });
  }

  TEST_CASE("parts run one kernel at once, in launches that grow") {
    const sw::kernel churn{
        "kernel void churn(global uint* x) { for (int k = 0; k < 500; ++k) "
        "x[get_global_id(0)] = x[get_global_id(0)] * x[get_global_id(0)] + 1; }",
        "churn"};
    unsigned expected = 2;
    for (int k = 0; k < 500; ++k) expected = expected * expected + 1;
    for (std::int64_t groups = 9; groups < 900; groups += 18) {
      std::vector x(static_cast<std::size_t>(64 * groups), 2U);
      sw::parallel_for(sw::cpu.partition(4).balance(sw::balancers::fixed{{2, 2, 2, 3}}),
                       sw::ndrange{.global = 64 * groups, .local = 64}, churn, sw::blocks(x, 1));
      CHECK(x == std::vector(x.size(), expected));
    }
  }

  TEST_CASE("reserved cores stay idle, and parts use the rest") {
    REQUIRE(sw::devices().at(0).compute_units() == 4);
    CHECK(threads_used_by(sw::cpu) == sw::detail::usable_threads(4));
    CHECK(threads_used_by(sw::cpu.reserve_cores(1)) == sw::detail::usable_threads(3));
    CHECK(threads_used_by(sw::cpu.reserve_cores(2).partition(2)) == 2);
    const sw::report report =
        check_add_index(sw::cpu.partition(3).balance(sw::balancers::fixed{{1, 1, 2}}), 4096);
    CHECK(report.engines.at(2).name.ends_with("part 3 of 3"));
    CHECK(report.engines.at(2).items == 2048);
    check_add_index(sw::split(sw::host.threads(1), sw::cpu.reserve_cores(1)), 100003);
  }

  TEST_CASE("asking for more cores than there are is refused") {
    check_throws<sw::no_device>("has 4 cores",
                                [] { check_add_index(sw::cpu.reserve_cores(4), 9); });
    check_throws<sw::no_device>("has 4 cores", [] { check_add_index(sw::cpu.partition(5), 9); });
  }
}
