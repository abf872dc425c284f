# Runs the examples, each of which checks its own answer. They share one program, whose first
# argument names the example.

get_property(examples GLOBAL PROPERTY spanwise_examples)
set(includes "")
set(calls "")
foreach(name IN LISTS examples)
  string(APPEND includes "#define main main_of_${name}\n#include \"${PROJECT_SOURCE_DIR}/examples/${name}.cpp\"\n#undef main\n")
  string(APPEND calls "  if (argv[1] == std::string(\"${name}\")) return call(main_of_${name});\n")
endforeach()
file(CONFIGURE OUTPUT all_examples.cpp @ONLY CONTENT [[
@includes@
int main(int argc, char** argv) {
  const auto call = [&](auto example) {
    if constexpr (requires { example(); }) return example(); else return example(argc - 1, argv + 1);
  };
@calls@  return 1;
}
]])
add_executable(spanwise_examples ${CMAKE_CURRENT_BINARY_DIR}/all_examples.cpp)
target_link_libraries(spanwise_examples PRIVATE example_needs)
target_compile_options(spanwise_examples PRIVATE -O1)

function(add_example_test name environment)
  add_test(NAME ${name} COMMAND spanwise_examples ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

foreach(name mandelbrot many_sums own_balancer two_kernels_at_once)
  add_example_test(example_${name} "${pocl_and_gpu}" ${name})
endforeach()
foreach(name every_device one_kernel_on_both)
  add_example_test(example_${name} "${every_device}" ${name})
endforeach()
add_example_test(example_cpu_cores_as_devices "${pocl_alone};POCL_MAX_PTHREAD_COUNT=2" cpu_cores_as_devices)

set(programs conjugate_gradient equalise heat k_means monte_carlo n_body statistics stream)
set(sizes 40 333 70 5000 3000 300 100003 10007)
foreach(name size IN ZIP_LISTS programs sizes)
  add_example_test(program_${name} "${pocl_and_gpu}" programs ${name} split ${size})
endforeach()
