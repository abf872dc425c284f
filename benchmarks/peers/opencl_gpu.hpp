#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/core.hpp>
#include <memory>
#include <vector>

#include "../workloads.hpp"

namespace compute = boost::compute;

/// Boost.Compute's default device is the first GPU.
inline compute::command_queue& gpu_queue() { return compute::system::default_queue(); }

template <class T>
std::shared_ptr<compute::vector<T>> upload(const std::vector<T>& values) {
  return std::make_shared<compute::vector<T>>(values.begin(), values.end(), gpu_queue());
}

template <class T = float>
std::shared_ptr<compute::vector<T>> allocate(std::int64_t size) {
  return std::make_shared<compute::vector<T>>(static_cast<std::size_t>(size),
                                              gpu_queue().get_context());
}

template <class T>
std::vector<T> download(const compute::vector<T>& values) {
  std::vector<T> copy(values.size());
  compute::copy(values.begin(), values.end(), copy.begin(), gpu_queue());
  return copy;
}
