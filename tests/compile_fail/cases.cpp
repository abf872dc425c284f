// Each case must fail to compile, with the words after its number in the first error.
// With no case selected, the file compiles.

#include <cmath>
#include <spanwise/spanwise.hpp>
#include <vector>

namespace sw = spanwise;

struct undescribed {
  int field;
};

struct described {
  int field;
  bool operator<(const described& other) const { return field < other.field; }
};
SPANWISE_STRUCT(described, field)

void misuse(std::vector<int>& x) {
  [[maybe_unused]] int k = 1;
#if CASE == 1  // capture by value
  sw::transform(sw::cpu, x, x, [&k](auto v) { return v + k; });
#elif CASE == 2   // capture by value
  sw::parallel_for(sw::automatic, x.size(), [p = &k](auto, auto& v) { v += *p; }, x);
#elif CASE == 3   // remove mutable
  sw::parallel_for(sw::gpu, x.size(), [k](auto, auto& v) mutable { v += k++; }, x);
#elif CASE == 4   // would narrow into a recorded one
  sw::transform(sw::cpu, x, x, [](auto n) { return n > 0 ? n : 0.5; });
#elif CASE == 5   // write sw::abs
  sw::transform(sw::cpu, x, x, [](auto v) { return abs(v); });
#elif CASE == 6   // write sw::sqrt
  sw::transform(sw::cpu, x, x, [](auto v) { return sqrt(v); });
#elif CASE == 7   // write sw::cast<T>(x)
  sw::transform(sw::cpu, x, x, [](auto v) { return static_cast<float>(v); });
#elif CASE == 8   // one auto parameter
  sw::transform(sw::cpu, x, x, [](int v) { return v + 1; });
#elif CASE == 9   // SPANWISE_STRUCT(type, fields...)
  std::vector<undescribed> y(x.size());
  sw::transform(sw::cpu, y, x, [](auto s) { return s.field; });
#elif CASE == 10  // auto x = sw::like(i, value)
  sw::transform(sw::cpu, x, x, [](auto v) {
    int sum = 0;
    sum += v;
    return sum;
  });
#elif CASE == 11  // one parameter for the index
  sw::parallel_for(sw::host, x.size(), [](auto& v) { ++v; }, x);
#elif CASE == 12  // keep the range in a variable
  auto sum = sw::reduce(sw::async(sw::cpu), std::vector{1, 2});
#elif CASE == 13  // use sw::cpu for a kernel
  sw::parallel_for(sw::host, 1, sw::kernel{"kernel void k() {}", "k"});
#elif CASE == 14  // pass a generic lambda that compares
  std::vector<described> y(x.size());
  sw::sort(sw::cpu, y);
#else
  sw::transform(sw::cpu, x, x, [k](auto v) { return sw::abs(v) + k; });
#endif
}
