// Times the first call of a process. It cannot share one with other benchmarks.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <spanwise/spanwise.hpp>
#include <vector>

int main() try {
  const std::vector x(1000, 2.F);
  std::vector y(1000, 1.F);
  const auto start = std::chrono::steady_clock::now();
  spanwise::parallel_for(
      spanwise::automatic, 1000, [](auto, auto xi, auto& yi) { yi += 3 * xi; }, x, y);
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  std::printf("first call of automatic, 1,000 elements: %.1f microseconds\n", taken.count());
  return std::ranges::count(y, 7.F) == 1000 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
