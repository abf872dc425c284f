cmake_minimum_required(VERSION 3.22)
project(spanwise VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "One C++ lambda on the CPU, the GPU, or both at once")

option(SPANWISE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SPANWISE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SPANWISE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(SPANWISE_BUILD_MPI_BENCHMARK "Build the benchmark of sw::mpi" OFF)
option(SPANWISE_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

include(cmake/spanwise-dependencies.cmake)
if(spanwise_missing)
  message(FATAL_ERROR "${spanwise_missing}")
endif()

include(GNUInstallDirs)
# The headers reach kernels/ by a relative path, so the two are installed side by side.
set(spanwise_home ${CMAKE_INSTALL_DATADIR}/spanwise)

add_library(spanwise INTERFACE)
add_library(spanwise::spanwise ALIAS spanwise)
target_include_directories(spanwise INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${spanwise_home}/include>)
target_compile_features(spanwise INTERFACE cxx_std_20)
# Clang fuses a * b + c as it parses a body, so only a flag keeps the host's bits equal to a device's.
target_compile_options(spanwise INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-ffp-contract=off>)
target_link_libraries(spanwise INTERFACE $<BUILD_INTERFACE:${spanwise_dependencies}>)

set(spanwise_include ${PROJECT_SOURCE_DIR}/include)
include(cmake/spanwise-compiled.cmake)

set(spanwise_mpi_scope GLOBAL)
include(cmake/spanwise-mpi.cmake)

if(SPANWISE_INSTALL)
  include(CMakePackageConfigHelpers)
  set(config_home ${CMAKE_INSTALL_DATADIR}/cmake/spanwise)
  write_basic_package_version_file(spanwise-config-version.cmake
                                   COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(DIRECTORY include kernels DESTINATION ${spanwise_home})
  install(FILES LICENSE DESTINATION ${spanwise_home})
  install(TARGETS spanwise EXPORT spanwise-targets)
  install(EXPORT spanwise-targets NAMESPACE spanwise:: DESTINATION ${config_home})
  install(FILES cmake/spanwise-config.cmake cmake/spanwise-dependencies.cmake cmake/spanwise-mpi.cmake
                cmake/spanwise-compiled.cmake ${PROJECT_BINARY_DIR}/spanwise-config-version.cmake
          DESTINATION ${config_home})
endif()

if(SPANWISE_BUILD_TESTS OR SPANWISE_BUILD_EXAMPLES OR SPANWISE_BUILD_BENCHMARKS
   OR SPANWISE_BUILD_MPI_BENCHMARK)
  include(cmake/development.cmake)
endif()
if(SPANWISE_BUILD_TESTS OR SPANWISE_BUILD_BENCHMARKS)
  add_subdirectory(tests/layer)
endif()
if(SPANWISE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SPANWISE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(TARGET spanwise::mpi)
    add_subdirectory(tests/mpi)
  endif()
endif()
if(SPANWISE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(SPANWISE_BUILD_MPI_BENCHMARK)
  add_subdirectory(benchmarks/mpi)
endif()
