#include "support.hpp"

TEST_SUITE_BEGIN("windows");

namespace {

enum class rule : std::uint8_t { clamp, wrap, mirror, value };
constexpr std::array all_rules{rule::clamp, rule::wrap, rule::mirror, rule::value};
constexpr int outside = 1000;

/// A grid that answers for any position, by walking back inside one step at a time.
struct reference_grid {
  std::array<std::int64_t, 3> sizes;
  rule edge;
  std::vector<int> values = random_values(sizes[0] * sizes[1] * sizes[2], 0, 99);

  [[nodiscard]] int at(std::array<std::int64_t, 3> position) const {
    std::int64_t index = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::int64_t& p = position[axis];
      const std::int64_t n = sizes[axis];
      while (p < 0 || p >= n) {
        if (edge == rule::value) return outside;
        if (edge == rule::clamp || n == 1)
          p = p < 0 ? 0 : n - 1;
        else if (edge == rule::wrap)
          p += p < 0 ? n : -n;
        else
          p = p < 0 ? -p : 2 * (n - 1) - p;
      }
      index = index * n + p;
    }
    return values[static_cast<std::size_t>(index)];
  }

  template <class Range>
  [[nodiscard]] auto window(const Range& range, const sw::radii& radius) const {
    if (edge == rule::value) return sw::window(range, radius, outside);
    return sw::window(range, radius,
                      edge == rule::clamp  ? sw::clamp_edge
                      : edge == rule::wrap ? sw::wrap_edge
                                           : sw::mirror_edge);
  }
};

/// Checks `stencil(w, own)` under every policy, from host data and from resident data.
template <std::size_t Rank, class Stencil>
void check_stencil(const sw::extent<Rank>& space, const sw::radii& radius, rule edge,
                   Stencil stencil) {
  const reference_grid grid{space.shape().sizes, edge};
  std::vector<int> expected;
  for (std::int64_t i = 0; i < space.count(); ++i) {
    const auto neighbour = [&](auto... offsets) {
      std::array<std::int64_t, 3> position{offsets...};
      position[0] += i / (grid.sizes[1] * grid.sizes[2]);
      position[1] += i / grid.sizes[2] % grid.sizes[1];
      position[2] += i % grid.sizes[2];
      return grid.at(position);
    };
    expected.push_back(stencil(neighbour, grid.values[static_cast<std::size_t>(i)]));
  }
  INFO("edge rule ", static_cast<int>(edge));
  const auto body = [stencil](auto, auto w, auto own, auto& out) { out = stencil(w, own); };
  for_each_policy(space.count(), [&](const sw::any_policy& policy) {
    std::vector<int> out(expected.size());
    sw::parallel_for(policy, space, body, grid.window(grid.values, radius), grid.values, out);
    CHECK(first_difference(out, expected) == -1);
    const sw::vector resident(grid.values);
    out.assign(out.size(), -1);
    sw::parallel_for(policy, space, body, grid.window(resident, radius), resident, out);
    CHECK(first_difference(out, expected) == -1);
  });
}

}  // namespace

TEST_CASE("one dimension, with a radius that may exceed the length") {
  for (const rule edge : all_rules) {
    for (const std::int64_t n : {1, 2, 33, 257, 100003}) {
      check_stencil(sw::extent{n}, 5, edge, [](auto w, auto) {
        return w(-5) + 3 * w(-1) + 5 * w(0) + 7 * w(2) + 11 * w(4);
      });
    }
  }
}

TEST_CASE("two dimensions, with a radius for each") {
  for (const rule edge : all_rules) {
    for (const sw::extent<2>& space :
         {sw::extent{1, 1}, sw::extent{9, 3}, sw::extent{7, 64}, sw::extent{301, 333}}) {
      check_stencil(space, {1, 2}, edge, [](auto w, auto) {
        return w(-1, 0) + 3 * w(1, -2) + 5 * w(0, -1) + 7 * w(0, 1);
      });
    }
  }
}

TEST_CASE("three dimensions") {
  for (const rule edge : {rule::wrap, rule::value}) {
    for (const sw::extent<3>& space : {sw::extent{4, 3, 21}, sw::extent{9, 130, 140}}) {
      check_stencil(space, 1, edge,
                    [](auto w, auto) { return w(-1, 0, 1) + 3 * w(1, 1, 0) + 5 * w(0, -1, -1); });
    }
  }
}

TEST_CASE("offsets may be loop counters, or depend on data") {
  for (const rule edge : {rule::mirror, rule::value}) {
    check_stencil(sw::extent{12, 50}, 2, edge, [](auto w, auto own) {
      auto sum = w(own % 5 - 2, own % 3);
      sw::for_(sw::like(own, -2), 3, [&](auto step) { sum += step * w(step, -step); });
      return sum;
    });
  }
}

TEST_CASE("a step along an axis without a radius throws, also far from the edges") {
  const std::vector<int> x(30 * 40);
  std::vector<int> y(x.size());
  for_each_policy(std::ssize(x), [&](const sw::any_policy& policy) {
    check_throws<sw::index_error>("radius", [&] {
      sw::parallel_for(
          policy, sw::extent{30, 40},
          [](auto at, auto w, auto& out) { out = at[0] == 15 && at[1] == 20 ? w(0, 1) : w(1, 0); },
          sw::window(x, {1, 0}), y);
    });
  });
}

TEST_CASE("an offset beyond the radius, or writing the window's range, throws") {
  std::vector x(257, 0);
  x[100] = 2;
  std::vector<int> y(257);
  for_each_policy(257, [&](const sw::any_policy& policy) {
    check_throws<sw::index_error>("radius", [&] {
      sw::parallel_for(
          policy, 257, [](auto, auto w, auto& out) { out = w(w(0)); }, sw::window(x, 1), y);
    });
    const auto far = [](auto, auto w, auto& out) { out = w(2); };
    check_throws<sw::index_error>("radius",
                                  [&] { sw::parallel_for(policy, 257, far, sw::window(x, 1), y); });
    check_throws<sw::argument_error>(
        "overlaps", [&] { sw::parallel_for(policy, 257, far, sw::window(x, 2), x); });
    check_throws<sw::argument_error>(
        "one radius", [&] { sw::parallel_for(policy, 257, far, sw::window(x, {2, 2}), y); });
  });
}
