// `peers`: sw::mpi beside hand-written MPI around the same local calls.
// `scaling`: the same work for each rank, on 1, 2, 4... of the ranks.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <span>
#include <spanwise/mpi.hpp>
#include <string_view>
#include <thread>
#include <vector>

namespace sw = spanwise;

namespace {

struct communicator {
  explicit communicator(MPI_Comm given) : comm(given) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }

  MPI_Comm comm;
  int rank = 0;
  int size = 0;
};

/// The slowest rank's time for one of `calls` calls.
double seconds_for(MPI_Comm comm, int calls, const std::function<void()>& call) {
  MPI_Barrier(comm);
  const double start = MPI_Wtime();
  for (int k = 0; k < calls; ++k) call();
  double seconds = (MPI_Wtime() - start) / calls;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
  return seconds;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

struct contender {
  const char* name;
  std::function<void()> call;
  std::vector<double> seconds{};
};

/// Contenders take turns, so that all meet the same noise, and make the same number of calls.
/// The first is ours, and a ratio is the median of its time over another's in the same round.
void compare(const char* work, const char* policy, std::int64_t count,
             std::vector<contender> field) {
  double once = 0;
  for (int warm_up = 0; warm_up < 2; ++warm_up) {
    for (const contender& each : field) once = seconds_for(MPI_COMM_WORLD, 2, each.call);
  }
  const int calls = std::clamp(static_cast<int>(2e-3 / once), 2, 200);
  for (std::size_t round = 0; round < 21; ++round) {
    for (std::size_t turn = 0; turn < field.size(); ++turn) {
      contender& next = field[(round + turn) % field.size()];
      next.seconds.push_back(seconds_for(MPI_COMM_WORLD, calls, next.call));
    }
  }
  if (communicator(MPI_COMM_WORLD).rank != 0) return;
  std::printf("%-7s %-4s %8lld a rank: %8.1f us", work, policy, static_cast<long long>(count),
              1e6 * median(field[0].seconds));
  for (contender& other : std::span(field).subspan(1)) {
    std::ranges::transform(field[0].seconds, other.seconds, other.seconds.begin(), std::divides{});
    std::printf(", %.3f of %s", median(other.seconds), other.name);
  }
  std::puts("");
  std::fflush(stdout);
}

void require(bool answers_agree) {
  if (answers_agree) return;
  std::fputs("the answers differ\n", stderr);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/// `count` varied values from position `first` of one endless sequence. Their sums are exact.
sw::vector<float> pattern(std::int64_t first, std::int64_t count) {
  sw::vector<float> made(count);
  for (std::int64_t position = first; float& value : made.write())
    value = static_cast<float>((position++ % 7 + 7) % 7 - 3);
  return made;
}

void compare_reduce(const char* name, const sw::any_policy& local, std::int64_t count) {
  const sw::vector<float> values = pattern(communicator(MPI_COMM_WORLD).rank, count);
  const auto all = sw::mpi::across(MPI_COMM_WORLD, local);
  float ours = 0;
  float by_hand = 0;
  const auto add_by_hand = [&] {
    by_hand = sw::reduce(local, values);
    MPI_Allreduce(MPI_IN_PLACE, &by_hand, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  };
  compare("reduce", name, count,
          {{"sw::mpi", [&] { ours = sw::reduce(all, values); }}, {"by hand", add_by_hand}});
  require(ours == by_hand);
}

constexpr auto smooth = [](auto /*index*/, auto w, auto& out) {
  out = 0.2F * (w(0, 0) + w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1));
};

/// A part with a spare row at each end, into which a neighbour's row is received.
class padded_grid {
 public:
  padded_grid(const sw::any_policy& local, std::int64_t side)
      : local_(local),
        side_(side),
        now_(pattern((world_.rank * side - 1) * side, (side + 2) * side)),
        next_(now_.size()) {
    const std::vector<float> row(static_cast<std::size_t>(side));
    if (world_.rank > 0) ends_.push_back({world_.rank - 1, 1, 0, row, row});
    if (world_.rank + 1 < world_.size) ends_.push_back({world_.rank + 1, side, side + 1, row, row});
  }

  /// One local call, after the exchange.
  void step_in_turn() {
    start_exchange();
    finish_exchange();
    // A spare row beyond the whole grid is left out, so that the edge rule applies there.
    run(world_.rank > 0 ? 0 : 1, world_.rank + 1 < world_.size ? side_ + 2 : side_ + 1, smooth);
    swap(now_, next_);
  }

  /// One local call during the exchange, and then one for each row that needed it.
  void step_overlapped() {
    start_exchange();
    run(1, side_ + 1, smooth);
    finish_exchange();
    for (const end& each : ends_) {
      run(each.own_row - 1, each.own_row + 2, [](auto index, auto w, auto& out) {
        if (index[0] == 1) smooth(index, w, out);
      });
    }
    swap(now_, next_);
  }

  [[nodiscard]] bool equals(const sw::vector<float>& part) const {
    const auto own = part.read();
    return std::equal(own.begin(), own.end(), now_.read().begin() + side_);
  }

 private:
  struct end {
    int peer;
    std::int64_t own_row;
    std::int64_t spare_row;
    std::vector<float> sent;
    std::vector<float> received;
  };

  template <class Body>
  void run(std::int64_t first, std::int64_t last, Body body) {
    sw::parallel_for(local_, sw::extent{last - first, side_}, body,
                     sw::window(sw::views::slice(now_, first * side_, last * side_), 1),
                     sw::views::slice(next_, first * side_, last * side_));
  }

  /// Copying through slices moves only these rows from and to a device.
  void start_exchange() {
    const auto count = static_cast<int>(side_);
    for (end& each : ends_) {
      sw::transform(one_thread_,
                    sw::views::slice(now_, each.own_row * side_, (each.own_row + 1) * side_),
                    each.sent, std::identity{});
      MPI_Irecv(each.received.data(), count, MPI_FLOAT, each.peer, 0, world_.comm,
                &requests_.emplace_back());
      MPI_Isend(each.sent.data(), count, MPI_FLOAT, each.peer, 0, world_.comm,
                &requests_.emplace_back());
    }
  }

  void finish_exchange() {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    for (const end& each : ends_) {
      sw::transform(one_thread_, each.received,
                    sw::views::slice(now_, each.spare_row * side_, (each.spare_row + 1) * side_),
                    std::identity{});
    }
  }

  communicator world_{MPI_COMM_WORLD};
  sw::host_policy one_thread_ = sw::host.threads(1);
  sw::any_policy local_;
  std::int64_t side_;
  sw::vector<float> now_;
  sw::vector<float> next_;
  std::vector<end> ends_;
  std::vector<MPI_Request> requests_;
};

void compare_stencil(const char* name, const sw::any_policy& local, std::int64_t side) {
  sw::vector<float> now = pattern(communicator(MPI_COMM_WORLD).rank * side * side, side * side);
  sw::vector<float> next(now.size());
  padded_grid overlapped(local, side);
  padded_grid in_turn(local, side);
  const auto all = sw::mpi::across(MPI_COMM_WORLD, local);
  const auto ours = [&] {
    sw::parallel_for(all, sw::extent{side, side}, smooth, sw::window(now, 1), next);
    swap(now, next);
  };
  compare("stencil", name, side * side,
          {{"sw::mpi", ours},
           {"overlapped by hand", [&] { overlapped.step_overlapped(); }},
           {"in turn by hand", [&] { in_turn.step_in_turn(); }}});
  require(overlapped.equals(now) && in_turn.equals(now));
}

void compare_with_peers() {
  std::vector<std::pair<const char*, sw::any_policy>> policies{{"host", sw::host},
                                                               {"cpu", sw::cpu}};
  if (std::ranges::any_of(sw::devices(), &sw::device::is_gpu))
    policies.emplace_back("gpu", sw::gpu);
  for (const auto& [name, local] : policies) {
    for (const std::int64_t side : {1024, 4096}) {
      compare_reduce(name, local, side * side);
      compare_stencil(name, local, side);
    }
  }
}

/// Ranks that sit out a turn sleep, so that they take no core from the others.
void rest_until_all_arrive() {
  MPI_Request arrived = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &arrived);
  for (int done = 0; MPI_Test(&arrived, &done, MPI_STATUS_IGNORE), done == 0;)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void measure_scaling() {
  constexpr auto logistic = [](auto i, auto& out) {
    auto x = sw::cast<double>(i % 1000 + 1) / 1002;
    sw::for_(sw::like(i, 256), [&](auto /*round*/) { x = 3.9 * x * (1 - x); });
    out = x;
  };
  const communicator world(MPI_COMM_WORLD);
  std::vector<double> out(std::size_t{1} << 15);
  std::vector<MPI_Comm> teams;
  for (int ranks = 1; ranks <= world.size; ranks *= 2)
    MPI_Comm_split(world.comm, world.rank < ranks ? 0 : MPI_UNDEFINED, 0, &teams.emplace_back());

  std::vector<std::vector<double>> seconds(teams.size());
  for (int round = 0; round < 9; ++round) {
    for (std::size_t k = 0; k < teams.size(); ++k) {
      if (teams[k] != MPI_COMM_NULL) {
        const auto team = sw::mpi::across(teams[k], sw::host.threads(1));
        seconds[k].push_back(
            seconds_for(teams[k], 2, [&] { sw::parallel_for(team, out.size(), logistic, out); }));
      }
      rest_until_all_arrive();
    }
  }
  for (std::size_t k = 0; k < teams.size(); ++k) {
    if (teams[k] != MPI_COMM_NULL) MPI_Comm_free(&teams[k]);
    if (world.rank != 0) continue;
    std::printf("%d ranks of one thread: %7.2f ms, efficiency %.3f\n", 1 << k,
                1e3 * median(seconds[k]), median(seconds[0]) / median(seconds[k]));
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view chosen = argc == 2 ? argv[1] : "";
  if (chosen != "peers" && chosen != "scaling") {
    std::fputs("usage: spanwise_mpi_benchmark peers|scaling\n", stderr);
    return 2;
  }
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  chosen == "peers" ? compare_with_peers() : measure_scaling();
  MPI_Finalize();
  return 0;
}
