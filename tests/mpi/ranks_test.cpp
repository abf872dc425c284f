#include <chrono>
#include <limits>
#include <thread>

#include "support.hpp"

TEST_SUITE_BEGIN("ranks");

namespace inside = sw::detail::mpi;

TEST_CASE("cores go evenly to the ranks that may run on them") {
  const auto deal = [](const std::vector<inside::core_set>& allowed) {
    return inside::deal_cores(allowed);
  };
  CHECK(deal({0xFFFF, 0xFFFF, 0xFFFF}) == std::vector{6, 5, 5});
  CHECK(deal({0x00FF, 0xFF00, 0x00FF}) == std::vector{4, 8, 4});  // Bound to sockets.
  CHECK(deal({1, 2}) == std::vector{1, 1});
}

TEST_CASE("every GPU is used, every rank has one, and none is shared while another is spare") {
  for (std::size_t gpus = 1; gpus <= 9; ++gpus) {
    for (std::size_t ranks = 1; ranks <= 9; ++ranks) {
      std::vector<std::size_t> users(gpus);
      std::vector<std::size_t> owned(ranks);
      for (std::size_t k = 0; k < gpus * ranks; ++k) {
        if (!inside::gets_gpu(k % gpus, gpus, k / gpus, ranks)) continue;
        ++users[k % gpus];
        ++owned[k / gpus];
      }
      CHECK(std::ranges::min(users) == std::max<std::size_t>(ranks / gpus, 1));
      CHECK(std::ranges::max(users) == (ranks + gpus - 1) / gpus);
      CHECK(std::ranges::min(owned) >= 1);
    }
  }
}

TEST_CASE("the ranks of this node use no more cores together than it has") {
  for (const sw::any_policy& inner : {sw::any_policy(sw::host), sw::any_policy(sw::cpu)}) {
    sw::report report;
    static_cast<void>(sw::reduce(sw::mpi::across(MPI_COMM_WORLD, inner.report_to(report)),
                                 random_maps(9), affine{}, then));
    const int cores = report.engines.at(0).cores;
    const auto machine = static_cast<int>(std::thread::hardware_concurrency());
    CHECK((cores > 0) == (rank_count() > 1));
    CHECK(cores <= (machine + rank_count() - 1) / rank_count());
  }
}

TEST_CASE("a call involves only its communicator, and leaves the user's messages alone") {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, 0, &half);
  int received = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);
  const std::vector own{own_rank()};
  const int sum = sw::parallel_reduce(
      sw::mpi::across(half, sw::host), 1, 0, std::plus<>{}, [](auto, auto w) { return w(1); },
      sw::window(own, 1, sw::wrap_edge));
  const int sent = 77;
  MPI_Send(&sent, 1, MPI_INT, own_rank() / 2, 0, half);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  MPI_Comm_free(&half);
  int expected = 0;
  for (int rank = own_rank() % 2; rank < rank_count(); rank += 2) expected += rank;
  CHECK(sum == expected);
  CHECK(received == 77);
}

TEST_CASE("rebalance gives whole rows in proportion to the rates, and keeps the joined vectors") {
  const std::int64_t ranks = rank_count();
  const std::int64_t rows = 50 * ranks * (ranks + 1);
  const std::vector<int> numbers = random_values(3 * rows, 0, 9999);
  const std::vector<affine> maps = random_maps(3 * rows);
  for (const share own : shares_of(rows)) {
    std::vector<int> a = own.of(numbers, 3);
    sw::vector<affine> b(own.of(maps, 3));
    b.prefetch(sw::mpi::across(MPI_COMM_WORLD, sw::gpu));
    const sw::mpi::part moved =
        sw::mpi::rebalance(on_threads(), {.row = 3, .rate = own_rank() + 1}, a, b);
    CHECK(moved.first == 50 * own_rank() * (own_rank() + 1));
    CHECK(moved.size == 100 * (own_rank() + 1));
    CHECK(moved.total == rows);
    CHECK(a == share{moved.first, moved.size}.of(numbers, 3));
    CHECK(first_difference(b.read(), share{moved.first, moved.size}.of(maps, 3)) == -1);
  }
}

TEST_CASE("rebalance shares evenly before any call, and then relieves a rank that was slow") {
  MPI_Comm fresh = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &fresh);
  const auto all = sw::mpi::across(fresh, sw::host.threads(1));
  std::vector<int> values(is_last_rank() ? 20 * rank_count() : 0);
  CHECK(sw::mpi::rebalance(all, values).size == 20);
  const auto dawdle = [](auto) {
    if (own_rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  };
  for (int round = 0; round < 3; ++round) sw::parallel_for(all, values.size(), dawdle);
  const std::int64_t size = sw::mpi::rebalance(all, values).size;
  if (own_rank() == 0) CHECK((size < 20) == (rank_count() > 1));
  MPI_Comm_free(&fresh);
}

TEST_CASE("a rebalance that one rank gets wrong changes nothing") {
  std::vector<int> a{1, 2, 3, 4};
  sw::vector<affine> b(4);
  const auto refuses = [&](const char* words, const sw::mpi::rebalance_options& wrong) {
    const auto options = is_last_rank() ? wrong : sw::mpi::rebalance_options{.rate = 0};
    check_throws<sw::argument_error>(words,
                                     [&] { sw::mpi::rebalance(on_threads(), options, a, b); });
    CHECK(a == std::vector{1, 2, 3, 4});
  };
  refuses("rows of 3", {.row = 3});
  refuses("finite", {.rate = std::numeric_limits<double>::quiet_NaN()});
  refuses("above 0", {.rate = 0});
  {
    const auto live = b.read();
    refuses("go out of scope", {.rate = 1});
  }
  b = sw::vector<affine>(is_last_rank() ? 5 : 4);
  refuses("one length", {});
}

TEST_SUITE_END();

TEST_CASE("two ranks take a GPU each, unless a policy names one" *
          doctest::test_suite("two_gpus")) {
  const std::vector<sw::device>& gpus = sw::devices();
  REQUIRE(gpus.size() == 2);
  const auto used_by = [&](const sw::any_policy& inner) {
    inside::collective call(MPI_COMM_WORLD);
    std::vector<int> numbers;
    for (const auto& engine : sw::mpi::across(MPI_COMM_WORLD, inner).local(call).plan().team()) {
      if (engine.device != nullptr) numbers.push_back(engine.device == &gpus[0].state() ? 0 : 1);
    }
    return numbers;
  };
  CHECK(used_by(sw::gpu) == std::vector{own_rank()});
  CHECK(used_by(sw::split(sw::host, gpus)) == std::vector{own_rank()});
  CHECK(used_by(sw::gpu(0)) == std::vector{0});
  CHECK(used_by(sw::on(gpus[1])) == std::vector{1});
}
