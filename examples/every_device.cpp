// Which devices can work together? Any, whatever their platforms, with no context in sight.

#include <cstdint>
#include <iostream>
#include <spanwise/spanwise.hpp>

namespace sw = spanwise;

int main() {
  for (const sw::device& device : sw::devices())
    std::cout << device.platform() << ": " << device.name() << '\n';

  sw::report report;
  constexpr std::int64_t n = 50'000;
  const std::int64_t squares =
      sw::parallel_reduce(sw::split(sw::devices()).report_to(report), n, std::int64_t{0},
                          std::plus{}, [](auto i) { return i * i; });
  std::cout << '\n' << report;
  return squares == (n - 1) * n * (2 * n - 1) / 6 ? 0 : 1;
}
