// Scans, selections, searches and sorts: `automatic` on host data, and `gpu` on resident data.

#include "algorithms.hpp"

#include "ours.hpp"

namespace {

constexpr auto is_chosen = [](auto x) { return (x & chosen_bit) != 0U; };

template <class Run>
void on_host(const std::string& work, output kind, Run run) {
  enter_on_host(work, "sw automatic", kind, [run](host_arrays& a) -> std::int64_t {
    if constexpr (std::is_void_v<decltype(run(a))>) {
      run(a);
      return 0;
    } else {
      return run(a);
    }
  });
}

void enter_host() {
  using enum output;
  using arrays = host_arrays&;
  static const sw::any_policy& p = sw::automatic;
  on_host("fill", whole, [](arrays a) { sw::fill(p, a.out, 7U); });
  on_host("copy", whole, [](arrays a) { return sw::copy(p, a.in, a.out); });
  on_host("for_each", changed, [](arrays a) { sw::for_each(p, a.out, [](auto& x) { x *= 3U; }); });
  on_host("reverse", changed, [](arrays a) { sw::reverse(p, a.out); });
  on_host("difference", whole, [](arrays a) { return sw::adjacent_difference(p, a.in, a.out); });
  on_host("count_if", ignored, [](arrays a) { return sw::count_if(p, a.in, is_chosen); });
  on_host("find", ignored,
          [](arrays a) { return sw::find(p, a.keys, a.keys[a.keys.size() / 8 * 7]); });
  on_host("all_of", ignored,
          [](arrays a) { return sw::all_of(p, a.reals, [](auto x) { return x < 1; }); });
  on_host("equal", ignored, [](arrays a) { return sw::equal(p, a.in, a.in); });
  on_host("is_sorted", ignored, [](arrays a) { return sw::is_sorted(p, a.keys); });
  on_host("min_element", ignored, [](arrays a) { return sw::min_element(p, a.reals); });
  on_host("minmax", ignored, [](arrays a) { return sw::minmax_element(p, a.in).second; });
  on_host("scan", whole, [](arrays a) { return sw::inclusive_scan(p, a.in, a.out); });
  on_host("scan_float", whole, [](arrays a) {
    return sw::transform_exclusive_scan(p, a.in, a.out, 0.F, sw::maximum{},
                                        [](auto x) { return sw::cast<float>(x >> 8); });
  });
  on_host("copy_if", whole, [](arrays a) { return sw::copy_if(p, a.in, a.out, is_chosen); });
  on_host("remove_if", changed_front, [](arrays a) { return sw::remove_if(p, a.out, is_chosen); });
  on_host("unique", changed_keys, [](arrays a) { return sw::unique(p, a.out); });
  on_host("partition", changed_unordered,
          [](arrays a) { return sw::partition(p, a.out, is_chosen); });
  on_host("sort", changed, [](arrays a) { sw::sort(p, a.out); });
  on_host("sort_by", changed, [](arrays a) {
    sw::stable_sort(p, a.out, [](auto x, auto y) { return x >> 4 < y >> 4; });
  });
  on_host("merge", whole, [](arrays a) {
    const auto half = sw::views::slice(a.keys, 0, a.keys.size() / 2);
    return sw::merge(p, half, half, a.out);
  });
  on_host("lower_bound", whole, [](arrays a) {
    sw::lower_bound(p, sw::views::slice(a.keys, 0, 1 << 16),
                    sw::views::transform(a.in, [](auto x) { return x >> 22; }), a.out);
  });
}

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

void enter_algorithms(bool has_gpu) {
  enter_host();
  if (!has_gpu) return;
  enter_resident();
  for (const auto& named : named_policies{
           {"host", sw::host}, {"gpu", sw::gpu}, {"sw split", sw::split(sw::host, sw::gpu)}}) {
    enter_on_host("sort_split", named.first, output::changed,
                  [policy = named.second](host_arrays& a) {
                    sw::sort(policy, a.out);
                    return 0;
                  });
  }
}
