# Settings for this project's own programs. A consumer never reads this file.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_EXTENSIONS OFF)

add_library(spanwise_strict INTERFACE)
target_link_libraries(spanwise_strict INTERFACE spanwise::spanwise)
target_compile_options(spanwise_strict INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-Wall -Wextra -Wpedantic -Wshadow -Werror>)

# GCC spends a fifth of its time collecting garbage, unless it may first use 1.5 GB.
target_compile_options(spanwise_strict INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1500000>)

# The same, with the runtime compiled once.
add_library(spanwise_quick INTERFACE)
target_link_libraries(spanwise_quick INTERFACE spanwise_strict spanwise::compiled)
target_link_libraries(spanwise_compiled PRIVATE spanwise_strict)

# Stops unless `found` is true, and names the Debian package that provides `what`.
function(spanwise_require found what package switch)
  if(NOT found)
    message(FATAL_ERROR
            "${what} is missing: install the package ${package}, or set ${switch}=OFF.")
  endif()
endfunction()
