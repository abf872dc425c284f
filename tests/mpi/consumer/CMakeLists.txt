cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SOURCE)
  add_subdirectory(${SOURCE} spanwise)
else()
  find_package(spanwise REQUIRED COMPONENTS ${COMPONENTS})
endif()

if(TARGET spanwise::mpi)
  add_executable(consumer main.cpp)
  target_link_libraries(consumer PRIVATE spanwise::mpi)
endif()
