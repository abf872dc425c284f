#pragma once

#include <spanwise/spanwise.hpp>
#include <vector>

bool works_after_clhpp();
bool works_after_boost();

/// Runs a lambda and a bad kernel on a queue that another library made. Each file has its own copy.
static bool works_on(const cl::CommandQueue& queue) {
  namespace sw = spanwise;
  std::vector x(3000, 2.F);
  sw::transform(sw::on(queue), x, x, [](auto v) { return v * 1234.5F + sw::constant<1000000>; });
  try {
    sw::parallel_for(sw::on(queue), 1, sw::kernel{"kernel void k() { mistake; }", "k"});
  } catch (const sw::build_error&) {
    return x == std::vector(3000, 1002469.F);
  }
  return false;
}
