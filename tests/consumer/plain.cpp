// Built for this very processor: the host's loops must not fuse a * b + c, and their vector
// instructions must give what plain loops give.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <spanwise/spanwise.hpp>
#include <vector>

template <class T>
static bool selects_and_scans() {
  std::vector<T> x(1003);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<T>(i * 0x9E3779B97F4A7C15U >> 7);
  std::vector expected = x;
  const auto is_odd = [](T value) { return value % 2 == 1; };
  spanwise::stable_partition(spanwise::host, x, is_odd);
  spanwise::inclusive_scan(spanwise::host, x, x);
  std::stable_partition(expected.begin(), expected.end(), is_odd);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  return x == expected;
}

int main() {
  std::vector<float> x(10000);
  std::vector<float> on_host(x.size());
  std::vector<float> on_device(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = 1 / static_cast<float>(i + 3);
  const auto body = [](auto v) { return v * v - v; };
  spanwise::transform(spanwise::host, x, on_host, body);
  spanwise::transform(spanwise::cpu, x, on_device, body);
  const bool same_dot = spanwise::transform_reduce(spanwise::host, x, on_host, 0.F) ==
                        spanwise::transform_reduce(spanwise::cpu, x, on_host, 0.F);
  const bool in_vectors = selects_and_scans<std::uint8_t>() && selects_and_scans<std::uint32_t>() &&
                          selects_and_scans<std::uint64_t>();
  return on_host == on_device && same_dot && in_vectors ? 0 : 1;
}
