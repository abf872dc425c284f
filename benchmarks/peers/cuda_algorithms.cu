// Thrust and CUB. CUB's scratch memory is allocated once, its sorts write to a second array, and a
// count or an index is read into pinned memory. Thrust has no histogram.

#include <thrust/copy.h>
#include <thrust/extrema.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cub/cub.cuh>

#include "../algorithms.hpp"
#include "cuda_support.cuh"

namespace {

struct arrays {
  thrust::device_vector<word> in, keys, out, other;
  thrust::device_vector<float> reals;
  thrust::device_vector<std::int64_t> number;
  int size = 0;
};

arrays& resident(std::int64_t size) {
  static auto& held = *new arrays;
  if (held.size == size) return held;
  held.in = words(size);
  held.keys = run_keys(size);
  held.reals = samples(size);
  held.out.resize(size);
  held.other.resize(size);
  held.number.resize(1);
  held.size = static_cast<int>(size);
  return held;
}

template <class T>
T* raw(thrust::device_vector<T>& values) {
  return values.data().get();
}

struct is_chosen {
  __device__ bool operator()(word x) const { return (x & chosen_bit) != 0; }
};

result_reader reader(std::int64_t size) {
  return [=](std::int64_t first, std::int64_t count) {
    std::vector<word> sample(count);
    thrust::copy_n(resident(size).out.begin() + first, count, sample.begin());
    return sample;
  };
}

void add_thrust(const std::string& work, std::int64_t (*run)(arrays&),
                void (*reset)(arrays&) = nullptr) {
  for (const std::int64_t size : algorithm_sizes) {
    enter(work, size, "Thrust", [=] {
      return resident_trial(
          work, size, [=] { return run(resident(size)); }, reader(size),
          [=] { reset(resident(size)), cudaDeviceSynchronize(); }, reset != nullptr);
    });
  }
}

/// `known` is the number that the work returns; 0 for its size, and -1 if the device finds it.
void add_cub(const std::string& work, std::int64_t known,
             void (*call)(void*, std::size_t&, arrays&)) {
  for (const std::int64_t size : algorithm_sizes) {
    enter(work, size, "CUB", [=] {
      static std::int64_t* pinned = nullptr;
      if (pinned == nullptr) cudaMallocHost(&pinned, sizeof *pinned);
      const auto start = with_scratch(
          [=](void* scratch, std::size_t& bytes) { call(scratch, bytes, resident(size)); });
      const auto run = [=] {
        start();
        if (known >= 0) return cudaDeviceSynchronize(), known > 0 ? known : size;
        cudaMemcpy(pinned, raw(resident(size).number), sizeof *pinned, cudaMemcpyDeviceToHost);
        return *pinned;
      };
      return resident_trial(work, size, run, reader(size), {}, false);
    });
  }
}

}  // namespace

void enter_cuda_algorithms() {
  if (!has_cuda_device()) return;
  using bytes = std::size_t&;
  add_cub("gpu_scan", 0, [](void* s, bytes b, arrays& a) {
    cub::DeviceScan::InclusiveSum(s, b, raw(a.in), raw(a.out), a.size);
  });
  add_cub("gpu_copy_if", -1, [](void* s, bytes b, arrays& a) {
    cub::DeviceSelect::If(s, b, raw(a.in), raw(a.out), raw(a.number), a.size, is_chosen{});
  });
  add_cub("gpu_min_element", -1, [](void* s, bytes b, arrays& a) {
    cub::DeviceReduce::ArgMin(s, b, raw(a.reals), reinterpret_cast<float*>(raw(a.other)),
                              raw(a.number), a.size);
  });
  add_cub("gpu_histogram", histogram_bins, [](void* s, bytes b, arrays& a) {
    cub::DeviceHistogram::HistogramEven(s, b, raw(a.reals), raw(a.out), histogram_bins + 1, 0.F,
                                        1.F, a.size);
  });
  add_cub("gpu_by_key", -1, [](void* s, bytes b, arrays& a) {
    cub::DeviceReduce::ReduceByKey(s, b, raw(a.keys), raw(a.other), raw(a.in), raw(a.out),
                                   raw(a.number), cuda::std::plus<>{}, a.size);
  });
  add_cub("gpu_sort", 0, [](void* s, bytes b, arrays& a) {
    cub::DeviceRadixSort::SortKeys(s, b, raw(a.in), raw(a.out), a.size);
  });
  add_cub("gpu_sort_pairs", 0, [](void* s, bytes b, arrays& a) {
    cub::DeviceRadixSort::SortPairs(s, b, raw(a.in), raw(a.other), raw(a.keys), raw(a.out), a.size);
  });

  add_thrust("gpu_scan", [](arrays& a) -> std::int64_t {
    return thrust::inclusive_scan(a.in.begin(), a.in.end(), a.out.begin()) - a.out.begin();
  });
  add_thrust("gpu_copy_if", [](arrays& a) -> std::int64_t {
    return thrust::copy_if(a.in.begin(), a.in.end(), a.out.begin(), is_chosen{}) - a.out.begin();
  });
  add_thrust("gpu_min_element", [](arrays& a) -> std::int64_t {
    return thrust::min_element(a.reals.begin(), a.reals.end()) - a.reals.begin();
  });
  add_thrust("gpu_by_key", [](arrays& a) -> std::int64_t {
    return thrust::reduce_by_key(a.keys.begin(), a.keys.end(), a.in.begin(), a.other.begin(),
                                 a.out.begin())
               .second -
           a.out.begin();
  });
  add_thrust(
      "gpu_sort",
      [](arrays& a) -> std::int64_t { return thrust::sort(a.out.begin(), a.out.end()), a.size; },
      [](arrays& a) { a.out = a.in; });
  add_thrust(
      "gpu_sort_pairs",
      [](arrays& a) -> std::int64_t {
        return thrust::sort_by_key(a.other.begin(), a.other.end(), a.out.begin()), a.size;
      },
      [](arrays& a) { a.other = a.in, a.out = a.keys; });
}
