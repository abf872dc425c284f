// Scans, selections, searches and sorts: on resident data under `gpu`, and a sort of host data
// under `split`.

#include "algorithms.hpp"

#include "matrix/cells.hpp"

namespace {

constexpr auto is_chosen = [](auto x) { return (x & chosen_bit) != 0U; };

struct gpu_arrays {
  sw::vector<word> in;
  sw::vector<word> keys;
  sw::vector<float> reals;
  sw::vector<word> out;
  sw::vector<word> other;
};

gpu_arrays& resident(std::int64_t size) {
  static auto& held = *new gpu_arrays;
  if (std::ssize(held.in) != size) {
    held = {sw::vector(words(size)), sw::vector(run_keys(size)), sw::vector(samples(size)),
            sw::vector<word>(size), sw::vector<word>(size)};
  }
  return held;
}

void on_gpu(const std::string& work, std::int64_t (*run)(gpu_arrays&),
            void (*reset)(gpu_arrays&) = nullptr) {
  for (const std::int64_t size : algorithm_sizes) {
    enter(work, size, "sw gpu", [=]() -> trial {
      const auto read = [=](std::int64_t first, std::int64_t count) {
        std::vector<word> sample(static_cast<std::size_t>(count));
        sw::copy(sw::host, sw::views::slice(resident(size).out, first, first + count), sample);
        return sample;
      };
      return resident_trial(
          work, size, [=] { return run(resident(size)); }, read, [=] { reset(resident(size)); },
          reset != nullptr);
    });
  }
}

void enter_resident() {
  using arrays = gpu_arrays&;
  using sw::gpu;
  on_gpu("gpu_scan", [](arrays a) { return sw::inclusive_scan(gpu, a.in, a.out); });
  on_gpu("gpu_copy_if", [](arrays a) { return sw::copy_if(gpu, a.in, a.out, is_chosen); });
  on_gpu("gpu_min_element", [](arrays a) { return sw::min_element(gpu, a.reals); });
  on_gpu("gpu_histogram", [](arrays a) -> std::int64_t {
    sw::histogram(gpu, a.reals, sw::views::slice(a.out, 0, histogram_bins), 0.F, 1.F);
    return histogram_bins;
  });
  on_gpu("gpu_by_key",
         [](arrays a) { return sw::reduce_by_key(gpu, a.keys, a.in, a.other, a.out); });
  on_gpu(
      "gpu_sort",
      [](arrays a) {
        sw::sort(gpu, a.out);
        return std::ssize(a.out);
      },
      [](arrays a) { sw::copy(gpu, a.in, a.out); });
  on_gpu(
      "gpu_sort_pairs",
      [](arrays a) {
        sw::sort_by_key(gpu, a.other, a.out);
        return std::ssize(a.out);
      },
      [](arrays a) {
        sw::copy(gpu, a.in, a.other);
        sw::copy(gpu, a.keys, a.out);
      });
}

}  // namespace

void enter_algorithms() {
  enter_resident();
  for (const auto& named : named_policies{
           {"host", sw::host}, {"gpu", sw::gpu}, {"sw split", sw::split(sw::host, sw::gpu)}}) {
    for (const std::int64_t size : algorithm_sizes) {
      enter_cell<word>("sort_split", size, named.first, output::changed,
                       [policy = named.second](cell_data<word>& a) {
                         sw::sort(policy, a.out);
                         return 0;
                       });
    }
  }
}
