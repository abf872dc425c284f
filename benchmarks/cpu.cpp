// The CPU alone, with data in a std::vector.

#include "ours.hpp"

namespace {

constexpr auto option_body = [](auto x, auto y) {
  const auto spot = 50 + 100 * x;
  const auto years = 0.25F + 2 * y;
  const auto spread = 0.3F * sw::sqrt(years);
  const auto d1 = (sw::log(spot / 100) + 0.065F * years) / spread;
  return 0.5F * (spot * sw::erfc(-0.70710678F * d1) -
                 100 * sw::exp(-0.02F * years) * sw::erfc(-0.70710678F * (d1 - spread)));
};

constexpr auto trigonometry_body = [](auto x, auto y) {
  return sw::sin(9 * x) * sw::exp(y) + sw::cos(5 * y) * sw::log(x + 1);
};

constexpr auto mandelbrot_body = [step = 3.F / picture_side](auto index, auto& steps) {
  const auto cr = sw::cast<float>(index[1]) * step - 2;
  const auto ci = sw::cast<float>(index[0]) * step - 1.5F;
  auto zr = cr;
  auto zi = ci;
  steps = 0;
  sw::while_([&] { return zr * zr + zi * zi < 4 && steps < escape_limit; },
             [&] {
               const auto t = zr * zr - zi * zi + cr;
               zi = 2 * zr * zi + ci;
               zr = t;
               ++steps;
             });
};

}  // namespace

void enter_cpu() {
  using host_vector = std::vector<float>;
  const named_policies strict{{"sw host", sw::host}, {"sw cpu", sw::cpu}};
  named_policies all = strict;
  all.emplace_back("sw cpu fast_math", sw::cpu.fast_math());

  enter_map<host_vector>("option", compute_size, all, option_body, option_price);
  enter_map<host_vector>("trigonometry", compute_size, all, trigonometry_body, trigonometry);
  for (const auto& named : all) {
    enter("mandelbrot", picture_side * picture_side, named.first, [=]() -> trial {
      const auto picture = std::make_shared<std::vector<int>>(picture_side * picture_side);
      return {[=] {
                sw::parallel_for(named.second, sw::extent{picture_side, picture_side},
                                 mandelbrot_body, *picture);
              },
              [=] { return is_mandelbrot(*picture); }};
    });
  }
  enter_map<host_vector>("host_triad", bandwidth_size, strict, triad_body, triad);
  enter_sum<host_vector>("host_sum", bandwidth_size, strict);
}
