// Built with flags that let the compiler fuse a * b + c, which the host loop must override.

#include <spanwise/spanwise.hpp>
#include <vector>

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
  return on_host == on_device && same_dot ? 0 : 1;
}
