#include <sys/resource.h>

#include <atomic>
#include <fstream>
#include <spanwise/core/disk_cache.hpp>
#include <thread>

#include "child.hpp"
#include "scratch_folder.hpp"

TEST_SUITE_BEGIN("disk_cache");

namespace {

namespace fs = std::filesystem;
using sw::detail::disk_cache;

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

/// A lambda on both devices, and a kernel whose parameters are checked.
CHILD_CASE(use_programs) {
  sw::report report;
  int builds = 0;
  std::vector x(999, 1);
  for (const sw::any_policy& policy : {sw::any_policy(sw::cpu), sw::any_policy(sw::gpu)}) {
    sw::transform(policy.report_to(report), x, x, [](auto v) { return 3 * v + 1; });
    builds += report.builds;
  }
  const sw::kernel scale{
      "typedef int whole; kernel void scale(global int* x, whole by) { x[get_global_id(0)] *= by; "
      "}",
      "scale"};
  sw::parallel_for(sw::cpu.report_to(report), x.size(), scale, x, 2);
  builds += report.builds;
  CHECK(x == std::vector(999, 26));
  check_throws<sw::argument_error>("whole by (int)",
                                   [&] { sw::parallel_for(sw::cpu, x.size(), scale, x, 2.F); });
  CHECK(builds == layer().sources_given);
  if (const char* const expected = std::getenv("BUILDS")) CHECK(builds == std::stoi(expected));
}

CHILD_CASE(use_header) {
  const std::string header = std::getenv("HEADER");
  std::vector x{0};
  const sw::kernel set{"#define NAMED \"" + header + "\"\n#include NAMED\n" +
                           "kernel void set(global int* x) { *x = VALUE; }",
                       "set"};
  sw::parallel_for(sw::cpu, 1, set, x);
  CHECK(x[0] == std::stoi(std::getenv("VALUE")));
}

/// Calls `meanwhile(source)` while two launches of that source's kernel are running.
template <class Action>
void beside_long_launches(const std::string& name, Action meanwhile) {
  constexpr int rounds = 1 << 29;
  const std::string source = "__attribute__((reqd_work_group_size(1, 1, 1))) kernel void " + name +
                             "(volatile global int* x, int rounds) {\n"
                             "  for (int k = 0; k < rounds; ++k) ++x[get_global_id(0)];\n}";
  const sw::kernel spin{source, name};
  std::array<std::vector<int>, 2> counts{std::vector{0}, std::vector{0}};
  std::vector<std::jthread> threads;
  threads.reserve(counts.size());
  for (std::vector<int>& own : counts)
    threads.emplace_back([&] { sw::parallel_for(sw::cpu, 1, spin, own, rounds); });
  for (std::vector<int>& own : counts) {
    while (std::atomic_ref(own[0]) == 0) std::this_thread::yield();
  }
  meanwhile(source);
  threads.clear();
  for (const std::vector<int>& own : counts) CHECK(own[0] == rounds);
}

CHILD_CASE(save_while_running) {
  std::vector x(4, 1);
  sw::fill(sw::cpu, x, 2);
  beside_long_launches("saved", [&](const std::string&) { sw::fill(sw::cpu, x, 3); });
  CHECK(x == std::vector(4, 3));
}

CHILD_CASE(run_twin_source) {
  std::vector x(4, 1);
  beside_long_launches("twin", [&](const std::string& source) {
    sw::parallel_for(sw::cpu, x.size(), sw::kernel{source + "  // A comment.", "twin"}, x, 2);
  });
  CHECK(x == std::vector(4, 3));
}

}  // namespace

TEST_CASE(
    "a running kernel survives being saved, and a launch of a source that is nearly its own") {
  const scratch_folder cache;
  const std::string threads = "POCL_MAX_PTHREAD_COUNT=4";
  CHECK(status_of(start_child(save_while_running,
                              {threads, "SPANWISE_CACHE_DIR=" + cache.path.string()})) == 0);
  CHECK(status_of(start_child(run_twin_source, {threads, "SPANWISE_CACHE_MIB=0"})) == 0);
}

