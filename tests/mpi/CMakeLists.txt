if(NOT TARGET doctest::doctest)
  find_package(doctest REQUIRED)
endif()
include(../drivers.cmake)

add_executable(spanwise_mpi_tests main.cpp algorithms_test.cpp windows_test.cpp errors_test.cpp
               ordered_test.cpp ranks_test.cpp messages_test.cpp manual_test.cpp)
target_include_directories(spanwise_mpi_tests PRIVATE ${PROJECT_BINARY_DIR}/snippets)
target_link_libraries(spanwise_mpi_tests PRIVATE spanwise_quick spanwise::mpi doctest::doctest)
target_compile_options(spanwise_mpi_tests PRIVATE -O1 -ffp-contract=off)
set_target_properties(spanwise_mpi_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

function(add_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/mpirun-local -n ${ranks} --mca mpi_yield_when_idle 1
                                $<TARGET_FILE:${program}> ${ARGN})
  # The ranks of one test share the programs that they compile with those of the next.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${pocl_and_gpu}" TIMEOUT 300
                       RESOURCE_LOCK mpi FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endfunction()

foreach(ranks RANGE 1 4)
  add_mpi_test(mpi_on_${ranks} ${ranks} spanwise_mpi_tests --test-suite-exclude=long_messages,two_gpus)
endforeach()
add_mpi_test(mpi_long_messages 2 spanwise_mpi_tests --test-suite=long_messages)

# A second copy of Oclgrind's library is a second GPU.
file(MAKE_DIRECTORY ${vendors}/two)
file(COPY_FILE ${OCLGRIND_ICD} ${vendors}/two/second.so)
file(WRITE ${vendors}/two/first.icd "${OCLGRIND_ICD}\n")
file(WRITE ${vendors}/two/second.icd "${vendors}/two/second.so\n")
add_mpi_test(mpi_two_gpus 2 spanwise_mpi_tests --test-suite=two_gpus)
set_tests_properties(mpi_two_gpus PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=${vendors}/two)

if(TARGET heat_equation)
  add_mpi_test(example_heat_equation 3 heat_equation)
endif()

add_test(NAME mpi_packaging COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumer/run ${CMAKE_CXX_COMPILER})
add_test(NAME mpi_compile_errors COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile_fail/run
         ${CMAKE_CXX_COMPILER} ${MPI_CXX_INCLUDE_DIRS})
