#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <spanwise/spanwise.hpp>

#include "workloads.hpp"

namespace sw = spanwise;

using named_policies = std::vector<std::pair<std::string, sw::any_policy>>;

/// Each policy that this machine has.
inline named_policies every_policy() {
  named_policies all{{"sw host", sw::host}, {"sw cpu", sw::cpu}, {"sw automatic", sw::automatic}};
  if (std::ranges::any_of(sw::devices(), &sw::device::is_gpu)) {
    all.emplace_back("sw gpu", sw::gpu);
    all.emplace_back("sw split", sw::split(sw::cpu, sw::gpu));
  }
  return all;
}

inline constexpr auto triad_body = [](auto x, auto y) { return x + triad_scale * y; };

template <int Rounds>
inline constexpr auto churn_body = [](auto x) {
  const auto unrolled = [&] {
    constexpr int count = std::min(Rounds, 64);
#pragma GCC unroll 64
    for (int round = 0; round < count; ++round) x = sw::fma(x, 0.999F, 0.01F);
  };
  if constexpr (Rounds <= 64) {
    unrolled();
  } else {
    sw::for_(sw::like(x, Rounds / 64), [&](auto) { unrolled(); });
  }
  return x;
};

inline constexpr const char* churn_kernel = R"(
kernel void churn(global const float* x, global float* out, int rounds) {
  float value = x[get_global_id(0)];
  for (int k = 0; k < rounds; ++k) value = fma(value, 0.999f, 0.01f);
  out[get_global_id(0)] = value;
})";

/// `automatic` and a split learn from their first calls.
inline double learning_time(const std::string& contender, std::int64_t size) {
  const bool learns = contender.ends_with("automatic") || contender.ends_with("split");
  return learns ? 0.05 + 1.5e-8 * static_cast<double>(std::min<std::int64_t>(size, 1 << 26)) : 0;
}

inline std::span<const float> readable(const std::vector<float>& values) { return values; }
inline auto readable(const sw::vector<float>& values) { return values.read(); }

/// The samples themselves, or a resident copy of them.
template <class Vector>
std::shared_ptr<const Vector> input(std::int64_t size, int seed) {
  if constexpr (std::is_same_v<Vector, std::vector<float>>) {
    return {std::shared_ptr<void>(), &samples(size, seed)};
  } else {
    return std::make_shared<const Vector>(samples(size, seed));
  }
}

/// Enters `out = body(x)` or `out = body(x, y)` under each policy.
template <class Vector, class Body, class Reference>
void enter_map(const std::string& work, std::int64_t size, const named_policies& policies,
               Body body, Reference reference) {
  for (const auto& named : policies) {
    enter(work, size, named.first, [=]() -> trial {
      constexpr bool unary = std::is_invocable_v<Reference, float>;
      const auto x = input<Vector>(size, 0);
      const auto y = unary ? x : input<Vector>(size, 1);
      const auto out = std::make_shared<Vector>(static_cast<std::size_t>(size));
      const auto run = [=] {
        if constexpr (unary) {
          sw::transform(named.second, *x, *out, body);
        } else {
          sw::transform(named.second, *x, *y, *out, body);
        }
      };
      return {run, [=] { return matches_map(readable(*out), reference); },
              learning_time(named.first, size)};
    });
  }
}

template <class Vector>
void enter_sum(const std::string& work, std::int64_t size, const named_policies& policies,
               bool dot = false) {
  for (const auto& named : policies) {
    enter(work, size, named.first, [=]() -> trial {
      const auto x = input<Vector>(size, 0);
      const auto y = dot ? input<Vector>(size, 1) : x;
      const auto sum = std::make_shared<float>();
      return {[=] {
                *sum = dot ? sw::transform_reduce(named.second, *x, *y, 0.F)
                           : sw::reduce(named.second, *x);
              },
              [=] { return is_sum(*sum, size, dot); }, learning_time(named.first, size)};
    });
  }
}
