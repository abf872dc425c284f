find_package(PNG QUIET)
spanwise_require("${PNG_FOUND}" libpng libpng-dev SPANWISE_BUILD_EXAMPLES)

function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE spanwise_strict ${ARGN})
  set_property(GLOBAL APPEND PROPERTY spanwise_examples ${name})
endfunction()

add_example(mandelbrot PNG::PNG)
add_example(own_balancer)
add_example(one_kernel_on_both)
target_compile_definitions(one_kernel_on_both PRIVATE KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/smooth.cl")
add_example(cpu_cores_as_devices)
add_example(every_device)
add_example(two_kernels_at_once)
add_example(many_sums)

add_executable(programs programs.cpp)
target_link_libraries(programs PRIVATE spanwise_strict PNG::PNG)
find_package(OpenMP QUIET COMPONENTS CXX)
spanwise_require("${OpenMP_FOUND}" OpenMP libomp-dev SPANWISE_BUILD_EXAMPLES)
target_link_libraries(programs PRIVATE OpenMP::OpenMP_CXX)

# The examples take longer to parse than to compile.
target_precompile_headers(own_balancer PRIVATE <spanwise/spanwise.hpp>)
foreach(name cpu_cores_as_devices every_device two_kernels_at_once many_sums)
  target_precompile_headers(${name} REUSE_FROM own_balancer)
endforeach()

if(TARGET spanwise::mpi)
  add_executable(heat_equation heat_equation.cpp)
  target_link_libraries(heat_equation PRIVATE spanwise_strict spanwise::mpi)
endif()
