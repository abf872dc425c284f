// One transform and one reduce. scripts/benchmark times the compiler on it.

#include <vector>

#ifdef WITH_BOOST
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

float doubled_sum(const std::vector<float>& given) {
  namespace compute = boost::compute;
  compute::vector<float> x(given);
  compute::transform(x.begin(), x.end(), x.begin(), 2 * compute::lambda::_1);
  float sum = 0;
  compute::reduce(x.begin(), x.end(), &sum);
  return sum;
}
#else
#include <spanwise/spanwise.hpp>

float doubled_sum(const std::vector<float>& given) {
  spanwise::vector<float> x(given);
  spanwise::transform(spanwise::automatic, x, x, [](auto v) { return 2 * v; });
  return spanwise::reduce(spanwise::automatic, x);
}
#endif
