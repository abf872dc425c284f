// Each kind of argument beside a loop under OpenMP. This file is built once for each ELEMENT.

#include "operations.hpp"

namespace {

template <class T>
struct argument_cells : operations<T> {
  using data = cell_data<T>&;
  using policy = const sw::any_policy&;

  static constexpr auto sum = [](const auto& a, const auto& b) {
    return sw::cast<T>(operations<T>::plus(a, b));
  };

  /// Sets `out[i] = value(i)` for each i in `part`.
  template <class Policy>
  static void set_each(Policy /*standard*/, T* out, sw::detail::interval part, auto value) {
#pragma omp parallel for simd if (parallel : is_parallel<Policy>)
    for (std::int64_t i = part.first; i < part.last; ++i) out[i] = value(i);
  }

  void add(const char* name, auto ours, auto standard) const {
    enter_cells<T>("argument", name, type, output::front, ours, standard);
  }

  void enter_runs() const {
    add(
        "blocks",
        [](policy p, data a) {
          const std::size_t count = a.in.size() / 4;
          sw::parallel_for(
              p, count,
              [](auto, auto b, auto& out) { out = sum(sum(b[0], b[1]), sum(b[2], b[3])); },
              sw::blocks(a.in.first(4 * count), sw::constant<4>), a.out.first(count));
          return count;
        },
        [](auto p, data a) {
          set_each(p, a.out.data(), {0, std::ssize(a.in) / 4}, [in = a.in.data()](std::int64_t i) {
            return sum(sum(in[4 * i], in[4 * i + 1]), sum(in[4 * i + 2], in[4 * i + 3]));
          });
          return a.in.size() / 4;
        });
    static constexpr auto plain_segments = []<class Policy>(Policy, data a) {
      const std::int64_t count = std::ssize(a.offsets) - 1;
#pragma omp parallel for if (is_parallel<Policy>)
      for (std::int64_t i = 0; i < count; ++i) {
        T total{};
        for (word k = a.offsets[i]; k < a.offsets[i + 1]; ++k) total = sum(total, a.in[k]);
        a.out[i] = total;
      }
      return count;
    };
    add(
        "segments",
        [](policy p, data a) {
          const std::size_t count = a.offsets.size() - 1;
          sw::parallel_for(
              p, count,
              [](auto i, auto run, auto& out) {
                auto total = sw::like(i, T{});
                sw::for_(run.size(), [&](auto k) { total = sum(total, run[k]); });
                out = total;
              },
              sw::segments(a.in, a.offsets), a.out.first(count));
          return count;
        },
        plain_segments);
    add(
        "reduce_segments",
        [](policy p, data a) {
          sw::reduce_segments(p, a.in, a.offsets, a.out.first(a.offsets.size() - 1), T{},
                              operations<T>::plus);
          return a.offsets.size() - 1;
        },
        plain_segments);
  }

  void enter_windows() const {
    add(
        "window",
        [](policy p, data a) {
          sw::parallel_for(
              p, a.in.size(), [](auto, auto w, auto& out) { out = sum(sum(w(-1), w(0)), w(1)); },
              sw::window(a.in, 1), a.out);
        },
        [](auto p, data a) {
          const T* const in = a.in.data();
          const std::int64_t last = std::ssize(a.in) - 1;
          set_each(p, a.out.data(), {1, last},
                   [in](std::int64_t i) { return sum(sum(in[i - 1], in[i]), in[i + 1]); });
          a.out.front() = sum(sum(in[0], in[0]), in[1]);
          a.out.back() = sum(sum(in[last - 1], in[last]), in[last]);
        });
    static constexpr auto side_of = [](data a) {
      return static_cast<std::int64_t>(std::sqrt(a.in.size()));
    };
    add(
        "window_2d",
        [](policy p, data a) {
          const std::int64_t side = side_of(a);
          const auto count = static_cast<std::size_t>(side * side);
          sw::parallel_for(
              p, sw::extent{side, side},
              [](auto, auto w, auto& out) {
                out = sum(sum(w(-1, 0), w(1, 0)), sum(w(0, -1), w(0, 1)));
              },
              sw::window(a.in.first(count), 1), a.out.first(count));
          return count;
        },
        []<class Policy>(Policy, data a) {
          const std::int64_t side = side_of(a);
#pragma omp parallel for if (is_parallel<Policy>)
          for (std::int64_t row = 0; row < side; ++row) {
            const T* const own = a.in.data() + row * side;
            const T* const above = row > 0 ? own - side : own;
            const T* const below = row + 1 < side ? own + side : own;
            T* const out = a.out.data() + row * side;
            const auto set = [=](std::int64_t k, std::int64_t left, std::int64_t right) {
              out[k] = sum(sum(above[k], below[k]), sum(own[left], own[right]));
            };
            set(0, 0, 1);
            set(side - 1, side - 2, side - 1);
#pragma omp simd
            for (std::int64_t k = 1; k < side - 1; ++k) set(k, k - 1, k + 1);
          }
          return side * side;
        });
  }

  void enter_shared() const {
    static constexpr auto slot_of = [](const auto& x) { return sw::cast<word>(key_of(x)) % 64U; };
    add(
        "whole",
        [](policy p, data a) {
          sw::parallel_for(
              p, a.in.size(), [](auto, auto x, auto table, auto& out) { out = table[slot_of(x)]; },
              a.in, sw::whole(a.in.first(64)), a.out);
        },
        [](auto p, data a) {
          set_each(p, a.out.data(), {0, std::ssize(a.in)},
                   [in = a.in.data()](std::int64_t i) { return in[slot_of(in[i])]; });
        });
    if constexpr (!is_record<T>) {
      add(
          "accumulate",
          [](policy p, data a) {
            std::ranges::fill(a.out.first(64), T{});
            sw::parallel_for(
                p, a.in.size(), [](auto, auto x, auto totals) { totals.add(slot_of(x), x); }, a.in,
                sw::accumulate(a.out.first(64)));
            return 64;
          },
          []<class Policy>(Policy, data a) {
            std::ranges::fill(a.out.first(64), T{});
            T* const totals = a.out.data();
#pragma omp parallel for reduction(+ : totals[ : 64]) if (is_parallel<Policy>)
            for (const T x : a.in) totals[slot_of(x)] += x;
            return 64;
          });
    }
  }

  const char* type;
};

}  // namespace

template <>
void enter_argument_cells<ELEMENT>(const char* type) {
  const argument_cells<ELEMENT> cells{{}, type};
  cells.enter_runs();
  cells.enter_windows();
  cells.enter_shared();
}
