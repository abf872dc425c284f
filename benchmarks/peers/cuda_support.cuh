#pragma once

#include <thrust/device_vector.h>

#include <functional>
#include <memory>

inline bool has_cuda_device() {
  int gpus = 0;
  return cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0;
}

/// Wraps `call(scratch, bytes)`, a CUB algorithm, with its scratch memory.
template <class Call>
std::function<void()> with_scratch(Call call) {
  std::size_t bytes = 0;
  call(nullptr, bytes);
  return [=, scratch = std::make_shared<thrust::device_vector<char>>(bytes)]() mutable {
    call(scratch->data().get(), bytes);
  };
}
