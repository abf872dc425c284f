// A shared library with its own copy of Spanwise, for the suite `processes` to load and unload.

#include <spanwise/spanwise.hpp>

namespace sw = spanwise;

namespace {

sw::vector<int> global_vector(100000, 1);

}  // namespace

extern "C" [[gnu::visibility("default")]] int sum_in_plugin() {
  return sw::reduce(sw::split(sw::host, sw::gpu), global_vector);
}
