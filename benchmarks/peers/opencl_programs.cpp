// The example programs on the kernels of programs.cl. Inputs that the examples keep in a
// sw::vector stay on the device here too.

#include "opencl_gpu.hpp"

#include <boost/compute/algorithm/fill.hpp>
#include <map>
#include <numeric>

#include "../../examples/programs/all.hpp"

namespace {

constexpr std::size_t group = 256;

std::size_t resident_groups() { return 8 * std::size_t{gpu_queue().get_device().compute_units()}; }

template <class T>
const compute::buffer& as_argument(const std::shared_ptr<compute::vector<T>>& array) {
  return array->get_buffer();
}
template <class T>
T as_argument(const T& scalar) {
  return scalar;
}

template <class... Arguments>
void launch(const char* name, std::size_t groups, const Arguments&... arguments) {
  static compute::program built = [] {
    compute::program made =
        compute::program::create_with_source_file(PROGRAMS_FILE, gpu_queue().get_context());
    made.build(sw::detail::text("-cl-fp32-correctly-rounded-divide-sqrt -DGROUP=", group,
                                " -DCLUSTERS=", k_means::clusters, " -DKEYS=", statistics::groups));
    return made;
  }();
  static std::map<const char*, compute::kernel> kernels;
  compute::kernel& kernel = kernels[name];
  if (kernel.get() == nullptr) kernel = built.create_kernel(name);
  kernel.set_args(as_argument(arguments)...);
  gpu_queue().enqueue_1d_range_kernel(kernel, 0, groups * group, group);
}

/// One work-item for each of `count` indices.
template <class... Arguments>
void launch_over(const char* name, int count, const Arguments&... arguments) {
  launch(name, (static_cast<std::size_t>(count) + group - 1) / group, arguments..., count);
}

/// Runs a kernel that leaves `rows` rows of parts, and returns them.
template <class... Arguments>
std::vector<std::span<const double>> parts_of(const char* name, std::size_t rows,
                                              const Arguments&... arguments) {
  static const std::size_t groups = resident_groups();
  static const auto parts = allocate<double>(static_cast<std::int64_t>(256 * groups));
  static std::vector<double> read(parts->size());
  launch(name, groups, parts, arguments...);
  gpu_queue().enqueue_read_buffer(parts->get_buffer(), 0, rows * groups * sizeof(double),
                                  read.data());
  std::vector<std::span<const double>> found;
  found.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row)
    found.emplace_back(read.data() + row * groups, groups);
  return found;
}

double sum(std::span<const double> parts) { return std::reduce(parts.begin(), parts.end()); }

std::vector<double> sums(std::span<const std::span<const double>> rows) {
  std::vector<double> totals(rows.size());
  std::ranges::transform(rows, totals.begin(), sum);
  return totals;
}

template <class T>
auto filled(int count, T value) {
  auto array = allocate<T>(count);
  compute::fill(array->begin(), array->end(), value, gpu_queue());
  return array;
}

template <class T>
auto upload_vector(const sw::vector<T>& values) {
  const auto all = values.read();
  return upload(std::vector(all.begin(), all.end()));
}

using solver = std::function<answer()>;

solver stream_solver() {
  using namespace stream;
  constexpr int n = usual_size;
  return [a = allocate<double>(n), b = allocate<double>(n), c = allocate<double>(n), n] {
    compute::fill(a->begin(), a->end(), 0.1, gpu_queue());
    answer dots;
    for (int round = 0; round < rounds; ++round) {
      launch_over("stream_copy", n, a, c);
      launch_over("stream_scale", n, c, b, scalar);
      launch_over("stream_add", n, a, b, c);
      launch_over("triad", n, b, c, a, scalar);
      dots.numbers.push_back(sum(parts_of("dot_product", 1, a, b, n)[0]));
    }
    return dots;
  };
}

solver gradient_solver() {
  using namespace conjugate_gradient;
  const matrix a = damped_grid(usual_size);
  return [offsets = upload_vector(a.offsets), columns = upload_vector(a.columns),
          values = upload_vector(a.values)] {
    constexpr int n = usual_size * usual_size;
    const auto x = filled(n, 0.0), r = filled(n, 1.0), p = filled(n, 1.0), q = allocate<double>(n);
    double iterations = 0;
    for (double squares = n; squares > tolerance * tolerance * n; ++iterations) {
      const double before = squares;
      const double pq = sum(parts_of("multiply", 1, offsets, columns, values, p, q, n)[0]);
      squares = sum(parts_of("descend", 1, p, q, x, r, before / pq, n)[0]);
      launch_over("triad", n, r, p, p, squares / before);
    }
    return answer{{sum(parts_of("dot_product", 1, x, filled(n, 1.0), n)[0]), iterations}};
  };
}

