#include <span>

#include "support.hpp"

TEST_SUITE_BEGIN("kernels");

namespace {

const char* const kernels = R"(
ulong describe(uint axis) {
  return get_global_id(axis) + 7 * get_group_id(axis) + 101 * get_num_groups(axis) + 1009 * get_global_size(axis) +
         100003 * get_global_offset(axis) + 11 * get_local_id(axis) + 13 * get_local_size(axis);
}

kernel void ids(global ulong* out) {
  size_t linear = 0;
  for (int axis = 2; axis >= 0; --axis) linear = linear * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
  out[linear] = get_work_dim() + 3 * describe(0) + 5 * describe(1) + 17 * describe(2);
}

kernel void group_sums(global const int* in, global int* sums, local int* scratch) {
  const size_t size = get_local_size(0) * get_local_size(1);
  scratch[get_local_id(1) * get_local_size(0) + get_local_id(0)] = in[get_global_id(1) * get_global_size(0) + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) + get_local_id(1) != 0) return;
  int sum = 0;
  for (size_t k = 0; k < size; ++k) sum += scratch[k];
  sums[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = sum;
}

kernel void scale(global float16* x, float4 factors, int n) {
  if (get_global_id(0) < n) x[get_global_id(0)] *= (float16)(factors, factors, factors, factors);
}

kernel void add(global int* a, global int* b, global int* out, int n) {
  if (get_global_id(0) < n) out[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
}

kernel void rows(global const int* in, global int* out) {
  const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
  out[y * w + x] = in[(y + h - 2) % h * w + x] - in[y * w + (x + 1) % w];
}

typedef struct { char low, high; int wide; } record;
typedef struct { float weight; short shift; } settings;

kernel void scatter(global record* records, settings s) {
  const int i = get_global_id(0), half_way = get_global_size(0) / 2;
  if (i < half_way) records[i].low = i * s.weight; else records[i - half_way].high = i + s.shift;
}

kernel void count(global const int* keys, global int* bins) { atomic_inc(&bins[keys[get_global_id(0)]]); }

kernel void count_in_group(global const int* keys, global int* counts) {
  local int evens;
  if (get_local_id(0) == 0) evens = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (keys[get_global_id(0)] % 2 == 0) atomic_inc(&evens);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) counts[get_group_id(0)] = evens;
}

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void eights(global int* out) { out[get_global_id(0)] = get_local_id(0); }
)";

sw::kernel named(const char* name) { return {kernels, name}; }

void for_each_kernel_policy(std::int64_t length,
                            sw::detail::function_ref<void(const sw::any_policy&)> test) {
  test(sw::automatic);
  for_each_device_policy(length, test);
}

sw::split_policy halves() {
  return sw::split(sw::devices().front(), sw::devices().back())
      .balance(sw::balancers::fixed{{1, 1}});
}

}  // namespace

TEST_CASE("every part of a split sees the ids of the whole range") {
  for (const sw::ndrange& range :
       {sw::ndrange{{96}, {4}, {}}, sw::ndrange{{60}, {6}, {1000}},
        sw::ndrange{{8, 36}, {4, 3}, {5, 7}}, sw::ndrange{{200, 2}, {2, 2}, {}},
        sw::ndrange{{4, 3, 20}, {2, 3, 2}, {1, 2, 3}}}) {
    const auto describe = [&](std::size_t axis, std::int64_t& linear) {
      if (axis >= range.global.rank) return std::int64_t{101 + 1009 + 13};
      const std::int64_t size = range.global.values[axis];
      const std::int64_t group = range.local.values[axis];
      const std::int64_t at = std::exchange(linear, linear / size) % size;
      return at + 7 * (at / group) + 101 * (size / group) + 1009 * size +
             100004 * range.offset.values[axis] + 11 * (at % group) + 13 * group;
    };
    std::vector<std::int64_t> expected;
    for (std::int64_t i = 0;; ++i) {
      std::int64_t linear = i;
      auto sum = static_cast<std::int64_t>(range.global.rank);
      for (std::size_t axis = 0; axis < 3; ++axis)
        sum += std::array{3, 5, 17}[axis] * describe(axis, linear);
      if (linear != 0) break;
      expected.push_back(sum);
    }
    for_each_kernel_policy(400, [&](const sw::any_policy& policy) {
      std::vector<std::int64_t> out(expected.size());
      sw::report report;
      sw::parallel_for(policy.report_to(report), range, named("ids"), out);
      CHECK(first_difference(out, expected) == -1);
      CHECK(total(report, &sw::engine_report::items) == std::ssize(out));
    });
  }
}

