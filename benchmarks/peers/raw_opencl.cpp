// Hand-written kernels, launched with their arguments already set.

#include "opencl_gpu.hpp"

namespace {

const char* const source = R"(
kernel void heat(global const float* restrict grid, global float* restrict next, int side) {
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= side || row >= side) return;
  const int i = row * side + column;
  const float around = grid[row > 0 ? i - side : i] + grid[row < side - 1 ? i + side : i] +
                       grid[column > 0 ? i - 1 : i] + grid[column < side - 1 ? i + 1 : i];
  next[i] = grid[i] + 0.2f * (around - 4 * grid[i]);
}

// Four columns for each work-item; the side must be a multiple of four.
kernel void heat4(global const float4* restrict grid, global float4* restrict next, int side) {
  const int column = get_global_id(0), row = get_global_id(1), width = side / 4;
  if (column >= width || row >= side) return;
  const int i = row * width + column;
  const float4 own = grid[i];
  const float4 left = (float4)(column > 0 ? grid[i - 1].w : own.x, own.xyz);
  const float4 right = (float4)(own.yzw, column < width - 1 ? grid[i + 1].x : own.w);
  const float4 around = grid[row > 0 ? i - width : i] + grid[row < side - 1 ? i + width : i] + left + right;
  next[i] = own + 0.2f * (around - 4 * own);
})";

compute::kernel build(const char* name) {
  return compute::program::build_with_source(std::string(triad_kernel) + source,
                                             gpu_queue().get_context())
      .create_kernel(name);
}

void enter_heat(std::int64_t side, bool wide) {
  enter("gpu_heat", side * side, wide ? "OpenCL float4" : "OpenCL", [=]() -> trial {
    const auto grid = upload(samples(side * side));
    const auto next = allocate(side * side);
    compute::kernel kernel = build(wide ? "heat4" : "heat");
    kernel.set_args(grid->get_buffer(), next->get_buffer(), static_cast<int>(side));
    const auto run = [=, kept = grid] {
      const compute::extents<2> global{
          static_cast<std::size_t>(side / (wide ? 4 : 1) + 63) / 64 * 64,
          static_cast<std::size_t>(side + 3) / 4 * 4};
      gpu_queue().enqueue_nd_range_kernel(kernel, compute::extents<2>{0, 0}, global,
                                          compute::extents<2>{64, 4});
      gpu_queue().finish();
    };
    return {run, [=] { return is_heat_step(download(*next).data(), side); }};
  });
}

void enter_triad(const char* work, std::int64_t size) {
  enter(work, size, "OpenCL", [=]() -> trial {
    const auto x = upload(samples(size));
    const auto y = upload(samples(size, 1));
    const auto out = allocate(size);
    compute::kernel kernel = build("triad");
    kernel.set_args(x->get_buffer(), y->get_buffer(), out->get_buffer(), static_cast<int>(size));
    const auto run = [=, kept = std::pair(x, y)] {
      const std::size_t local = 256;
      const std::size_t global = (static_cast<std::size_t>(size) + local - 1) / local * local;
      clEnqueueNDRangeKernel(gpu_queue(), kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr);
      clFinish(gpu_queue());
    };
    return {run, [=] { return matches_map(download(*out), triad); }};
  });
}

}  // namespace

void enter_raw_opencl() {
  enter_triad("gpu_launch", launch_size);
  for (const std::int64_t size : kernel_sizes) enter_triad("gpu_kernel", size);
  for (const std::int64_t side : heat_sides) {
    enter_heat(side, false);
    if (side % 4 == 0) enter_heat(side, true);
  }
}
