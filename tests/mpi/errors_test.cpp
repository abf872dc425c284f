#include <functional>
#include <stdexcept>
#include <stop_token>
#include <thread>

#include "support.hpp"

TEST_SUITE_BEGIN("errors");

namespace {

/// One body type for all these tests, which keeps them quick to compile.
using action = std::function<void(std::int64_t)>;

void stencil(
    const sw::mpi::across_policy<false>& all, std::int64_t rows, std::int64_t columns,
    std::int64_t radius, std::vector<int>& out, const action& each = [](auto) {}) {
  const std::vector<int> in(out.size(), 1);
  const auto body = [&](auto index, auto w, int& y) {
    each(index[0]);
    y += w(1, 0);
  };
  sw::parallel_for(all, sw::extent{rows, columns}, body, sw::window(in, radius), out);
}

float sum_of_ones() { return sw::reduce(on_threads(), std::vector{1.F}); }

void check_still_usable() { CHECK(sum_of_ones() == static_cast<float>(rank_count())); }

}  // namespace

TEST_CASE("one rank's wrong arguments throw on all, before any changes its data") {
  std::vector<int> out(is_last_rank() ? 11 : 10);
  check_throws<sw::argument_error>("has 11 elements", [&] { stencil(on_threads(), 5, 2, 1, out); });
  check_throws<sw::argument_error>("but is -1", [&] {
    sw::parallel_for(on_threads(), is_last_rank() ? -1 : 10, [](auto, int& y) { ++y; }, out);
  });
  check_throws<sw::no_device>("GPU number 99", [&] {
    const auto inner = is_last_rank() ? sw::any_policy(sw::gpu(99)) : sw::host;
    static_cast<void>(
        sw::reduce(sw::mpi::across(MPI_COMM_WORLD, inner), random_maps(3), affine{}, then));
  });
  CHECK(std::ranges::count(out, 0) == std::ssize(out));
  check_still_usable();
}

TEST_CASE("ranks that disagree on the grid or on an accumulator are refused") {
  if (rank_count() == 1) return check_still_usable();
  std::vector<int> out(12);
  const int other = is_last_rank() ? 2 : 1;
  check_throws<sw::argument_error>("other axes",
                                   [&] { stencil(on_threads(), 12 / other, other, 1, out); });
  check_throws<sw::argument_error>("radius", [&] { stencil(on_threads(), 12, 1, other, out); });
  check_throws<sw::argument_error>("one length", [&] {
    sw::parallel_for(
        on_threads(), 1, [](auto, auto bins) { bins.add(0, 1); },
        sw::accumulate(std::span(out).first(other)));
  });
  CHECK(std::ranges::count(out, 0) == 12);
}

TEST_CASE("an exception in any phase of a stencil reaches every rank") {
  for (const std::int64_t row : {0, 50, 99}) {
    for (int culprit = 0; culprit < rank_count(); ++culprit) {
      std::vector<int> out(100);
      const auto call = [&] {
        stencil(on_threads(), 100, 1, 1, out, [&](std::int64_t at) {
          if (at == 100 * culprit + row) throw std::domain_error("no good");
        });
      };
      if (own_rank() == culprit) {
        check_throws<std::domain_error>("no good", call);
      } else {
        check_throws<sw::error>("on rank " + std::to_string(culprit) + ": no good", call);
      }
    }
  }
  check_still_usable();
}

TEST_CASE("an index error on one rank's device, and a stop, keep their types") {
  std::vector<std::uint8_t> counted(4);
  const std::vector<int> keys{is_last_rank() ? 4 : 3};
  check_throws<sw::index_error>("index 4 is out of range", [&] {
    sw::parallel_for(
        sw::mpi::across(MPI_COMM_WORLD, sw::gpu), 1,
        [](auto, auto key, auto tally) { tally.add(key, 1); }, keys, sw::accumulate(counted));
  });
  const std::stop_source source;
  if (is_last_rank()) source.request_stop();
  std::vector<int> out(10);
  check_throws<sw::stopped>(
      "stopped", [&] { stencil(on_threads().stop_on(source.get_token()), 10, 1, 1, out); });
  check_still_usable();
}

TEST_CASE("calls that MPI would not allow are refused") {
  std::thread([] {
    check_throws<sw::error>("thread that initialised", [] { sum_of_ones(); });
  }).join();
  std::vector<int> out(1);
  check_throws<sw::error>(
      "a body cannot", [&] { stencil(on_threads(), 1, 1, 1, out, [](auto) { sum_of_ones(); }); });
  check_throws<sw::argument_error>(
      "MPI_COMM_NULL", [&] { stencil(sw::mpi::across(MPI_COMM_NULL, sw::host), 1, 1, 1, out); });
}

TEST_SUITE_END();
