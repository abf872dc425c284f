// The GPU alone.

#include "ours.hpp"

void enter_gpu() {
  using resident = sw::vector<float>;
  const named_policies gpu{{"sw gpu", sw::gpu}};
  for (const std::int64_t size : resident_sizes) {
    enter_map<resident>("gpu_map", size, gpu, triad_body, triad);
    enter_sum<resident>("gpu_sum", size, gpu);
    enter_sum<resident>("gpu_dot", size, gpu, true);
  }
  enter_map<resident>("gpu_launch", launch_size, gpu, triad_body, triad);
  enter_map<std::vector<float>>("gpu_stream", streaming_size, gpu, churn_body<1>, churn<1>);

  for (const std::int64_t count : segment_counts) {
    for (const bool skewed : {false, true}) {
      enter(segments_name(count, skewed), segmented_size, "sw gpu", [=]() -> trial {
        const auto offsets = segment_offsets(count, skewed);
        const auto sums = std::make_shared<resident>(count);
        const auto run = [=, values = input<resident>(segmented_size, 0),
                          bounds = std::make_shared<sw::vector<int>>(offsets)] {
          sw::reduce_segments(sw::gpu, *values, *bounds, *sums);
        };
        return {run, [=] { return are_segment_sums(sums->read().data(), offsets); }};
      });
    }
  }

  for (const std::int64_t side : heat_sides) {
    enter("gpu_heat", side * side, "sw gpu", [=]() -> trial {
      const auto grid = input<resident>(side * side, 0);
      const auto next = std::make_shared<resident>(side * side);
      const auto step = [](auto, auto w, auto& out) {
        out = w(0, 0) + 0.2F * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1) - 4 * w(0, 0));
      };
      return {[=] {
                sw::parallel_for(sw::gpu, sw::extent{side, side}, step,
                                 sw::window(*grid, 1, sw::clamp_edge), *next);
              },
              [=] { return is_heat_step(next->read().data(), side); }};
    });
  }
}
