// Can I use CPU cores alone, with one as the host and the others as devices? This measures the
// cores that each policy really keeps busy.

#include <chrono>
#include <ctime>
#include <iostream>
#include <spanwise/spanwise.hpp>

namespace sw = spanwise;

namespace {

unsigned measure(const char* name, const sw::any_policy& policy) {
  const auto churn = [](auto i) {
    auto x = sw::cast<unsigned>(i);
    sw::for_(sw::like(i, 200), [&](auto) { x = x * 5U + (x >> 3); });
    return x;
  };
  static_cast<void>(sw::parallel_reduce(policy, 4096, 0U, std::plus{}, churn));  // This compiles.

  const std::clock_t cpu_start = std::clock();
  const auto start = std::chrono::steady_clock::now();
  const unsigned sum = sw::parallel_reduce(policy, 1 << 23, 0U, std::plus{}, churn);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << name << ": "
            << static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC / taken.count()
            << " cores busy\n";
  return sum;
}

}  // namespace

int main() try {
  const unsigned sum = measure("cpu", sw::cpu);
  const auto others = sw::cpu.reserve_cores(1);
  const bool agree =
      measure("cpu.reserve_cores(1)", others) == sum &&
      measure("one host thread beside them", sw::split(sw::host.threads(1), others)) == sum &&
      measure("cpu.partition(2)", sw::cpu.partition(2)) == sum;
  return agree ? 0 : 1;
} catch (const sw::no_device& missing) {
  std::cerr << missing.what() << '\n';
  return 1;
}
