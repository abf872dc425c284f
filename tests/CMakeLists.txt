if(NOT TARGET doctest::doctest)
  find_package(doctest QUIET)
  spanwise_require("${doctest_FOUND}" doctest doctest-dev SPANWISE_BUILD_TESTS)
endif()

# A portable file is one doctest suite of the same name, and runs on any devices.
set(portable_suites expressions control math aggregates arguments windows reductions segments splits
    vectors async kernels kernel_sources views searches scans selections sorts values sequences)
set(other_suites refusals processes manual simulation environments ordering_limits disk_cache limits
    faults host_threads)
list(TRANSFORM portable_suites APPEND _test.cpp OUTPUT_VARIABLE portable_sources)
list(TRANSFORM other_suites APPEND _test.cpp OUTPUT_VARIABLE other_sources)

add_library(spanwise_test_main OBJECT main.cpp)
target_link_libraries(spanwise_test_main PUBLIC doctest::doctest)
add_executable(spanwise_tests ${portable_sources} ${other_sources})
target_link_libraries(spanwise_tests PRIVATE spanwise_quick spanwise_test_main ${CMAKE_DL_LIBS})
# Files in one unit share the templates that they instantiate.
set_target_properties(spanwise_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
set_source_files_properties(faults_test.cpp sequences_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The tests' own loops are the reference, so they must not be contracted either.
target_compile_options(spanwise_tests PRIVATE -O1 -ffp-contract=off
  # Clang faults libstdc++ 12's own std::stable_sort.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

set(snippets ${PROJECT_BINARY_DIR}/snippets)
include(manual/extract.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
target_include_directories(spanwise_tests PRIVATE ${snippets})

# Unique symbols would keep it loaded, whatever the library does.
add_library(spanwise_test_plugin MODULE plugin.cpp)
target_link_libraries(spanwise_test_plugin PRIVATE spanwise_strict)
target_compile_options(spanwise_test_plugin PRIVATE -O0 -fvisibility=hidden
                       $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
add_dependencies(spanwise_tests spanwise_test_layer spanwise_test_plugin)

include(drivers.cmake)

function(add_suite name suite)
  add_test(NAME ${name} COMMAND spanwise_tests --test-suite=${suite} ${left_out})
  # Oclgrind reports races and bad accesses as text, and carries on.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}" TIMEOUT 600
    FAIL_REGULAR_EXPRESSION "Kernel: +sw_|Entity: |OCLGRIND FATAL|Oclgrind - |test cases: +0 ")
endfunction()

foreach(suite IN LISTS portable_suites)
  add_suite(${suite} ${suite} ${any_devices})
endforeach()
foreach(suite refusals simulation discrete_gpu)
  add_suite(${suite} ${suite} ${every_device})
endforeach()
# Oclgrind needs over a minute for these two in SIMD source.
set(left_out "--test-case-exclude=segments multiply*,operands stay in order*")
foreach(suite control arguments windows aggregates segments kernels)
  add_suite(${suite}_on_oclgrind_as_cpu ${suite} ${oclgrind_as_cpu})
endforeach()
unset(left_out)
add_suite(modest_gpu modest_gpu ${every_device} SPANWISE_TEST_LAYER=modest-gpu)
add_suite(partitions partitions ${pocl_alone} POCL_MAX_PTHREAD_COUNT=4)
add_suite(no_partitions no_partitions OCL_ICD_VENDORS=${vendors}/oclgrind OCLGRIND_COMPUTE_UNITS=4)
add_suite(manual manual ${pocl_and_gpu})
# glibc counts the freed blocks that each thread caches as in use.
add_suite(limits limits ${pocl_and_gpu} GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
add_suite(stressed_sequences stressed_sequences ${pocl_and_gpu})
add_suite(processes processes ${pocl_and_gpu} SPANWISE_TEST_PLUGIN=$<TARGET_FILE:spanwise_test_plugin>)
foreach(suite faults disk_cache)
  add_suite(${suite} ${suite} ${pocl_and_gpu} SPANWISE_CACHE_MIB=16
            SPANWISE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache-of-${suite})
endforeach()
add_suite(no_gpu no_gpu ${pocl_alone})
add_suite(host_threads host_threads ${no_driver})
add_suite(no_driver no_driver ${no_driver})
add_suite(cold_start cold_start ${pocl_alone})
add_suite(timeline timeline ${every_device} SPANWISE_TRACE=${CMAKE_CURRENT_BINARY_DIR}/trace.json)
foreach(limit 1 12 64)
  add_suite(groups_of_${limit} small_groups ${every_device} POCL_MAX_WORK_GROUP_SIZE=${limit})
endforeach()

function(add_native_test name)
  add_executable(spanwise_${name}_tests native_test.cpp)
  target_link_libraries(spanwise_${name}_tests PRIVATE spanwise_quick spanwise_test_main)
  # As in a large file, where GCC's budget for inlining has run out.
  target_compile_options(spanwise_${name}_tests PRIVATE -O2 -march=native ${ARGN}
    $<$<CXX_COMPILER_ID:GNU>:-fno-inline-functions -fno-inline-small-functions -fno-inline-functions-called-once>)
  add_test(NAME ${name} COMMAND spanwise_${name}_tests)
endfunction()
add_native_test(native)
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_FLAGS -march=native)
check_cxx_symbol_exists(__AVX512F__ "" SPANWISE_HAS_AVX512)
unset(CMAKE_REQUIRED_FLAGS)
if(SPANWISE_HAS_AVX512)
  add_native_test(avx2 -mno-avx512f)
endif()

# Its time goes into OpenCL builds, so optimising it would only slow its own.
add_executable(spanwise_differential differential/main.cpp)
target_link_libraries(spanwise_differential PRIVATE spanwise_quick)
target_compile_options(spanwise_differential PRIVATE -O0 -ffp-contract=off)
add_test(NAME random_bodies COMMAND spanwise_differential all 1 3)
set_tests_properties(random_bodies PROPERTIES ENVIRONMENT "${pocl_and_gpu}")

# scripts/sanitize builds and runs these. PoCL's LLVM replaces a thread's signal stack.
add_custom_target(spanwise_sanitized)
foreach(checks address,undefined thread)
  string(REPLACE , _ name sanitize_${checks})
  add_executable(${name} EXCLUDE_FROM_ALL sequences_test.cpp)
  target_link_libraries(${name} PRIVATE spanwise_strict spanwise_test_main ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -O0 -g1 -fsanitize=${checks} -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=${checks})
  add_dependencies(spanwise_sanitized ${name} spanwise_test_layer)
  add_test(NAME ${name} COMMAND ${name} --test-suite=stressed_sequences CONFIGURATIONS sanitized)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "${pocl_and_gpu};ASAN_OPTIONS=use_sigaltstack=0;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp")
endforeach()

# These set PoCL's own variables, or look for its library.
set_tests_properties(partitions cold_start groups_of_1 groups_of_12 groups_of_64 PROPERTIES LABELS pocl_only)

add_test(NAME timeline_is_json COMMAND ${CMAKE_COMMAND} -DFILE=trace.json
         -P ${CMAKE_CURRENT_SOURCE_DIR}/check_timeline.cmake)
set_tests_properties(timeline PROPERTIES FIXTURES_SETUP trace)
set_tests_properties(timeline_is_json PROPERTIES FIXTURES_REQUIRED trace)

add_test(NAME compile_errors COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile_fail/run ${CMAKE_CXX_COMPILER})
add_test(NAME packaging COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumer/run ${CMAKE_CXX_COMPILER})
set_tests_properties(packaging PROPERTIES ENVIRONMENT "${pocl_alone}")

# CTest starts the costliest first, so that no core ends early.
set_tests_properties(packaging searches sorts scans reductions segments_on_oclgrind_as_cpu selections math
                     windows random_bodies faults compile_errors PROPERTIES COST 30)

add_executable(spanwise_tested_tables ../benchmarks/tables.cpp)
target_compile_options(spanwise_tested_tables PRIVATE -O0)
target_link_libraries(spanwise_tested_tables PRIVATE spanwise_strict)
add_test(NAME benchmark_tables COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_tables $<TARGET_FILE:spanwise_tested_tables>)

if(SPANWISE_BUILD_EXAMPLES)
  include(examples.cmake)
endif()
