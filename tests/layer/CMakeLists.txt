add_library(spanwise_test_layer MODULE layer.cpp faults.cpp)
target_link_libraries(spanwise_test_layer PRIVATE spanwise_strict)
