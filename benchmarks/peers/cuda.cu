// Thrust and CUB. CUB's scratch memory is allocated once, and its result is read into pinned
// memory.

#include <thrust/device_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <cub/cub.cuh>
#include <memory>

#include "../workloads.hpp"
#include "cuda_support.cuh"

namespace {

template <class T>
std::shared_ptr<thrust::device_vector<T>> upload(const std::vector<T>& values) {
  return std::make_shared<thrust::device_vector<T>>(values);
}

template <class T>
std::vector<T> download(const thrust::device_vector<T>& values) {
  std::vector<T> copy(values.size());
  thrust::copy(values.begin(), values.end(), copy.begin());
  return copy;
}

template <class T>
T* raw(const std::shared_ptr<thrust::device_vector<T>>& values) {
  return values->data().get();
}

struct triad_function {
  __device__ float operator()(float x, float y) const { return triad(x, y); }
};

struct product_function {
  __device__ float operator()(const thrust::tuple<float, float>& pair) const {
    return thrust::get<0>(pair) * thrust::get<1>(pair);
  }
};

template <int Rounds>
struct churn_function {
  __device__ float operator()(float x) const { return churn<Rounds>(x); }
};

void enter_map(std::int64_t size, bool cub) {
  enter("gpu_map", size, cub ? "CUB" : "Thrust", [=]() -> trial {
    const auto out = std::make_shared<thrust::device_vector<float>>(size);
    const auto run = [=, x = upload(samples(size)), y = upload(samples(size, 1))] {
      if (cub) {
        cub::DeviceTransform::Transform(cuda::std::make_tuple(raw(x), raw(y)), raw(out), size,
                                        triad_function{});
        cudaDeviceSynchronize();
      } else {
        thrust::transform(x->begin(), x->end(), y->begin(), out->begin(), triad_function{});
      }
    };
    return {run, [=] { return matches_map(download(*out), triad); }};
  });
}

void enter_sum(std::int64_t size, bool dot) {
  const char* const work = dot ? "gpu_dot" : "gpu_sum";
  enter(work, size, "Thrust", [=]() -> trial {
    const auto sum = std::make_shared<float>();
    const auto x = upload(samples(size));
    const auto run = [=, y = dot ? upload(samples(size, 1)) : x] {
      *sum = dot ? thrust::inner_product(x->begin(), x->end(), y->begin(), 0.F)
                 : thrust::reduce(x->begin(), x->end());
    };
    return {run, [=] { return is_sum(*sum, size, dot); }};
  });
  enter(work, size, "CUB", [=]() -> trial {
    static float* pinned = nullptr;
    if (pinned == nullptr) cudaMallocHost(&pinned, sizeof(float));
    const auto sum = std::make_shared<thrust::device_vector<float>>(1);
    const auto x = upload(samples(size));
    const auto reduce = with_scratch(
        [=, y = dot ? upload(samples(size, 1)) : x](void* scratch, std::size_t& bytes) {
          const auto count = static_cast<int>(size);
          const auto products = thrust::make_transform_iterator(
              thrust::make_zip_iterator(raw(x), raw(y)), product_function{});
          dot ? cub::DeviceReduce::Sum(scratch, bytes, products, raw(sum), count)
              : cub::DeviceReduce::Sum(scratch, bytes, raw(x), raw(sum), count);
        });
    const auto run = [=] {
      reduce();
      cudaMemcpy(pinned, raw(sum), sizeof(float), cudaMemcpyDeviceToHost);
    };
    return {run, [=] { return is_sum(*pinned, size, dot); }};
  });
}

void enter_segments(std::int64_t count, bool skewed) {
  enter(segments_name(count, skewed), segmented_size, "CUB", [=]() -> trial {
    const auto offsets = segment_offsets(count, skewed);
    const auto sums = std::make_shared<thrust::device_vector<float>>(count);
    const auto reduce = with_scratch([=, values = upload(samples(segmented_size)),
                                      bounds = upload(offsets)](void* scratch, std::size_t& bytes) {
      cub::DeviceSegmentedReduce::Sum(scratch, bytes, raw(values), raw(sums), count, raw(bounds),
                                      raw(bounds) + 1);
    });
    return {[=] { reduce(), cudaDeviceSynchronize(); },
            [=] { return are_segment_sums(download(*sums).data(), offsets); }};
  });
}

/// The device's buffer is allocated once; the copies are timed.
template <int Rounds>
void enter_with_copies(const std::string& work, std::int64_t size) {
  enter(work, size, "Thrust", [=]() -> trial {
    const auto out = std::make_shared<std::vector<float>>(size);
    const auto run = [=, on_device = std::make_shared<thrust::device_vector<float>>(size)] {
      thrust::copy(samples(size).data(), samples(size).data() + size, on_device->begin());
      thrust::transform(on_device->begin(), on_device->end(), on_device->begin(),
                        churn_function<Rounds>{});
      thrust::copy(on_device->begin(), on_device->end(), out->data());
    };
    return {run, [=] { return matches_map(*out, churn<Rounds>); }};
  });
}

}  // namespace

void enter_cuda() {
  if (!has_cuda_device()) return;
  for (const std::int64_t size : resident_sizes) {
    for (const bool variant : {false, true}) {
      enter_map(size, variant);
      enter_sum(size, variant);
    }
  }
  for (const std::int64_t count : segment_counts) {
    for (const bool skewed : {false, true}) enter_segments(count, skewed);
  }
  enter_with_copies<1>("gpu_stream", streaming_size);
  for_each_intensity([](auto rounds) {
    enter_with_copies<decltype(rounds)::value>(sweep_name(rounds), sweep_size);
  });
}
