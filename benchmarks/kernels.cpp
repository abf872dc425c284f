// Kernels in OpenCL C, and calls that overlap.

#include "ours.hpp"

void enter_kernels() {
  using resident = sw::vector<float>;
  for (const std::int64_t size : kernel_sizes) {
    enter("gpu_kernel", size, "sw gpu", [=]() -> trial {
      const auto out = std::make_shared<resident>(size);
      const auto run = [=, x = input<resident>(size, 0), y = input<resident>(size, 1),
                        kernel = sw::kernel{triad_kernel, "triad"}] {
        sw::parallel_for(sw::gpu, sw::ndrange{.global = {size}, .local = {256}}, kernel, *x, *y,
                         *out, static_cast<int>(size));
      };
      return {run, [=] { return matches_map(out->read(), triad); }};
    });
  }

  // Each of two kernels is four groups for some milliseconds.
  static constexpr int size = 1024;
  static constexpr int rounds = 2000000;
  for (const bool overlaps : {false, true}) {
    enter("gpu_overlap", size, overlaps ? "sw async" : "one after the other", [=]() -> trial {
      const auto x = input<resident>(size, 0);
      const auto outs =
          std::make_shared<std::array<resident, 2>>(std::array{resident(size), resident(size)});
      const auto call = [=, kernel = sw::kernel{churn_kernel, "churn"}](const auto& policy,
                                                                        std::size_t k) {
        return sw::parallel_for(policy, size, kernel, *x, (*outs)[k], rounds);
      };
      const auto run = [=] {
        if (!overlaps) return call(sw::gpu, 0), call(sw::gpu, 1);
        auto first = call(sw::async(sw::gpu), 0);
        call(sw::async(sw::gpu), 1).get();
        first.get();
      };
      // The recurrence settles at 10.
      return {run, [=] {
                return is_close((*outs)[0].read()[7], 10, 1e-3) &&
                       is_close((*outs)[1].read()[999], 10, 1e-3);
              }};
    });
  }
}
