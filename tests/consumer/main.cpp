#include <spanwise/spanwise.hpp>
#include <vector>

int main() { return spanwise::reduce(spanwise::cpu, std::vector{1, 2, 3}) == 6 ? 0 : 1; }
