// Needs the headers and the libraries of both Spanwise and MPI, and little time to compile.

#include <spanwise/mpi/transport.hpp>

int main() {
  int started = 1;
  spanwise::detail::mpi::check(MPI_Initialized(&started));
  return started;
}
