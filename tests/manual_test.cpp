// Runs the snippets of the README and of docs/, which manual/extract.cmake copies out.

#include <filesystem>

#include "support.hpp"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(bugprone-suspicious-include)

#define main readme_main
#include "README_1.inc"
#undef main

namespace manual {

#include "bodies_2.inc"
#include "policies_1.inc"

sw::any_policy chosen() { return sw::split(sw::cpu, sw::gpu); }

}  // namespace manual

TEST_SUITE("manual") {
  TEST_CASE("the README") { CHECK(readme_main() == 0); }

  TEST_CASE("bodies") {
    const sw::any_policy policy = manual::chosen();
    const int height = 20, width = 30, limit = 50;
    const float dx = 0.1F, dy = 0.1F;
    std::vector<int> image(height * width);
#include "bodies_1.inc"
    CHECK(image[10 * width + 20] == limit);
    CHECK(image[0] == 0);

    using manual::particle;
    const std::vector<particle> in{{1, 2, 3}};
    std::vector<particle> out(1);
#include "bodies_3.inc"
    CHECK(std::tuple(out[0].x, out[0].y, out[0].mass) == std::tuple(2, 1, 6));
  }

  TEST_CASE("views") {
    const std::vector<float> x{1, 2}, y{3, 0, 4, 0};
    std::vector<int> pixels(480 * 656, 1);
#include "views_1.inc"
    CHECK(total == 11);
    CHECK(std::ranges::count(pixels, 0) == 32 * 32);
    CHECK(pixels[10 * 656 + 20] == 0);
  }

  TEST_CASE("policies") {
    const auto policy = sw::split(sw::host, sw::host).balance(manual::halves{});
    CHECK(sw::reduce(policy, sw::views::iota(0, 1000)) == 499500);
  }

  TEST_CASE("data") {
    const sw::any_policy policy = manual::chosen();
    const int rows = 2, columns = 2;
    const std::vector<float> initial{8, 0, 0, 0};
    const auto diffuse = [](auto, auto w, auto& out) {
      out = (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1)) / 4;
    };
#include "data_1.inc"
    CHECK(corner == doctest::Approx(2));

    std::vector<float> x(100, 1), y(100);
    const auto twice = [](auto v) { return 2 * v; };
#include "data_2.inc"
    CHECK(total == 200);
    CHECK(other.get() == 100);
  }

  TEST_CASE("kernels") {
    const auto before = std::filesystem::current_path();
    std::filesystem::current_path(std::filesystem::path(__FILE__).parent_path() / "manual");
    const sw::any_policy policy = manual::chosen();
    const std::size_t w = 32, h = 48;
    const std::vector<float> power(w * h, 10);
    std::vector<float> grid(w * h, 1);
#include "kernels_1.inc"
    std::filesystem::current_path(before);
    CHECK(std::ranges::count(grid, 2.F) == w * h);

    k = sw::kernel{
        "kernel void f(global int* in, global int* out) { out[get_global_id(0)] = in[0]; }", "f"};
    const std::vector<int> in{7};
    std::vector<int> out(1000);
    const std::size_t range = out.size();
#include "kernels_2.inc"
    CHECK(std::ranges::count(out, 7) == 1000);
  }

  TEST_CASE("moving") {
    const std::vector<int> unsorted{1, 5, 3, 5, 1};
#include "moving_1.inc"
    CHECK(last == 8);
  }
}

// NOLINTEND(bugprone-suspicious-include)
#pragma GCC diagnostic pop