TEST_CASE("without a local size, all engines use one") {
  std::vector<std::uint64_t> first;
  for_each_kernel_policy(999, [&](const sw::any_policy& policy) {
    std::vector<std::uint64_t> out(30 * 28);
    sw::parallel_for(policy, sw::ndrange{.global = {30, 28}}, named("ids"), sw::discard(out));
    if (first.empty()) first = out;
    CHECK(out == first);
    std::vector<int> positions(24);
    sw::parallel_for(policy, 24, named("eights"), positions);
    CHECK(positions[23] == 7);
    sw::parallel_for(policy, 0, named("eights"), positions);
  });
}

TEST_CASE("2-D groups with local memory, barriers and an output for each group") {
  constexpr std::size_t width = 24;
  constexpr std::size_t height = 40;
  const auto in = random_values(width * height, 0, 99);
  std::vector expected(width / 8 * height / 4, 0);
  for (std::size_t i = 0; i < in.size(); ++i)
    expected[i / width / 4 * (width / 8) + i % width / 8] += in[i];
  const sw::ndrange range{.global = {width, height}, .local = {8, 4}};
  for_each_kernel_policy(999, [&](const sw::any_policy& policy) {
    std::vector sums(expected.size(), -1);
    sw::parallel_for(policy, range, named("group_sums"), in, sums, sw::local<int>(32));
    CHECK(sums == expected);
    sw::vector<int> kept(expected.size());
    sw::parallel_for(policy, range, named("group_sums"), sw::blocks(in, 1),
                     sw::discard(sw::blocks(kept, 1)), sw::local<int>(32));
    CHECK(first_difference(kept.read(), expected) == -1);
  });
}

TEST_CASE("vector types on a misaligned range, with a rounded-up global size") {
  const auto initial = random_values(16 * 50 + 2, 0.F, 1.F);
  auto expected = initial;
  for (std::size_t i = 0; i < 800; ++i) expected[i + 1] *= static_cast<float>(i % 4 + 1);
  const cl_float4 factors{{1, 2, 3, 4}};
  const sw::ndrange range{.global = {56}, .local = {8}};
  for_each_kernel_policy(999, [&](const sw::any_policy& policy) {
    auto x = initial;
    sw::parallel_for(policy, range, named("scale"), std::span(x).subspan(1, 800), factors, 50);
    CHECK(x == expected);
    x = initial;
    sw::parallel_for(policy, range, named("scale"), sw::blocks(std::span(x).subspan(1, 800), 16),
                     factors, 50U);
    CHECK(x == expected);
  });
}

TEST_CASE("one range may be passed twice, and const ranges may overlap") {
  const auto initial = random_values(301, 0, 99);
  for_each_kernel_policy(300, [&](const sw::any_policy& policy) {
    auto x = initial;
    const std::span all(initial);
    sw::parallel_for(policy, 300, named("add"), all.first(300), all.last(300),
                     std::span(x).first(300), 300);
    sw::parallel_for(policy, 301, named("add"), std::as_const(x), initial, x, 300);
    for (std::size_t i = 0; i < 300; ++i) REQUIRE(x[i] == 2 * initial[i] + initial[i + 1]);
    check_throws<sw::argument_error>("overlaps", [&] {
      sw::parallel_for(policy, 300, named("add"), initial, std::span(x).last(300),
                       std::span(x).first(300), 300);
    });
  });
}

