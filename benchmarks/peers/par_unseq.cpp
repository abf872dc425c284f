// std::execution::par_unseq. This file is built twice, once with -ffast-math.

#include <algorithm>
#include <execution>
#include <memory>
#include <numeric>

#include "../workloads.hpp"

namespace {

using std::execution::par_unseq;

#ifdef __FAST_MATH__
const char* const contender = "par_unseq -ffast-math";
#else
const char* const contender = "par_unseq";
#endif

template <auto Function>
void enter_map(const std::string& work, std::int64_t size) {
  enter(work, size, contender, [=]() -> trial {
    const auto out = std::make_shared<std::vector<float>>(size);
    const auto run = [=] {
      const std::vector<float>& x = samples(size);
      if constexpr (std::is_invocable_v<decltype(Function), float>) {
        std::transform(par_unseq, x.begin(), x.end(), out->begin(),
                       [](float a) { return Function(a); });
      } else {
        std::transform(par_unseq, x.begin(), x.end(), samples(size, 1).begin(), out->begin(),
                       [](float a, float b) { return Function(a, b); });
      }
    };
    return {run, [=] { return matches_map(*out, Function); }};
  });
}

}  // namespace

#ifdef __FAST_MATH__
void enter_par_unseq_fast_math() {
#else
void enter_par_unseq() {
  for_each_intensity([](auto rounds) { enter_map<churn<rounds>>(sweep_name(rounds), sweep_size); });
#endif
  enter_map<option_price>("option", compute_size);
  enter_map<trigonometry>("trigonometry", compute_size);
  enter_map<triad>("host_triad", bandwidth_size);
  enter("mandelbrot", picture_side * picture_side, contender, []() -> trial {
    const auto picture = std::make_shared<std::vector<int>>(picture_side * picture_side);
    const auto run = [=] {
      std::for_each(par_unseq, picture->begin(), picture->end(),
                    [first = picture->data()](int& steps) {
                      steps = escape_time(&steps - first, picture_side);
                    });
    };
    return {run, [=] { return is_mandelbrot(*picture); }};
  });
  enter("host_sum", bandwidth_size, contender, []() -> trial {
    const auto sum = std::make_shared<float>();
    return {[=] {
              *sum = std::reduce(par_unseq, samples(bandwidth_size).begin(),
                                 samples(bandwidth_size).end());
            },
            [=] { return is_sum(*sum, bandwidth_size); }};
  });
}
