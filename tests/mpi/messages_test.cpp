#include <cmath>
#include <map>

#include "support.hpp"

// Checks the formulas of docs/mpi.md, through MPI's profiling interface.

namespace {

/// For each MPI function: its calls, and the bytes that this rank gave them.
using ledger = std::map<std::string, std::pair<std::int64_t, std::int64_t>>;
ledger seen;
bool halos_in_flight = false;

void note(const char* function, std::int64_t count, MPI_Datatype type, int calls = 1) {
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  seen[function].first += calls;
  seen[function].second += count * size;
}

ledger traffic_of(sw::detail::function_ref<void()> call) {
  static_cast<void>(sw::reduce(on_threads(), std::vector{1.F}));  // The first call sets up.
  seen.clear();
  call();
  return seen;
}

}  // namespace

extern "C" {

int MPI_Allgather(const void* from, int sent, MPI_Datatype sent_type, void* to, int count,
                  MPI_Datatype type, MPI_Comm comm) {
  note("Allgather", count, type);
  return PMPI_Allgather(from, sent, sent_type, to, count, type, comm);
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  note("Allreduce", count, type);
  return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Alltoall(const void* from, int sent, MPI_Datatype sent_type, void* to, int count,
                 MPI_Datatype type, MPI_Comm comm) {
  note("Alltoall", count * rank_count(), type);
  return PMPI_Alltoall(from, sent, sent_type, to, count, type, comm);
}

int MPI_Alltoallw(const void* from, const int* counts, const int* starts, const MPI_Datatype* types,
                  void* to, const int* received, const int* places,
                  const MPI_Datatype* received_types, MPI_Comm comm) {
  for (int peer = 0; peer < rank_count(); ++peer)
    note("Alltoallw", counts[peer], types[peer], peer == 0 ? 1 : 0);
  return PMPI_Alltoallw(from, counts, starts, types, to, received, places, received_types, comm);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  note("Bcast", count, type);
  return PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  note("Isend", count, type);
  halos_in_flight = true;
  return PMPI_Isend(from, count, type, peer, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  halos_in_flight = false;
  return PMPI_Waitall(count, requests, statuses);
}
}

TEST_SUITE_BEGIN("messages");

TEST_CASE("a reduction is one collective, and a map two") {
  std::vector<float> values(1000);
  CHECK(traffic_of([&] { static_cast<void>(sw::reduce(on_threads(), values)); }) ==
        ledger{{"Allgather", {1, 1 + sizeof(float)}}});
  std::vector<int> numbers(1000);
  CHECK(traffic_of([&] { sw::transform(on_threads(), numbers, numbers, std::negate<>{}); }) ==
        ledger{{"Allgather", {1, 33}}, {"Allreduce", {1, 4}}});
}

TEST_CASE("a window adds a message for each neighbour, and its interior runs meanwhile") {
  const std::vector<double> in(40 * 16);
  std::vector<double> bins(50);
  std::int64_t overlapped = 0;
  const auto body = [&](auto, auto, auto) { return overlapped += halos_in_flight ? 1 : 0; };
  const int neighbours = (own_rank() > 0 ? 1 : 0) + (is_last_rank() ? 0 : 1);
  ledger expected{{"Allgather", {2, 33 + 1 + sizeof(std::int64_t)}},
                  {"Allreduce", {1, 50 * sizeof(double)}}};
  if (neighbours > 0) expected["Isend"] = {neighbours, neighbours * 2 * 16 * sizeof(double)};
  CHECK(traffic_of([&] {
          static_cast<void>(sw::parallel_reduce(
              sw::mpi::across(MPI_COMM_WORLD, sw::host.threads(1)), sw::extent{40, 16},
              std::int64_t{0}, sw::maximum{}, body, sw::window(in, 2), sw::accumulate(bins)));
        }) == expected);
  CHECK(overlapped == (neighbours > 0 ? (40 - 2 * neighbours) * 16 : 0));
}

TEST_CASE("a scan is two collectives") {
  std::vector<affine> maps = random_maps(100);
  const auto all = sw::mpi::across(MPI_COMM_WORLD, sw::any_policy(sw::host));
  CHECK(traffic_of([&] { sw::inclusive_scan(all, maps, maps, then); }) ==
        ledger{{"Allgather", {1, 1 + sizeof(affine)}}, {"Allreduce", {1, 4}}});
}

TEST_CASE("a sort sends each element once, after a logarithmic number of rounds") {
  const std::int64_t ranks = rank_count();
  sw::vector<float> keys(random_values(4096, 0.F, 1.F, static_cast<unsigned>(own_rank())));
  const auto all = sw::mpi::across(MPI_COMM_WORLD, sw::any_policy(sw::host));
  const ledger found = traffic_of([&] { sw::sort(all, keys); });
  ledger expected{{"Allgather", {1, 9}}};
  if (ranks > 1) {
    const std::int64_t rounds = found.at("Allgather").first - 1;
    CHECK(rounds <= 2.5 * std::log2(4096 * ranks) + 2);
    expected = {{"Allgather", {1 + rounds, 9 + rounds * 20}},
                {"Alltoall", {1 + rounds, ranks * (8 + rounds * 20)}},
                {"Allreduce", {1 + rounds, 4 + rounds * ranks * 8}},
                {"Alltoallw", {1, 4096 * sizeof(float)}}};
  }
  CHECK(found == expected);
}

TEST_CASE("rebalance sends each element once") {
  std::vector<int> values(100 * own_rank());
  CHECK(traffic_of([&] { sw::mpi::rebalance(on_threads(), values); }) ==
        ledger{{"Allgather", {1, 25}},
               {"Allreduce", {1, 4}},
               {"Alltoallw", {1, 100 * own_rank() * sizeof(int)}}});
}

TEST_SUITE_END();

TEST_CASE("rebalance moves more than 2^31 bytes at once" * doctest::test_suite("long_messages")) {
  constexpr std::int64_t count = (std::int64_t{1} << 29) + 1001;
  sw::vector<int> values(own_rank() == 0 ? count : 0);
  for (int next = 0; int& value : values.write()) value = next++;
  sw::mpi::rebalance(on_threads(), {.rate = is_last_rank() ? 1 : 0}, values);
  CHECK(std::ssize(values) == (is_last_rank() ? count : 0));
  CHECK(first_difference(values.read(), std::views::iota(0, static_cast<int>(values.size()))) ==
        -1);
}
