// Can two different kernels run at once on the same inputs, without copying them twice?

#include <algorithm>
#include <iostream>
#include <spanwise/spanwise.hpp>
#include <vector>

namespace sw = spanwise;

struct pair {
  int x, y;
  bool operator==(const pair&) const = default;
};
SPANWISE_STRUCT(pair, x, y)

const char* const kernels = R"(
typedef struct { int x, y; } pair;

kernel void add_x(global const pair* a, global const pair* b, global pair* c) {
  const size_t i = get_global_id(0);
  c[i].x = a[i].x + b[i].x;
}

kernel void multiply_y(global const pair* a, global const pair* b, global pair* d) {
  const size_t i = get_global_id(0);
  d[i].y = a[i].y * b[i].y;
})";

int main() {
  constexpr std::size_t n = 100'000;
  const auto gpu = std::ranges::find_if(sw::devices(), &sw::device::is_gpu);
  const sw::any_policy device = gpu != sw::devices().end() ? sw::on(*gpu) : sw::cpu;
  std::vector a(n, pair{1, 2});
  std::vector b(n, pair{3, 4});

  for (const bool as_lambdas : {true, false}) {
    std::vector c(n, pair{});
    std::vector d(n, pair{});
    sw::report first_report;
    sw::report second_report;
    const auto one = sw::async(device.report_to(first_report));
    const auto other = sw::async(device.report_to(second_report));

    sw::future<void> first;
    sw::future<void> second;
    if (as_lambdas) {
      first = sw::parallel_for(
          one, n, [](auto, auto p, auto q, auto& out) { out.x = p.x + q.x; }, a, b, c);
      second = sw::parallel_for(
          other, n, [](auto, auto p, auto q, auto& out) { out.y = p.y * q.y; }, a, b, d);
    } else {
      first = sw::parallel_for(one, n, sw::kernel{kernels, "add_x"}, a, b, c);
      second = sw::parallel_for(other, n, sw::kernel{kernels, "multiply_y"}, a, b, d);
    }
    first.get();
    second.get();

    // a and b travel once. So do c and d, since the field that a kernel leaves alone must survive.
    const auto uploads = static_cast<std::size_t>(first_report.engines[0].bytes_to_device +
                                                  second_report.engines[0].bytes_to_device) /
                         (n * sizeof(pair));
    std::cout << (as_lambdas ? "Lambdas: " : "OpenCL C: ") << uploads << " arrays uploaded\n"
              << first_report << second_report << '\n';
    if (c != std::vector(n, pair{4, 0}) || d != std::vector(n, pair{0, 8}) || uploads > 4) return 1;
  }
  return 0;
}
