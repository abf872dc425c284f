// Runs the snippets of docs/mpi.md.

#include "support.hpp"

TEST_SUITE_BEGIN("manual");

// NOLINTBEGIN(bugprone-suspicious-include)
TEST_CASE("the manual's snippets") {
  const std::int64_t own_rows = 1 + own_rank();
  const std::int64_t columns = 5;
  const auto diffuse = [](auto, auto near, auto& cell) { cell = near(-1, 0) + 1; };
#include "mpi_1.inc"
#include "mpi_2.inc"
  CHECK(own.total == rank_count() * (rank_count() + 1) / 2);
  CHECK(total == static_cast<float>(own.total * columns));
  CHECK(std::ssize(next) == own.size * columns);
}
// NOLINTEND(bugprone-suspicious-include)
