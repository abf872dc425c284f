// A balancer of your own is any copyable type with a `next`.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <spanwise/spanwise.hpp>
#include <vector>

namespace sw = spanwise;

/// Sizes each engine's chunks to take about the same time, whatever its speed.
struct time_slices {
  double seconds;

  [[nodiscard]] std::int64_t next(const sw::chunk_request& request) const {
    const double rate = request.engines[request.engine].rate;  // 0 until it has been measured.
    const auto slice = static_cast<std::int64_t>(rate * seconds);
    return std::max(request.grain, std::min(slice, request.remaining / 2));
  }
};

int main() {
  sw::report report;
  const auto policy =
      sw::split(sw::host, sw::devices()).balance(time_slices{0.001}).report_to(report);

  constexpr std::int64_t n = 20'000'000;
  const auto multiples = sw::parallel_reduce(policy, n, std::int64_t{0}, std::plus{},
                                             [](auto i) { return i % 7 == 0; });
  std::cout << multiples << " multiples of 7\n" << report;
  return multiples == (n + 6) / 7 ? 0 : 1;
}
