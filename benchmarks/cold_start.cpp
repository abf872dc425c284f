// Times first calls, so it cannot share a process with other benchmarks. On its second run, the
// programs come from the disk.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <spanwise/spanwise.hpp>
#include <vector>

namespace sw = spanwise;

namespace {

bool time_first_call(const std::string& name, const sw::any_policy& policy) {
  const std::vector x(1000, 2.F);
  std::vector y(1000, 1.F);
  sw::report report;
  const auto start = std::chrono::steady_clock::now();
  sw::parallel_for(policy.report_to(report), 1000, [](auto, auto a, auto& b) { b += 3 * a; }, x, y);
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  std::printf("first call on %s, 1,000 elements: %.1f microseconds, %d programs compiled\n",
              name.c_str(), taken.count(), report.builds);
  return std::ranges::count(y, 7.F) == 1000;
}

}  // namespace

int main() try {
  bool is_right = time_first_call("automatic", sw::automatic);
  for (const sw::device& device : sw::devices()) {
    std::vector<float> other(1000);
    sw::iota(sw::on(device), other);  // Starts the driver.
    is_right = time_first_call(device.name(), sw::on(device)) && is_right;
  }
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