solver heat_solver() {
  using namespace heat;
  return [start = striped_plate(usual_size)] {
    auto now = upload(start);
    auto next = allocate(std::ssize(start));
    int steps = 0;
    for (double change = 2 * settled; change > settled; ++steps, std::swap(now, next))
      change = std::ranges::max(parts_of("diffuse", 1, now, next, usual_size)[0]);
    return shown(download(*now), usual_size, steps);
  };
}

solver n_body_solver() {
  using namespace n_body;
  return [start = random_bodies(usual_size)] {
    constexpr std::size_t bytes = usual_size * sizeof(body);
    auto now = allocate(4 * usual_size);
    auto next = allocate(4 * usual_size);
    gpu_queue().enqueue_write_buffer(now->get_buffer(), 0, bytes, start.data());
    const auto velocities = filled(4 * usual_size, 0.F);
    for (int step = 0; step < steps; ++step, std::swap(now, next))
      launch_over("attract", usual_size, now, velocities, next, step_time, softening);
    std::vector<body> end(start.size());
    gpu_queue().enqueue_read_buffer(now->get_buffer(), 0, bytes, end.data());
    return listed(end);
  };
}

solver k_means_solver() {
  using namespace k_means;
  return [xs = upload(random_floats(usual_size, 1)), ys = upload(random_floats(usual_size, 2)),
          places = allocate(2 * clusters)] {
    std::vector<point> centres = first_centres();
    for (int round = 0; round < rounds; ++round) {
      gpu_queue().enqueue_write_buffer_async(places->get_buffer(), 0, clusters * sizeof(point),
                                             centres.data());
      move_centres(centres,
                   sums(parts_of("assign_points", 3 * clusters, xs, ys, places, usual_size)));
    }
    return listed(centres);
  };
}

solver statistics_solver() {
  using namespace statistics;
  return [keys = upload(random_keys(usual_size)), values = upload(random_floats(usual_size, 1))] {
    const auto rows = parts_of("summarise", 4 + 2 * groups, keys, values, usual_size);
    return summary({sum(rows[0]), sum(rows[1]), static_cast<float>(std::ranges::min(rows[2])),
                    static_cast<float>(std::ranges::max(rows[3]))},
                   usual_size, sums(std::span(rows).subspan(4)));
  };
}

solver monte_carlo_solver() {
  using namespace monte_carlo;
  return [] {
    return priced(sum(parts_of("price_paths", 1, spot, strike, drift, shock, steps, usual_size)[0]),
                  usual_size);
  };
}

solver equalise_solver() {
  using namespace equalise;
  return [in = dull_picture(usual_size)] {
    constexpr int n = usual_size * usual_size;
    const auto levels = allocate<std::uint8_t>(n);
    const auto counts = filled(256, 0);
    const auto given = upload(in.levels);
    launch("blur_and_count", resident_groups(), given, levels, counts, usual_size, usual_size);
    const std::vector<int> counted = download(*counts);
    const auto table = upload(spread_levels({counted.begin(), counted.end()}));
    launch_over("look_up", n, levels, table);
    return answer{{}, {in.rows, in.columns, download(*levels)}};
  };
}

}  // namespace

void enter_opencl_programs() {
  const std::map<std::string, solver (*)()> solvers{{"conjugate_gradient", gradient_solver},
                                                    {"equalise", equalise_solver},
                                                    {"heat", heat_solver},
                                                    {"k_means", k_means_solver},
                                                    {"monte_carlo", monte_carlo_solver},
                                                    {"n_body", n_body_solver},
                                                    {"statistics", statistics_solver},
                                                    {"stream", stream_solver}};
  for (const auto& each : all_programs()) {
    enter("gpu_program_" + each.first, 1, "OpenCL",
          [make = each.second, prepare = solvers.at(each.first)]() -> trial {
            const auto found = std::make_shared<answer>();
            return {[=, solve = prepare()] { *found = solve(); },
                    [=, problem = make({})] { return problem.agree(*found, problem.plain()); }};
          });
  }
}
