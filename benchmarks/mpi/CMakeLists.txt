if(NOT TARGET spanwise::mpi)
  spanwise_require(FALSE MPI libopenmpi-dev SPANWISE_BUILD_MPI_BENCHMARK)
endif()

set(SPANWISE_BENCHMARK_FLAGS "-march=native" CACHE STRING "Processor flags for all contenders")
separate_arguments(processor_flags UNIX_COMMAND "${SPANWISE_BENCHMARK_FLAGS}")

add_executable(spanwise_mpi_benchmark main.cpp)
target_link_libraries(spanwise_mpi_benchmark PRIVATE spanwise_strict spanwise::mpi)
target_compile_options(spanwise_mpi_benchmark PRIVATE -O3 ${processor_flags})
