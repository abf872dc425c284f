#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include "control.hpp"

// What the two halves of the test layer share.

extern "C" layer_control spanwise_layer_control;

inline layer_control& control = spanwise_layer_control;
inline const cl_icd_dispatch* below = nullptr;

bool is_gpu(cl_device_id device);
cl_device_id device_of(cl_context context);
cl_device_id device_of(cl_command_queue queue);

/// Puts failures, and a count of live objects, in front of the table's functions.
void add_faults(cl_icd_dispatch& table);
