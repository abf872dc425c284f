// Each line that ends in a comment must fail to compile, with those words in its first error.

#include <spanwise/mpi.hpp>
#include <string>
#include <vector>

namespace sw = spanwise;

void misuse(std::vector<int>& x, std::vector<std::vector<int>>& nested, const sw::kernel& code) {
  const auto all = sw::mpi::across(MPI_COMM_WORLD, sw::host);
  const auto devices = sw::mpi::across(MPI_COMM_WORLD, sw::cpu);
  const std::vector<std::string> words;
  const auto odd = [](int v) { return v % 2 != 0; };
  const auto even = [](int v) { return v % 2 == 0; };

  sw::parallel_for(all, 1, [](auto, auto) {}, sw::whole(x));  // sw::whole is not distributed
  static_cast<void>(sw::reduce(all, words));                  // trivially copyable
  sw::mpi::across(MPI_COMM_WORLD, sw::async(sw::host));       // a blocking policy
  sw::async(all);                                             // is not distributed
  sw::split(devices, sw::host);                               // is not distributed
  sw::reduce_segments(all, x, x, x);                          // is not distributed
  sw::reduce_each(all, nested, x);                            // is not distributed
  sw::parallel_for(devices, 1, code);                         // is not distributed
  sw::parallel_for(all, 1, [](auto, auto) {}, sw::views::iota(0, 1));  // beside a global index
  sw::sort(all, sw::views::strided(x, 2));                             // is not distributed
  sw::copy(all, x, x);                                                 // is not distributed
  sw::iota(all, x, 0);                                                 // is not distributed
  sw::gather(all, x, x, x);                                            // is not distributed
  sw::scatter(all, x, x, x);                                           // is not distributed
  sw::reverse(all, x);                                                 // is not distributed
  sw::adjacent_difference(all, x, x);                                  // is not distributed
  sw::find(all, x, 1);                                                 // is not distributed
  sw::find_if(all, x, odd);                                            // is not distributed
  sw::equal(all, x, x);                                                // is not distributed
  sw::is_sorted(all, x);                                               // is not distributed
  sw::min_element(all, x);                                             // is not distributed
  sw::max_element(all, x);                                             // is not distributed
  sw::minmax_element(all, x);                                          // is not distributed
  sw::histogram(all, x, x);                                            // is not distributed
  sw::inclusive_scan_by_key(all, x, x, x);                             // is not distributed
  sw::exclusive_scan_by_key(all, x, x, x);                             // is not distributed
  sw::reduce_by_key(all, x, x, x, x);                                  // is not distributed
  sw::copy_if(all, x, x, odd);                                         // is not distributed
  sw::remove_if(all, x, odd);                                          // is not distributed
  sw::partition(all, x, odd);                                          // is not distributed
  sw::stable_partition(all, x, even);                                  // is not distributed
  sw::unique(all, x);                                                  // is not distributed
  sw::sort_by_key(all, x, x);                                          // is not distributed
  sw::merge(all, x, x, x);                                             // is not distributed
  sw::lower_bound(all, x, x, x);                                       // is not distributed
  sw::upper_bound(all, x, x, x);                                       // is not distributed
}
