#define DOCTEST_CONFIG_IMPLEMENT
#include "support.hpp"

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  doctest::Context tests(argc, argv);
  tests.setOption("minimal", own_rank() != 0);
  const int status = tests.run();
  MPI_Finalize();
  return status;
}
