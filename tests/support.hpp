#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <spanwise/spanwise.hpp>
#include <string>
#include <utility>
#include <vector>

#include "layer/control.hpp"

namespace sw = spanwise;

inline constexpr std::array<std::int64_t, 9> awkward_lengths{0,   1,   2,    33,    255,
                                                             256, 257, 4097, 100003};

inline layer_control& layer() {
  REQUIRE(std::ranges::count(sw::devices(), "Test GPU", &sw::device::name) == 1);
  return test_layer();
}

/// Oclgrind interprets kernels, so it sits out long ranges.
inline constexpr std::int64_t too_long_for_oclgrind = 5001;

inline std::vector<sw::device> devices_for(std::int64_t length) {
  std::vector<sw::device> usable = sw::devices();
  std::erase_if(usable, [&](const sw::device& d) {
    // It takes far longer over the source for a CPU.
    return d.platform() == "Oclgrind" && length >= (d.is_gpu() ? too_long_for_oclgrind : 1000);
  });
  return usable;
}

/// Calls `test(policy)` for each policy that runs on a device.
inline void for_each_device_policy(std::int64_t length,
                                   sw::detail::function_ref<void(const sw::any_policy&)> test) {
  REQUIRE_FALSE(sw::devices().empty());
  const std::vector<sw::device> devices = devices_for(length);
  std::vector<std::pair<std::string, sw::any_policy>> policies;
  policies.reserve(devices.size() + 3);
  for (const sw::device& device : devices) policies.emplace_back(device.name(), sw::on(device));
  if (!devices.empty()) {
    const auto all = sw::split(sw::host, devices);
    policies.emplace_back("equal split",
                          all.balance(sw::balancers::fixed(std::vector(devices.size() + 1, 1.0))));
    policies.emplace_back("dynamic split", all.balance(sw::balancers::dynamic{length / 11 + 1}));
    policies.emplace_back("adaptive split", all);
  }
  for (const auto& named : policies) {
    INFO(named.first, ", length ", length);
    test(named.second);
  }
}

inline void for_each_policy(std::int64_t length,
                            sw::detail::function_ref<void(const sw::any_policy&)> test) {
  for (const sw::any_policy& policy :
       {sw::any_policy(sw::host), sw::any_policy(sw::host.threads(3)), sw::automatic}) {
    INFO("host or automatic, length ", length);
    test(policy);
  }
  for_each_device_policy(length, test);
}

template <class T>
std::vector<T> random_values(std::int64_t count, T low, T high, unsigned seed = 1) {
  std::mt19937_64 engine(seed);
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      value = std::uniform_real_distribution<T>(low, high)(engine);
    } else {
      using wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
      value = static_cast<T>(std::uniform_int_distribution<wide>(low, high)(engine));
    }
  }
  return values;
}

/// The documented order of a reduction, written as a recursion.
template <class T, class Op = std::plus<>>
T pairwise(std::span<const T> values, Op op = {}) {
  if (values.size() == 1) return values[0];
  const std::size_t half = std::bit_floor(values.size() - 1);
  return op(pairwise(values.first(half), op), pairwise(values.subspan(half), op));
}

/// The first position at which two ranges differ, or -1.
template <class A, class B>
std::int64_t first_difference(const A& a, const B& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return in_a == std::ranges::end(a) && in_b == std::ranges::end(b) ? -1
                                                                    : in_a - std::ranges::begin(a);
}

/// Calls `test(policy, length)` for the awkward lengths, and for SPANWISE_TEST_LENGTH if it is set.
inline void for_each_policy_and_length(
    sw::detail::function_ref<void(const sw::any_policy&, std::int64_t)> test) {
  std::vector<std::int64_t> lengths(awkward_lengths.begin(), awkward_lengths.end());
  if (const char* const longer = std::getenv("SPANWISE_TEST_LENGTH"))
    lengths.push_back(std::stoll(longer));
  for (const std::int64_t length : lengths) {
    INFO("length ", length);
    for_each_policy(too_long_for_oclgrind,
                    [&](const sw::any_policy& policy) { test(policy, length); });
    for (const sw::device& device : sw::devices()) {
      if (device.platform() == "Oclgrind" && (length == 33 || length == 4097))
        test(sw::on(device), length);
    }
  }
}

/// Checks under every policy that `function` gives what a plain loop over it gives.
template <class F, class First, class... Rest>
void check_function(F function, const std::vector<First>& first, const std::vector<Rest>&... rest) {
  using result = decltype(function(first[0], rest[0]...));
  std::vector<result> expected;
  expected.reserve(first.size());
  for (std::size_t k = 0; k < first.size(); ++k) expected.push_back(function(first[k], rest[k]...));
  for_each_policy(std::ssize(first), [&](const sw::any_policy& policy) {
    std::vector<result> actual(first.size());
    sw::transform(policy, first, rest..., actual, function);
    CHECK(first_difference(actual, expected) == -1);
  });
}

/// Checks that `action` throws an Error whose message contains `part`.
template <class Error>
void check_throws(const std::string& part, sw::detail::function_ref<void()> action) {
  std::string message = "nothing was thrown";
  try {
    action();
  } catch (const Error& thrown) {
    message = thrown.what();
  }
  INFO(message);
  CHECK(message.find(part) != std::string::npos);
}

inline std::int64_t total(const sw::report& report, std::int64_t sw::engine_report::* field) {
  std::int64_t sum = 0;
  for (const sw::engine_report& engine : report.engines) sum += engine.*field;
  return sum;
}

inline std::int64_t uploaded(const sw::report& report) {
  return total(report, &sw::engine_report::bytes_to_device);
}
inline std::int64_t downloaded(const sw::report& report) {
  return total(report, &sw::engine_report::bytes_from_device);
}
