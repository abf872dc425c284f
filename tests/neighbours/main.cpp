// Spanwise comes first. The program runs in the locale that its environment names.

#include "shared.hpp"

// clang-format off
#define CL_TARGET_OPENCL_VERSION 220
#define BOOST_COMPUTE_THREAD_SAFE
#include <boost/compute/core.hpp>
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
// clang-format on

#include <iostream>
#include <locale>
#include <sstream>

int main() try {
  std::locale::global(std::locale(""));
  std::ostringstream sample;
  sample << 1234.5;
  const boost::compute::context context(boost::compute::system::default_device());
  const boost::compute::command_queue queue(context, context.get_device());
  const bool works = sample.str() == "1.234,5" && works_after_clhpp() && works_after_boost() &&
                     works_on(cl::CommandQueue(queue.get(), true));
  std::cout << (works ? "passed\n" : "FAILED\n");
  return works ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
