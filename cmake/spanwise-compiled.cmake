# Adds the target spanwise::compiled, which builds the runtime once instead of in every file.

if(NOT TARGET spanwise_compiled)
  add_library(spanwise_compiled STATIC EXCLUDE_FROM_ALL "${spanwise_include}/spanwise/runtime.cpp")
  add_library(spanwise::compiled ALIAS spanwise_compiled)
  target_compile_definitions(spanwise_compiled PUBLIC SPANWISE_COMPILED)
  target_link_libraries(spanwise_compiled PUBLIC spanwise::spanwise)
  set_target_properties(spanwise_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