TEST_CASE("a window's radii are in OpenCL's order, and only its rows travel") {
  constexpr std::size_t width = 16;
  constexpr std::size_t height = 64;
  const auto in = random_values(width * height, 0, 99);
  std::vector<int> expected;
  expected.reserve(in.size());
  for (std::size_t i = 0; i < in.size(); ++i)
    expected.push_back(in[(i + in.size() - 2 * width) % in.size()] -
                       in[i / width * width + (i + 1) % width]);
  const auto call = [&](const sw::any_policy& policy) {
    std::vector<int> out(in.size());
    sw::parallel_for(policy, sw::ndrange{.global = {width, height}, .local = {4, 2}}, named("rows"),
                     sw::window(in, {1, 2}, sw::wrap_edge), sw::discard(sw::blocks(out, 1)));
    CHECK(out == expected);
  };
  for_each_kernel_policy(999, call);
  sw::report report;
  call(halves().report_to(report));
  for (const sw::engine_report& engine : report.engines)
    CHECK(engine.bytes_to_device <= 4 * width * (height / 2 + 6));
}

TEST_CASE("engines may write different fields of one struct") {
  struct record {
    char low, high;
    int wide;
  };
  struct settings {
    float weight;
    short shift;
  };
  for_each_kernel_policy(100, [](const sw::any_policy& policy) {
    std::vector records(50, record{-1, -1, 9});
    sw::parallel_for(policy, sw::ndrange{.global = {100}, .local = {2}}, named("scatter"), records,
                     settings{2, 3});
    for (int i = 0; i < 50; ++i) {
      const record& r = records[static_cast<std::size_t>(i)];
      REQUIRE(std::array{int{r.low}, int{r.high}, r.wide} == std::array{2 * i, i + 53, 9});
    }
  });
}

TEST_CASE("undeclared global atomics keep a kernel on one engine; local and declared ones do not") {
  const auto keys = random_values(512, 0, 9);
  std::vector expected(10, 5);
  for (const int key : keys) ++expected[static_cast<std::size_t>(key)];
  const sw::ndrange range{.global = {512}, .local = {16}};
  for_each_kernel_policy(512, [&](const sw::any_policy& policy) {
    std::vector bare(10, 5);
    std::vector declared(10, 5);
    sw::parallel_for(policy, range, named("count"), keys, bare);
    sw::parallel_for(policy, range, named("count"), keys, sw::accumulate(declared));
    CHECK(bare == expected);
    CHECK(declared == expected);
  });

  sw::report report;
  const auto policy = halves().report_to(report);
  std::vector<int> out(32);
  sw::parallel_for(policy, range, named("count"), keys, out);
  CHECK(report.engines.size() == 1);
  CHECK(report.notes.at(0).find("atomics on bins") != std::string::npos);
  sw::parallel_for(policy, range, named("count"), keys, sw::accumulate(out));
  CHECK(report.engines.at(1).items == 256);
  sw::parallel_for(policy, range, named("count_in_group"), keys, out);
  CHECK(report.engines.at(1).items == 256);
  CHECK(std::accumulate(out.begin(), out.end(), 0) ==
        std::ranges::count_if(keys, [](int key) { return key % 2 == 0; }));
}

TEST_CASE("a user's queue takes buffers and lambdas, in order with its own commands") {
  for (const sw::device& device : sw::devices()) {
    INFO(device.name());
    const cl::Context context(device.handle());
    const bool reorders = (device.handle().getInfo<CL_DEVICE_QUEUE_PROPERTIES>() &
                           CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    const cl::CommandQueue queue(context, device.handle(),
                                 reorders ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    const cl::Buffer buffer(context, CL_MEM_READ_WRITE, 33 * sizeof(int));
    REQUIRE(queue.enqueueFillBuffer(buffer, 5, 0, 33 * sizeof(int)) == CL_SUCCESS);
    sw::vector<int> x(33, 1);
    std::vector<int> out(33);
    sw::transform(sw::on(queue), x, x, [](auto v) { return v + 1; });
    sw::parallel_for(sw::on(queue), 33, named("add"), buffer, x, out, 33);
    CHECK(out == std::vector(33, 7));
    check_throws<sw::argument_error>("sw::on(queue)", [&] {
      sw::parallel_for(sw::on(device), 33, named("add"), buffer, x, out, 33);
    });
  }
  check_throws<sw::argument_error>("empty", [] { sw::on(cl::CommandQueue()); });
}
