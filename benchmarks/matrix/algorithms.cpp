// Each algorithm beside its namesake in std::. This file is built once for each ELEMENT.

#include <numeric>

#include "operations.hpp"

#define ALL(range) (range).begin(), (range).end()

namespace {

template <class T>
struct algorithm_cells : operations<T> {
  using data = cell_data<T>&;
  using policy = const sw::any_policy&;
  using operations<T>::less, operations<T>::same, operations<T>::plus, operations<T>::minus;
  using enum output;

  static constexpr auto is_low = [](const auto& x) {
    return key_of(x) < decltype(key_of(T{})){word{1} << (key_bits<T> - 1)};
  };
  static constexpr auto doubled = [](const auto& x) { return sw::cast<T>(plus(x, x)); };
  static constexpr auto bin_of = [](const auto& x) {
    return sw::cast<word>(key_of(x)) >> (key_bits<T> - 8);
  };
  static constexpr auto coarsely_less = [](const auto& a, const auto& b) {
    return sw::cast<word>(key_of(a)) >> 4 < sw::cast<word>(key_of(b)) >> 4;
  };

  void add(const char* name, output kind, auto ours, auto standard) const {
    enter_cells<T>("algorithm", name, type, kind, ours, standard);
  }

  void enter_elementwise() const {
    add(
        "fill", front, [](policy p, data a) { sw::fill(p, a.out, a.in[0]); },
        [](auto p, data a) { std::fill(p, ALL(a.out), a.in[0]); });
    add(
        "copy", front, [](policy p, data a) { return sw::copy(p, a.in, a.out); },
        [](auto p, data a) { return std::copy(p, ALL(a.in), a.out.begin()); });
    add(
        "transform", front, [](policy p, data a) { sw::transform(p, a.in, a.sorted, a.out, plus); },
        [](auto p, data a) {
          return std::transform(p, ALL(a.in), a.sorted.begin(), a.out.begin(), plus);
        });
    static constexpr auto grow = [](auto& x) { x = doubled(x); };
    add(
        "for_each", changed, [](policy p, data a) { sw::for_each(p, a.out, grow); },
        [](auto p, data a) { std::for_each(p, ALL(a.out), grow); });
    add(
        "reverse", changed, [](policy p, data a) { sw::reverse(p, a.out); },
        [](auto p, data a) { std::reverse(p, ALL(a.out)); });
    add(
        "adjacent_difference", front,
        [](policy p, data a) { return sw::adjacent_difference(p, a.in, a.out, minus); },
        [](auto p, data a) {
          return std::adjacent_difference(p, ALL(a.in), a.out.begin(), minus);
        });
    add(
        "gather", front, [](policy p, data a) { sw::gather(p, a.positions, a.in, a.out); },
        [](auto p, data a) {
          return std::transform(p, ALL(a.positions), a.out.begin(),
                                [in = a.in](word k) { return in[k]; });
        });
    add(
        "scatter", front, [](policy p, data a) { sw::scatter(p, a.in, a.positions, a.out); },
        [](auto p, data a) {
          std::for_each(p, ALL(a.positions),
                        [in = a.in, out = a.out, first = a.positions.data()](const word& k) {
                          out[k] = in.data()[&k - first];
                        });
        });
    if constexpr (!is_record<T>) {
      add(
          "iota", front, [](policy p, data a) { sw::iota(p, a.out); },
          [](auto p, data a) {
            std::for_each(p, ALL(a.out),
                          [first = a.out.data()](T& x) { x = static_cast<T>(&x - first); });
          });
    }
  }

