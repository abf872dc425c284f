// Each line that ends in a comment must fail to compile, with those words in its first error.

#include <spanwise/mpi.hpp>
#include <string>
#include <vector>

namespace sw = spanwise;

void misuse(std::vector<int>& x, std::vector<std::vector<int>>& nested, const sw::kernel& code) {
  const auto all = sw::mpi::across(MPI_COMM_WORLD, sw::host);
  const auto devices = sw::mpi::across(MPI_COMM_WORLD, sw::cpu);
  const std::vector<std::string> words;

  sw::parallel_for(all, 1, [](auto, auto) {}, sw::whole(x));  // sw::whole is not distributed
  static_cast<void>(sw::reduce(all, words));                  // trivially copyable
  sw::mpi::across(MPI_COMM_WORLD, sw::async(sw::host));       // a blocking policy
  sw::async(all);                                             // is not distributed
  sw::split(devices, sw::host);                               // is not distributed
  sw::reduce_segments(all, x, x, x);                          // is not distributed
  sw::reduce_each(all, nested, x);                            // is not distributed
  sw::parallel_for(devices, 1, code);                         // is not distributed
}
