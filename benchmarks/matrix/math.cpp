// Each math function beside std::transform. This file is built twice, once with -ffast-math, which
// then meets `.fast_math()`.

#include <cmath>

#include "cells.hpp"

namespace {

#ifdef __FAST_MATH__
constexpr bool is_fast = true;
#else
constexpr bool is_fast = false;
#endif

template <class T>
struct operands {
  operands(std::int64_t size, T low)
      : x(samples(size).begin(), samples(size).end()),
        y(samples(size, 1).begin(), samples(size, 1).end()),
        out(x.size()) {
    for (T& each : x) each = low + each * T{0.9F};
    for (T& each : y) each += T{0.25F};
  }

  std::vector<T> x, y, out;
};

/// Passes as many operands as the function takes.
template <class T, class Function>
constexpr auto of_two(Function function) {
  return [function](auto x, [[maybe_unused]] auto y) {
    if constexpr (std::is_invocable_v<Function, T>) {
      return function(x);
    } else if constexpr (std::is_invocable_v<Function, T, T>) {
      return function(x, y);
    } else {
      return function(x, y, x);
    }
  };
}

template <class T, class Function>
void enter_function(const std::string& name, const char* type, Function function) {
  const auto body = of_two<T>(function);
  const auto add = [&](std::int64_t size, const std::string& contender,
                       std::function<void(operands<T>&)> run) {
    enter(sw::detail::text(is_fast ? "fast_math." : "math.", name, ".", type), size, contender,
          [=]() -> trial {
            const auto a =
                std::make_shared<operands<T>>(size, static_cast<T>(name == "acosh" ? 1.05 : 0.05));
            return {[=] { run(*a); },
                    [=] {
                      return matches(a->out, [&](std::size_t i) { return body(a->x[i], a->y[i]); });
                    }};
          });
  };
  for (const std::int64_t size : {matrix_sizes[0], matrix_sizes[2]}) {
    add(size, "par_unseq", [body](operands<T>& a) {
      std::transform(std::execution::par_unseq, a.x.begin(), a.x.end(), a.y.begin(), a.out.begin(),
                     body);
    });
    for (const auto& [contender, policy] : every_policy()) {
      add(size, contender, [body, chosen = is_fast ? policy.fast_math() : policy](operands<T>& a) {
        sw::transform(chosen, a.x, a.y, a.out, body);
      });
    }
  }
}

}  // namespace

#ifdef __FAST_MATH__
void enter_fast_math() {
#else
void enter_math() {
#endif
  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define ENTER(name)                                                                              \
  {                                                                                              \
    constexpr auto function =                                                                    \
        [](auto... xs) -> decltype(std::name(sw::plain_t<decltype(xs)>{}...), sw::name(xs...)) { \
      return sw::name(xs...);                                                                    \
    };                                                                                           \
    enter_function<float>(#name, "f32", function);                                               \
    enter_function<double>(#name, "f64", function);                                              \
  }
  SPANWISE_QUICK_FUNCTIONS(ENTER)
  SPANWISE_SLOW_FUNCTIONS(ENTER)
#undef ENTER
  // NOLINTEND(bugprone-macro-parentheses)
}