TEST_CASE("eight processes fill one cache, the next compiles nothing, and damage is repaired") {
  const scratch_folder home;
  const auto start = [&](const std::string& expectation) {
    return start_child(
        use_programs,
        {"SPANWISE_CACHE_DIR=", "XDG_CACHE_HOME=", "HOME=" + home.path.string(), expectation});
  };
  // PoCL's own cache is warm after this, which spares the eight most of their time.
  CHECK(status_of(start("SPANWISE_CACHE_MIB=0")) == 0);
  CHECK_FALSE(fs::exists(home.path / ".cache"));
  std::array<pid_t, 8> children{};
  for (pid_t& child : children) child = start("ANY=");
  for (const pid_t child : children) CHECK(status_of(child) == 0);
  const std::vector<fs::path> files = files_in(home.path / ".cache" / "spanwise");
  CHECK(files.size() == 4);
  CHECK(fs::status(files.at(0).parent_path()).permissions() == fs::perms::owner_all);
  CHECK(status_of(start("BUILDS=0")) == 0);

  for (const fs::path& file : files) fs::resize_file(file, fs::file_size(file) * 9 / 10);
  CHECK(status_of(start("BUILDS=4")) == 0);
  CHECK(status_of(start("BUILDS=0")) == 0);

  // The programs are there, and the kernel's parameters are not.
  fs::remove(std::ranges::min(files, {}, [](const fs::path& file) { return fs::file_size(file); }));
  CHECK(status_of(start("BUILDS=2")) == 0);
  CHECK(status_of(start_child(
            use_programs, {"SPANWISE_CACHE_DIR=" + (files[0] / "x").string(), "BUILDS=4"})) == 0);
}

TEST_CASE("a kernel that includes a file through a macro is never stale") {
  const fs::path header = fs::path(std::getenv("SPANWISE_CACHE_DIR")) += ".h";
  for (const std::string value : {"1", "2"}) {
    std::ofstream(header) << "#define VALUE " << value << "\n";
    CHECK(status_of(start_child(use_header, {"HEADER=" + header.string(), "VALUE=" + value})) == 0);
  }
}

TEST_CASE("every shortened or changed file is a miss") {
  const scratch_folder root;
  const disk_cache cache(root.path, 1 << 20);
  const std::string value("some\0bytes\n", 11);
  cache.store("key", value);
  CHECK(cache.load("key") == value);
  CHECK_FALSE(cache.load("other"));
  const fs::path file = files_in(root.path).at(0);
  const std::string whole = sw::detail::file_contents(file);
  for (std::size_t k = 0; k < whole.size(); ++k) {
    std::string changed = whole;
    changed[k] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, k), whole + whole[k]}) {
      std::ofstream(file) << damaged;
      CHECK_FALSE(cache.load("key"));
    }
  }
}

TEST_CASE("the cache keeps to its size, and to what was used last") {
  const scratch_folder root;
  const disk_cache cache(root.path, 10000);
  const std::string value(1000, 'v');
  for (int k = 0; k < 30; ++k) {
    cache.store(std::to_string(k), value);
    for (const fs::path& file : files_in(root.path))  // File times are coarse.
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
    REQUIRE(cache.load("0"));
  }
  cache.store("too large", std::string(10000, 'v'));
  CHECK(files_in(root.path).size() == 9);
  CHECK((cache.load("29") && !cache.load("1")));
}

TEST_CASE("a folder that others may use is neither read nor written") {
  const scratch_folder root;
  const disk_cache cache(root.path, 10000);
  cache.store("key", "value");
  fs::permissions(files_in(root.path).at(0).parent_path(), fs::perms::all);
  cache.store("other", "value");
  CHECK_FALSE(cache.load("key"));
  CHECK(files_in(root.path).size() == 1);
}

TEST_CASE("a store that the disk refuses leaves nothing, and the rest stays readable") {
  const scratch_folder root;
  const disk_cache cache(root.path, 1 << 20);
  cache.store("key", "value");
  for (const auto& [resource, most] : {std::pair(RLIMIT_FSIZE, 100), {RLIMIT_NOFILE, 0}}) {
    const rlimit limit{static_cast<rlim_t>(most), static_cast<rlim_t>(most)};
    CHECK(status_after_fork([&, which = resource] {
            setrlimit(which, &limit);
            cache.store("key", std::string(5000, 'v'));
            return true;
          }) == 0);
  }
  CHECK(files_in(root.path).size() == 1);
  fs::permissions(files_in(root.path)[0].parent_path(), fs::perms::owner_write,
                  fs::perm_options::remove);
  CHECK(cache.load("key") == "value");
  fs::permissions(files_in(root.path)[0].parent_path(), fs::perms::owner_all);
}
