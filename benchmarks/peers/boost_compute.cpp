#include "opencl_gpu.hpp"

#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/algorithm/transform_reduce.hpp>
#include <boost/compute/lambda.hpp>

namespace {

/// The device's buffer is allocated once; the copies are timed.
template <int Rounds>
void enter_with_copies(const std::string& work, std::int64_t size) {
  enter(work, size, "Boost.Compute", [=]() -> trial {
    const auto on_device = allocate(size);
    const auto out = std::make_shared<std::vector<float>>(size);
    const auto function = compute::make_function_from_source<float(float)>(
        "churn", "float churn(float x) { for (int k = 0; k < " + std::to_string(Rounds) +
                     "; ++k) x = fma(x, 0.999f, 0.01f); return x; }");
    const auto run = [=] {
      compute::copy(samples(size).begin(), samples(size).end(), on_device->begin(), gpu_queue());
      compute::transform(on_device->begin(), on_device->end(), on_device->begin(), function,
                         gpu_queue());
      compute::copy(on_device->begin(), on_device->end(), out->begin(), gpu_queue());
    };
    return {run, [=] { return matches_map(*out, churn<Rounds>); }};
  });
}

}  // namespace

void enter_boost_compute() {
  for (const std::int64_t size : resident_sizes) {
    enter("gpu_map", size, "Boost.Compute", [=]() -> trial {
      const auto out = allocate(size);
      const auto run = [=, x = upload(samples(size)), y = upload(samples(size, 1))] {
        compute::transform(x->begin(), x->end(), y->begin(), out->begin(),
                           compute::lambda::_1 + triad_scale * compute::lambda::_2, gpu_queue());
        gpu_queue().finish();
      };
      return {run, [=] { return matches_map(download(*out), triad); }};
    });
    enter("gpu_sum", size, "Boost.Compute", [=]() -> trial {
      const auto sum = std::make_shared<float>();
      return {[=, x = upload(samples(size))] {
                compute::reduce(x->begin(), x->end(), sum.get(), gpu_queue());
              },
              [=] { return is_sum(*sum, size); }};
    });
    enter("gpu_dot", size, "Boost.Compute", [=]() -> trial {
      const auto sum = std::make_shared<float>();

      const auto run = [=, x = upload(samples(size)), y = upload(samples(size, 1)),
                        result = allocate(1)] {
        // Its inner_product adds floats one at a time; this is the parallel form.
        compute::transform_reduce(x->begin(), x->end(), y->begin(), result->begin(),
                                  compute::multiplies<float>(), compute::plus<float>(),
                                  gpu_queue());
        compute::copy(result->begin(), result->end(), sum.get(), gpu_queue());
      };
      return {run, [=] { return is_sum(*sum, size, true); }};
    });
  }
  for (const bool skewed : {false, true}) {
    enter(segments_name(1000, skewed), segmented_size, "Boost.Compute loop", [=]() -> trial {
      const auto offsets = segment_offsets(1000, skewed);
      const auto sums = allocate(1000);
      const auto run = [=, values = upload(samples(segmented_size))] {
        for (std::size_t k = 0; k < 1000; ++k)
          compute::reduce(values->begin() + offsets[k], values->begin() + offsets[k + 1],
                          sums->begin() + static_cast<std::ptrdiff_t>(k), gpu_queue());
        gpu_queue().finish();
      };
      return {run, [=] { return are_segment_sums(download(*sums).data(), offsets); }};
    });
  }
  enter_with_copies<1>("gpu_stream", streaming_size);
  for_each_intensity(
      [](auto rounds) { enter_with_copies<rounds>(sweep_name(rounds), sweep_size); });
}