  void enter_searches() const {
    add(
        "reduce", ignored, [](policy p, data a) { return sw::reduce(p, a.in, T{}, plus); },
        [](auto p, data a) { return std::reduce(p, ALL(a.in), T{}, plus); });
    static constexpr auto tenths = [](data a) {
      std::array<std::span<const T>, 10> parts;
      const std::size_t length = a.in.size() / parts.size();
      for (std::size_t k = 0; k < parts.size(); ++k) parts[k] = a.in.subspan(k * length, length);
      return parts;
    };
    add(
        "reduce_each", front,
        [](policy p, data a) {
          sw::reduce_each(p, tenths(a), a.out.first(10), T{}, plus);
          return 10;
        },
        [](auto p, data a) {
          const auto parts = tenths(a);
          return std::transform(p, ALL(parts), a.out.begin(), [](std::span<const T> part) {
            return std::reduce(std::execution::unseq, ALL(part), T{}, plus);
          });
        });
    add(
        "transform_reduce", ignored,
        [](policy p, data a) { return sw::transform_reduce(p, a.in, 0.0, sw::maximum{}, key_of); },
        [](auto p, data a) {
          return std::transform_reduce(p, ALL(a.in), 0.0, sw::maximum{}, key_of);
        });
    add(
        "count_if", ignored, [](policy p, data a) { return sw::count_if(p, a.in, is_low); },
        [](auto p, data a) { return std::count_if(p, ALL(a.in), is_low); });
    static constexpr auto is_late = [](data a) {
      return [late = key_of(a.sorted[a.in.size() / 8 * 7])](const auto& x) {
        return key_of(x) == late;
      };
    };
    add(
        "find_if", ignored, [](policy p, data a) { return sw::find_if(p, a.sorted, is_late(a)); },
        [](auto p, data a) {
          return std::find_if(p, ALL(a.sorted), is_late(a)) - a.sorted.begin();
        });
    static constexpr auto fits = [](data a) {
      return [last = key_of(a.sorted.back())](const auto& x) { return key_of(x) <= last; };
    };
    add(
        "all_of", ignored, [](policy p, data a) { return sw::all_of(p, a.sorted, fits(a)); },
        [](auto p, data a) { return std::all_of(p, ALL(a.sorted), fits(a)); });
    add(
        "equal", ignored, [](policy p, data a) { return sw::equal(p, a.in, a.in, same); },
        [](auto p, data a) { return std::equal(p, ALL(a.in), a.in.begin(), same); });
    add(
        "is_sorted", ignored, [](policy p, data a) { return sw::is_sorted(p, a.sorted, less); },
        [](auto p, data a) { return std::is_sorted(p, ALL(a.sorted), less); });
    add(
        "min_element", ignored, [](policy p, data a) { return sw::min_element(p, a.in, less); },
        [](auto p, data a) { return std::min_element(p, ALL(a.in), less) - a.in.begin(); });
    add(
        "max_element", ignored, [](policy p, data a) { return sw::max_element(p, a.sorted, less); },
        [](auto p, data a) { return std::max_element(p, ALL(a.sorted), less) - a.sorted.begin(); });
    add(
        "minmax_element", ignored,
        [](policy p, data a) { return sw::minmax_element(p, a.in, less).second; },
        [](auto p, data a) {
          return std::minmax_element(p, ALL(a.in), less).second - a.in.begin();
        });
    add(
        "lower_bound", front,
        [](policy p, data a) {
          sw::lower_bound(p, a.sorted, a.wanted, a.places, less);
          return copy_places(a);
        },
        [](auto p, data a) {
          std::transform(p, ALL(a.wanted), a.places.begin(), [all = a.sorted](const T& x) {
            return static_cast<word>(std::lower_bound(ALL(all), x, less) - all.begin());
          });
          return copy_places(a);
        });
    add(
        "histogram", front,
        [](policy p, data a) {
          sw::histogram(p, a.in, std::span(a.places).first(histogram_bins), bin_of);
          return copy_places(a);
        },
        []<class Policy>(Policy, data a) {
          std::fill_n(a.places.begin(), histogram_bins, 0);
          word* const counts = a.places.data();
#pragma omp parallel for reduction(+ : counts[ : histogram_bins]) if (is_parallel<Policy>)
          for (const T& x : a.in) ++counts[bin_of(x)];
          return copy_places(a);
        });
  }

