#include <algorithm>
#include <execution>
#include <numeric>

#include "../algorithms.hpp"

void enter_par_unseq_algorithms() {
  using enum output;
  using arrays = host_arrays&;
  static constexpr const auto& p = std::execution::par_unseq;
  static constexpr auto is_chosen = [](word x) { return (x & chosen_bit) != 0; };
  const auto add = [](const char* work, output kind,
                      const std::function<std::int64_t(arrays)>& run) {
    enter_on_host(work, "par_unseq", kind, run);
  };
  add("fill", whole, [](arrays a) { return std::fill(p, a.out.begin(), a.out.end(), 7), 0; });
  add("copy", whole, [](arrays a) {
    return std::copy(p, a.in.begin(), a.in.end(), a.out.begin()) - a.out.begin();
  });
  add("for_each", changed, [](arrays a) {
    return std::for_each(p, a.out.begin(), a.out.end(), [](word& x) { x *= 3; }), 0;
  });
  add("reverse", changed, [](arrays a) { return std::reverse(p, a.out.begin(), a.out.end()), 0; });
  add("difference", whole, [](arrays a) {
    return std::adjacent_difference(p, a.in.begin(), a.in.end(), a.out.begin()) - a.out.begin();
  });
  add("count_if", ignored,
      [](arrays a) { return std::count_if(p, a.in.begin(), a.in.end(), is_chosen); });
  add("find", ignored, [](arrays a) {
    return std::find(p, a.keys.begin(), a.keys.end(), a.keys[a.keys.size() / 8 * 7]) -
           a.keys.begin();
  });
  add("all_of", ignored, [](arrays a) {
    return std::all_of(p, a.reals.begin(), a.reals.end(), [](float x) { return x < 1; });
  });
  add("equal", ignored,
      [](arrays a) { return std::equal(p, a.in.begin(), a.in.end(), a.in.begin()); });
  add("is_sorted", ignored,
      [](arrays a) { return std::is_sorted(p, a.keys.begin(), a.keys.end()); });
  add("min_element", ignored, [](arrays a) {
    return std::min_element(p, a.reals.begin(), a.reals.end()) - a.reals.begin();
  });
  add("minmax", ignored, [](arrays a) {
    return std::minmax_element(p, a.in.begin(), a.in.end()).second - a.in.begin();
  });
  add("scan", whole, [](arrays a) {
    return std::inclusive_scan(p, a.in.begin(), a.in.end(), a.out.begin()) - a.out.begin();
  });
  add("scan_float", whole, [](arrays a) {
    return std::transform_exclusive_scan(
               p, a.in.begin(), a.in.end(), a.out.begin(), 0.F,
               [](float x, float y) { return std::max(x, y); },
               [](word x) { return static_cast<float>(x >> 8); }) -
           a.out.begin();
  });
  add("copy_if", whole, [](arrays a) {
    return std::copy_if(p, a.in.begin(), a.in.end(), a.out.begin(), is_chosen) - a.out.begin();
  });
  add("remove_if", changed_front, [](arrays a) {
    return std::remove_if(p, a.out.begin(), a.out.end(), is_chosen) - a.out.begin();
  });
  add("unique", changed_keys,
      [](arrays a) { return std::unique(p, a.out.begin(), a.out.end()) - a.out.begin(); });
  add("partition", changed_unordered, [](arrays a) {
    return std::partition(p, a.out.begin(), a.out.end(), is_chosen) - a.out.begin();
  });
  add("sort", changed, [](arrays a) { return std::sort(p, a.out.begin(), a.out.end()), 0; });
  add("sort_by", changed, [](arrays a) {
    return std::stable_sort(p, a.out.begin(), a.out.end(),
                            [](word x, word y) { return x >> 4 < y >> 4; }),
           0;
  });
  add("merge", whole, [](arrays a) {
    const auto middle = a.keys.begin() + std::ssize(a.keys) / 2;
    return std::merge(p, a.keys.begin(), middle, a.keys.begin(), middle, a.out.begin()) -
           a.out.begin();
  });
  add("lower_bound", whole, [](arrays a) {
    std::transform(p, a.in.begin(), a.in.end(), a.out.begin(), [table = a.keys.data()](word x) {
      return static_cast<word>(std::lower_bound(table, table + (1 << 16), x >> 22) - table);
    });
    return 0;
  });
}
