// Boost.Compute has no histogram.

#include "opencl_gpu.hpp"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/min_element.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/lambda.hpp>

#include "../algorithms.hpp"

namespace {

struct arrays {
  std::shared_ptr<compute::vector<word>> in, keys, out, other;
  std::shared_ptr<compute::vector<float>> reals;
};

arrays& resident(std::int64_t size) {
  static auto& held = *new arrays;
  if (!held.in || std::ssize(*held.in) != size)
    held = {upload(words(size)), upload(run_keys(size)), allocate<word>(size), allocate<word>(size),
            upload(samples(size))};
  return held;
}

void restore(compute::vector<word>& to, const compute::vector<word>& from) {
  compute::copy(from.begin(), from.end(), to.begin(), gpu_queue());
  gpu_queue().finish();
}

void add(const std::string& work, std::int64_t (*run)(arrays&), void (*reset)(arrays&) = nullptr) {
  for (const std::int64_t size : algorithm_sizes) {
    enter(work, size, "Boost.Compute", [=] {
      const auto timed = [=] {
        const std::int64_t number = run(resident(size));
        gpu_queue().finish();
        return number;
      };
      const auto read = [=](std::int64_t first, std::int64_t count) {
        std::vector<word> sample(static_cast<std::size_t>(count));
        compute::copy_n(resident(size).out->begin() + first, sample.size(), sample.begin(),
                        gpu_queue());
        return sample;
      };
      return resident_trial(
          work, size, timed, read, [=] { reset(resident(size)); }, reset != nullptr);
    });
  }
}

}  // namespace

void enter_boost_algorithms() {
  add("gpu_scan", [](arrays& a) -> std::int64_t {
    return compute::inclusive_scan(a.in->begin(), a.in->end(), a.out->begin(), gpu_queue()) -
           a.out->begin();
  });
  add("gpu_copy_if", [](arrays& a) -> std::int64_t {
    return compute::copy_if(a.in->begin(), a.in->end(), a.out->begin(),
                            (compute::lambda::_1 & chosen_bit) != 0, gpu_queue()) -
           a.out->begin();
  });
  add("gpu_min_element", [](arrays& a) -> std::int64_t {
    return compute::min_element(a.reals->begin(), a.reals->end(), gpu_queue()) - a.reals->begin();
  });
  add("gpu_by_key", [](arrays& a) -> std::int64_t {
    return compute::reduce_by_key(a.keys->begin(), a.keys->end(), a.in->begin(), a.other->begin(),
                                  a.out->begin(), gpu_queue())
               .second -
           a.out->begin();
  });
  add(
      "gpu_sort",
      [](arrays& a) -> std::int64_t {
        compute::sort(a.out->begin(), a.out->end(), gpu_queue());
        return std::ssize(*a.out);
      },
      [](arrays& a) { restore(*a.out, *a.in); });
  add(
      "gpu_sort_pairs",
      [](arrays& a) -> std::int64_t {
        compute::sort_by_key(a.other->begin(), a.other->end(), a.out->begin(), gpu_queue());
        return std::ssize(*a.out);
      },
      [](arrays& a) {
        restore(*a.other, *a.in);
        restore(*a.out, *a.keys);
      });
}
