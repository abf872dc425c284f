# Adds the target spanwise::mpi if there is an MPI library. Nothing else needs one.

if(NOT TARGET MPI::MPI_CXX)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(TARGET MPI::MPI_CXX AND NOT TARGET spanwise::mpi)
  add_library(spanwise::mpi INTERFACE IMPORTED ${spanwise_mpi_scope})
  target_link_libraries(spanwise::mpi INTERFACE spanwise::spanwise MPI::MPI_CXX)
endif()
