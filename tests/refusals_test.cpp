#include <cstdlib>

#include "support.hpp"

TEST_SUITE_BEGIN("refusals");

namespace {

/// A device refuses `function` with `cure` in the message, and leaves the data alone.
template <class F>
void check_refused(const std::string& cure, F function) {
  std::vector x{3, 1, 2};
  check_throws<sw::body_error>(
      cure, [&] { sw::transform(sw::split(sw::host, sw::cpu), x, x, function); });
  CHECK(x == std::vector{3, 1, 2});
}

}  // namespace

TEST_CASE("too many paths, and native loops on data") {
  check_refused("sw::if_", [](auto x) {
    for (int bit = 0; bit < 9; ++bit) {
      if (x > bit) ++x;
    }
    return x;
  });
  check_refused("sw::while_", [](auto x) {
    while (x > 0) --x;
    return x;
  });
  check_refused("sw::for_", [](auto x) {
    for (int round = 0; round < 1000000000; ++round) x ^= round;
    return x;
  });
}

TEST_CASE("a body cannot swallow a refusal") {
  check_refused("sw::while_", [](auto x) {
    try {
      while (x > 0) --x;
    } catch (const sw::error&) {
      x = 0;
    }
    return x;
  });
}

TEST_CASE("rand() and other changing state") {
  check_refused("rand()", [](auto x) { return x + std::rand(); });  // NOLINT(cert-*, concurrency-*)
  check_refused("cannot call an algorithm",
                [](auto x) { return x + sw::reduce(sw::host, std::array{1, 2}); });
}

TEST_CASE("a plain variable changed in recorded control flow") {
  check_refused("sw::like", [](auto x) {
    int step = 0;
    sw::while_([&] { return x < 100; }, [&] { x += ++step; });
    return x;
  });
  check_refused("sw::like", [](auto x) {
    bool ran = false;
    sw::for_(x, [&](auto) { ran = true; });
    return x + (ran ? 1 : 0);
  });
  check_refused("sw::like", [](auto x) {
    int chosen = 0;
    sw::if_(x > 1, [&] { chosen = 5; });
    return x + chosen;
  });
  check_refused("sw::like", [](auto x) {
    int steps = 0;
    sw::while_([&] { return x != 0 && steps < 1000; },
               [&] {
                 x ^= 5;
                 ++steps;
               });
    return x;
  });
  check_refused("sw::like", [](auto x) {
    int steps = 0;
    sw::while_([&] { return steps < 1000000; }, [&] { ++steps; });
    return x;
  });
}

TEST_CASE("trusted admits a captured reference, and automatic runs a refused body on the host") {
  int offset = 0;
  std::vector x{3, 1, 2};
  for (offset = 1; offset < 3; ++offset)
    sw::transform(sw::cpu, x, x, sw::trusted([&offset](auto v) { return v + offset; }));
  CHECK(x == std::vector{6, 4, 5});

  sw::vector resident(x);
  resident.prefetch(sw::gpu);
  sw::transform(sw::automatic, resident, resident, [](auto v) {
    while (v > 4) v -= 4;
    return v;
  });
  CHECK(first_difference(resident.read(), std::vector{2, 4, 1}) == -1);
}
