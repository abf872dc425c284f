// Boost.Compute comes first, and CLHPP has no exceptions.

#define CL_TARGET_OPENCL_VERSION 300
#define BOOST_COMPUTE_THREAD_SAFE
#include <boost/compute/core.hpp>

#include "shared.hpp"

bool works_after_boost() {
  return works_on(cl::CommandQueue(boost::compute::system::default_queue().get(), true));
}
