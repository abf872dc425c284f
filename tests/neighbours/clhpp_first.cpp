// CLHPP comes first, with exceptions and its own versions.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 200
#define CL_HPP_MINIMUM_OPENCL_VERSION 200
#include <CL/opencl.hpp>

#include "shared.hpp"

bool works_after_clhpp() {
  const cl::Context context(spanwise::devices().at(0).handle());
  try {
    const cl::Buffer empty(context, CL_MEM_READ_WRITE, 0);
  } catch (const cl::Error&) {
    return works_on(cl::CommandQueue(context));
  }
  return false;
}
