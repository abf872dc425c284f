// Can one kernel run on the CPU and the GPU at once? This splits an unedited .cl file over every
// device of every platform.

#include <algorithm>
#include <iostream>
#include <spanwise/spanwise.hpp>
#include <vector>

namespace sw = spanwise;

int main() {
  constexpr std::size_t n = 1 << 16;
  std::vector<float> in(n);
  for (std::size_t i = 0; i < n; ++i) in[i] = static_cast<float>(i % 37);
  std::vector<float> expected(n);
  for (std::size_t i = 0; i < n; ++i)
    expected[i] = (in[i == 0 ? 0 : i - 1] + in[i] + in[std::min(i + 1, n - 1)]) * 0.25F;

  const auto smooth = sw::kernel::from_file(KERNEL_FILE, "smooth").options("-DGROUP=64");
  const sw::ndrange range{.global = {n}, .local = {64}};
  sw::report report;
  const auto all = sw::split(sw::devices()).report_to(report);

  std::vector<float> out(n);
  sw::parallel_for(all, range, smooth, in, out, sw::local<float>(66));
  std::cout << "Bare ranges, with the default balancer:\n" << report;

  // These promises say which part each work-item touches, so that only that part travels.
  std::vector<float> again(n);
  sw::parallel_for(all.balance(sw::balancers::queue_depth{}), range, smooth, sw::window(in, 1),
                   sw::discard(sw::blocks(again, 1)), sw::local<float>(66));
  std::cout << "\nPromises, with queue_depth:\n" << report;
  return out == expected && again == expected ? 0 : 1;
}
