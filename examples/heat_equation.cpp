// Heat spreading through a plate whose rim is held at zero, on any number of MPI ranks:
//   mpirun -n 4 heat_equation

#include <cmath>
#include <cstdint>
#include <iostream>
#include <numbers>
#include <spanwise/mpi.hpp>

namespace sw = spanwise;

namespace {

constexpr std::int64_t rows = 501;
constexpr std::int64_t columns = 401;
constexpr int steps = 200;
constexpr double diffusion = 0.2;

// Half a sine wave spans each axis. This shape only fades, so the answer is known.
constexpr double row_angle = std::numbers::pi / (rows + 1);
constexpr double column_angle = std::numbers::pi / (columns + 1);

double peak_after_steps(int rank, int ranks) {
  const auto all = sw::mpi::across(MPI_COMM_WORLD, sw::automatic);
  std::int64_t own_rows = (rows + rank) / ranks;
  sw::vector<double> now(own_rows * columns);
  sw::vector<double> next(own_rows * columns);

  const auto start = [](auto index, auto& heat) {
    heat = sw::sin(row_angle * sw::cast<double>(index[0] + 1)) *
           sw::sin(column_angle * sw::cast<double>(index[1] + 1));
  };
  sw::parallel_for(all, sw::extent{own_rows, columns}, start, now);

  const auto spread = [](auto /*index*/, auto w, auto& heat) {
    heat = w(0, 0) + diffusion * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1) - 4 * w(0, 0));
  };
  for (int step = 0; step < steps; ++step) {
    sw::parallel_for(all, sw::extent{own_rows, columns}, spread, sw::window(now, 1, 0.0), next);
    swap(now, next);
    // Faster ranks take more rows.
    if (step == 20) own_rows = sw::mpi::rebalance(all, {.row = columns}, now, next).size;
  }
  return sw::reduce(all, now, 0.0, sw::maximum{});
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const double peak = peak_after_steps(rank, ranks);
  const double fading = 1 - diffusion * (4 - 2 * std::cos(row_angle) - 2 * std::cos(column_angle));
  const double exact = std::pow(fading, steps);
  if (rank == 0)
    std::cout << "peak " << peak << " on " << ranks << " ranks, exact " << exact << '\n';

  MPI_Finalize();
  return std::abs(peak - exact) < 1e-12 ? 0 : 1;
}