  void enter_scans() const {
    add(
        "inclusive_scan", front,
        [](policy p, data a) { return sw::inclusive_scan(p, a.in, a.out, plus); },
        [](auto p, data a) { return std::inclusive_scan(p, ALL(a.in), a.out.begin(), plus); });
    add(
        "transform_exclusive_scan", front,
        [](policy p, data a) {
          return sw::transform_exclusive_scan(p, a.in, a.out, T{}, plus, doubled);
        },
        [](auto p, data a) {
          return std::transform_exclusive_scan(p, ALL(a.in), a.out.begin(), T{}, plus, doubled);
        });
    // std:: has none of these, so their peer is a plain loop.
    add(
        "inclusive_scan_by_key", front,
        [](policy p, data a) {
          return sw::inclusive_scan_by_key(p, a.sorted, a.in, a.out, same, plus);
        },
        [](auto, data a) {
          T sum = a.out[0] = a.in[0];
          for (std::size_t i = 1; i < a.in.size(); ++i)
            a.out[i] = sum =
                same(a.sorted[i - 1], a.sorted[i]) ? static_cast<T>(plus(sum, a.in[i])) : a.in[i];
        });
    add(
        "reduce_by_key", front,
        [](policy p, data a) {
          return sw::reduce_by_key(p, a.sorted, a.in, a.other, a.out, same, plus);
        },
        [](auto, data a) {
          std::size_t runs = 0;
          for (std::size_t i = 0; i < a.in.size(); ++runs) {
            const T key = a.other[runs] = a.sorted[i];
            T sum = a.in[i];
            for (++i; i < a.in.size() && same(key, a.sorted[i]); ++i)
              sum = static_cast<T>(plus(sum, a.in[i]));
            a.out[runs] = sum;
          }
          return runs;
        });
    add(
        "copy_if", front, [](policy p, data a) { return sw::copy_if(p, a.in, a.out, is_low); },
        [](auto p, data a) { return std::copy_if(p, ALL(a.in), a.out.begin(), is_low); });
    add(
        "remove_if", changed_front,
        [](policy p, data a) { return sw::remove_if(p, a.out, is_low); },
        [](auto p, data a) { return std::remove_if(p, ALL(a.out), is_low); });
    add(
        "unique", changed_sorted, [](policy p, data a) { return sw::unique(p, a.out, same); },
        [](auto p, data a) { return std::unique(p, ALL(a.out), same); });
    add(
        "partition", reordered, [](policy p, data a) { return sw::partition(p, a.out, is_low); },
        [](auto p, data a) { return std::partition(p, ALL(a.out), is_low); });
    add(
        "stable_partition", changed_front,
        [](policy p, data a) { return sw::stable_partition(p, a.out, is_low); },
        [](auto p, data a) { return std::stable_partition(p, ALL(a.out), is_low); });
  }

  void enter_sorts() const {
    add(
        "sort", changed, [](policy p, data a) { sw::sort(p, a.out, less); },
        [](auto p, data a) { std::sort(p, ALL(a.out), less); });
    add(
        "stable_sort_by_lambda", changed,
        [](policy p, data a) { sw::stable_sort(p, a.out, coarsely_less); },
        [](auto p, data a) { std::stable_sort(p, ALL(a.out), coarsely_less); });
    add(
        "sort_by_key", changed,
        [](policy p, data a) {
          sw::sort_by_key(p, a.out, std::span(a.places).first(a.out.size()), less);
        },
        [](auto p, data a) {
          using row = std::pair<T, word>;
          std::vector<row> rows(a.out.size());
          std::transform(p, ALL(a.out), a.places.begin(), rows.begin(),
                         [](const T& key, word value) { return row(key, value); });
          std::stable_sort(p, ALL(rows),
                           [](const row& x, const row& y) { return less(x.first, y.first); });
          std::transform(p, ALL(rows), a.out.begin(), [](const row& each) { return each.first; });
          std::transform(p, ALL(rows), a.places.begin(),
                         [](const row& each) { return each.second; });
        });
    static constexpr auto half = [](data a) { return a.sorted.first(a.sorted.size() / 2); };
    add(
        "merge", front,
        [](policy p, data a) { return sw::merge(p, half(a), half(a), a.out, less); },
        [](auto p, data a) {
          return std::merge(p, ALL(half(a)), ALL(half(a)), a.out.begin(), less);
        });
  }

  /// Puts the first of the results that are numbers where they are checked.
  static std::size_t copy_places(data a) {
    const std::size_t count = std::min<std::size_t>(a.out.size(), 1024 / sizeof(T)) / 4;
    std::memcpy(static_cast<void*>(a.out.data()), a.places.data(), count * sizeof(T));
    return count;
  }

  const char* type;
};

}  // namespace

template <>
void enter_algorithm_cells<ELEMENT>(const char* type) {
  const algorithm_cells<ELEMENT> cells{{}, type};
  cells.enter_elementwise();
  cells.enter_searches();
  cells.enter_scans();
  cells.enter_sorts();
}
