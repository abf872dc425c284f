find_package(benchmark QUIET)
spanwise_require("${benchmark_FOUND}" "Google Benchmark" libbenchmark-dev SPANWISE_BUILD_BENCHMARKS)
find_package(TBB QUIET)
spanwise_require("${TBB_FOUND}" "oneTBB, which par_unseq runs on," libtbb-dev SPANWISE_BUILD_BENCHMARKS)
find_package(OpenMP QUIET COMPONENTS CXX)
spanwise_require("${OpenMP_FOUND}" OpenMP libomp-dev SPANWISE_BUILD_BENCHMARKS)
find_package(PNG QUIET)
spanwise_require("${PNG_FOUND}" libpng libpng-dev SPANWISE_BUILD_BENCHMARKS)
find_package(Boost QUIET)
spanwise_require("${Boost_FOUND}" Boost.Compute libboost-dev SPANWISE_BUILD_BENCHMARKS)

set(SPANWISE_BENCHMARK_FLAGS "-march=native" CACHE STRING "Processor flags for all contenders")
separate_arguments(processor_flags UNIX_COMMAND "${SPANWISE_BENCHMARK_FLAGS}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  list(APPEND processor_flags -mprefer-vector-width=512)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-O3;-fopenmp-simd;${processor_flags}>")

add_library(par_unseq_strict OBJECT peers/par_unseq.cpp)
add_library(par_unseq_fast OBJECT peers/par_unseq.cpp)
target_compile_options(par_unseq_fast PRIVATE -ffast-math)
add_library(opencl_peers OBJECT peers/boost_algorithms.cpp peers/boost_compute.cpp
            peers/opencl_programs.cpp peers/raw_opencl.cpp)
target_compile_definitions(opencl_peers PRIVATE PROGRAMS_FILE="${CMAKE_CURRENT_SOURCE_DIR}/peers/programs.cl")
target_link_libraries(opencl_peers PRIVATE Boost::headers)

add_library(contender_needs INTERFACE)
target_link_libraries(contender_needs INTERFACE spanwise_quick TBB::tbb OpenMP::OpenMP_CXX)
# Or plain C++ could not take square roots in vectors.
target_compile_options(contender_needs INTERFACE -fno-math-errno)

add_library(fast_math_cells OBJECT matrix/math.cpp)
target_compile_options(fast_math_cells PRIVATE -ffast-math)
set(parts par_unseq_strict par_unseq_fast opencl_peers fast_math_cells)
foreach(element uint8_t word double record)
  add_library(${element}_cells OBJECT matrix/algorithms.cpp matrix/arguments.cpp)
  target_compile_definitions(${element}_cells PRIVATE ELEMENT=${element})
  list(APPEND parts ${element}_cells)
endforeach()

add_executable(spanwise_benchmarks main.cpp algorithm_contests.cpp algorithms.cpp cpu.cpp gpu.cpp kernels.cpp
               programs.cpp sharing.cpp workloads.cpp matrix/cells.cpp matrix/math.cpp)
foreach(part IN LISTS parts)
  target_link_libraries(${part} PRIVATE contender_needs)
endforeach()
target_link_libraries(spanwise_benchmarks PRIVATE ${parts} contender_needs benchmark::benchmark PNG::PNG
                      ${CMAKE_DL_LIBS})

add_executable(spanwise_tables tables.cpp)
target_link_libraries(spanwise_tables PRIVATE spanwise_strict)

add_executable(spanwise_cold_start cold_start.cpp)
target_link_libraries(spanwise_cold_start PRIVATE spanwise_strict)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  # "native" would stop the build on a machine without a GPU.
  set(CMAKE_CUDA_ARCHITECTURES 75;90 CACHE STRING "GPUs that Thrust and CUB are built for")
  enable_language(CUDA)
  add_library(cuda_peers STATIC peers/cuda.cu peers/cuda_algorithms.cu)
  target_compile_features(cuda_peers PRIVATE cuda_std_17)
  target_compile_options(cuda_peers PRIVATE -O3 --extended-lambda)
  target_link_libraries(spanwise_benchmarks PRIVATE cuda_peers)
  target_compile_definitions(spanwise_benchmarks PRIVATE WITH_CUDA)
endif()
