#include "support.hpp"

TEST_SUITE_BEGIN("aggregates");

namespace {

struct padded {
  char tag;
  double weight;
  short count;
  bool operator==(const padded&) const = default;
};
SPANWISE_STRUCT(padded, tag, weight, count)

enum class phase : std::uint8_t { solid, liquid };

struct body_state {
  padded inner;
  float position[3];  // NOLINT(modernize-avoid-c-arrays)
  phase state;
  bool alive;
  int unlisted;
  bool operator==(const body_state&) const = default;
};
SPANWISE_STRUCT(body_state, inner, position, state, alive)

#pragma pack(push, 1)
struct packed {
  char tag;
  int value;
};
#pragma pack(pop)
SPANWISE_STRUCT(packed, tag, value)

}  // namespace

namespace elsewhere {
struct point {
  int x, y;
  bool operator==(const point&) const = default;
};
}  // namespace elsewhere
SPANWISE_STRUCT(elsewhere::point, x, y)

TEST_CASE("padding does not shift fields") {
  const std::vector<padded> in{{1, 2.5, 3}, {4, 5.5, 6}};
  for_each_policy(2, [&](const sw::any_policy& policy) {
    std::vector<double> sums(2);
    sw::transform(policy, in, sums, [](auto p) { return p.tag + p.weight + p.count; });
    CHECK(sums == std::vector{6.5, 15.5});
  });
}

TEST_CASE("fields that the body leaves alone keep their values") {
  std::vector<body_state> initial;
  for (const int k : random_values(257, 0, 99)) {
    const auto real = static_cast<float>(k);
    initial.push_back({{static_cast<char>(k), k * 0.5, 7},
                       {real, -real, 1},
                       k % 3 == 0 ? phase::solid : phase::liquid,
                       k % 2 == 0,
                       k + 1000});
  }
  const auto body = [fresh = padded{9, 9.5, 9}](auto i, auto& s) {
    if (s.state == phase::solid && s.alive) {
      s.inner = fresh;
      s.state = phase::liquid;
    }
    for (int axis = 0; axis < 2; ++axis) s.position[axis] += s.position[2];
    s.alive = i % 5 == 0;
  };
  auto expected = initial;
  for (std::size_t i = 0; i < expected.size(); ++i) body(i, expected[i]);
  for_each_policy(257, [&](const sw::any_policy& policy) {
    auto states = initial;
    sw::parallel_for(policy, 257, body, states);
    CHECK(first_difference(states, expected) == -1);
  });
}

TEST_CASE("make, select, structured bindings and loops work on structs") {
  using elsewhere::point;
  check_function(
      [origin = point{1, 2}](auto n) {
        auto p = sw::make<point>(n, 2.9);
        sw::for_(n, [&](auto j) { p = {p.y, p.x + j}; });
        const auto [x, y] = p;
        return sw::select(x > y, p, origin);
      },
      random_values(100, 0, 9));
}

TEST_CASE("pairs, tuples and arrays are elements too") {
  std::vector<std::tuple<char, std::pair<double, short>, std::array<int, 2>>> in;
  for (const int k : random_values(70, 0, 99))
    in.emplace_back(k, std::pair(k / 4.0, -k), std::array{k, 2 * k});
  check_function(
      [](const auto& element) {
        const auto& [letter, pair, two] = element;
        return std::pair(std::array{two[1] + letter, two[0] * pair.second},
                         std::tuple(pair.first, 3));
      },
      in);
}

TEST_CASE("structs are gathered and scattered, packed ones too") {
  std::vector<packed> in;
  for (const int k : random_values(99, 0, 1 << 30)) in.push_back({static_cast<char>(k % 100), k});
  for_each_policy(99, [&](const sw::any_policy& policy) {
    std::vector<packed> out(99);
    sw::parallel_for(
        policy, 99,
        [](auto i, auto from, auto to) {
          auto copy = from[98 - i];
          copy.value += copy.tag;
          to[i * 7 % 99] = copy;
        },
        sw::whole(in), sw::whole(out));
    for (std::size_t i = 0; i < 99; ++i) {
      REQUIRE(int{out[i * 7 % 99].value} == in[98 - i].value + in[98 - i].tag);
      REQUIRE(out[i * 7 % 99].tag == in[98 - i].tag);
    }
  });
}
