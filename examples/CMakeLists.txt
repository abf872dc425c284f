find_package(PNG QUIET)
spanwise_require("${PNG_FOUND}" libpng libpng-dev SPANWISE_BUILD_EXAMPLES)
find_package(OpenMP QUIET COMPONENTS CXX)
spanwise_require("${OpenMP_FOUND}" OpenMP libomp-dev SPANWISE_BUILD_EXAMPLES)

add_library(example_needs INTERFACE)
target_link_libraries(example_needs INTERFACE spanwise_quick PNG::PNG OpenMP::OpenMP_CXX)
target_compile_definitions(example_needs INTERFACE KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/smooth.cl")

set(examples cpu_cores_as_devices every_device mandelbrot many_sums one_kernel_on_both own_balancer
    programs two_kernels_at_once)
set_property(GLOBAL PROPERTY spanwise_examples ${examples})
foreach(name IN LISTS examples)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE example_needs)
  # The tests build them all as one program, which is far quicker.
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ${SPANWISE_BUILD_TESTS})
endforeach()

if(TARGET spanwise::mpi)
  add_executable(heat_equation heat_equation.cpp)
  target_link_libraries(heat_equation PRIVATE spanwise_quick spanwise::mpi)
endif()
