#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "api.hpp"

namespace spanwise::detail {

/// What the library needs to know about a device, asked once.
struct device_properties : driver {
  device_properties(cl_device_id device, const std::string& name_suffix) : id(device) {
    platform_id = ask<cl_platform_id>(CL_DEVICE_PLATFORM);
    platform_name =
        query<std::string>(clGetPlatformInfo, platform_id, cl_platform_info{CL_PLATFORM_NAME});
    is_oclgrind = platform_name == "Oclgrind";
    single_threaded = is_oclgrind;
    device_name = ask<std::string>(CL_DEVICE_NAME) + name_suffix;
    const auto type = ask<cl_device_type>(CL_DEVICE_TYPE);
    const auto extensions = ask<std::string>(CL_DEVICE_EXTENSIONS);
    is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
    shares_memory = ask<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
    has_double = extensions.find("cl_khr_fp64") != std::string::npos;
    has_ptx = is_gpu && extensions.find("cl_nv_device_attribute_query") != std::string::npos &&
              ask<cl_uint>(nvidia_compute_capability_major) >= 6;
    rounds_division = (ask<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
                       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    is_pocl_cpu = is_cpu && platform_name == "Portable Computing Language";
    native_floats = static_cast<int>(ask<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
    compute_units = static_cast<int>(ask<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS));
    memory = static_cast<std::int64_t>(ask<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE));
    max_buffer =
        std::min(memory, static_cast<std::int64_t>(ask<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)));
    cache = static_cast<std::int64_t>(ask<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE));
    local_memory = ask<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
    parameter_bytes = ask<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
    max_group = static_cast<std::int64_t>(ask<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
    const auto version =
        query<std::string>(clGetPlatformInfo, platform_id, cl_platform_info{CL_PLATFORM_VERSION});
    const std::size_t pocl = version.find(" PoCL ");
    reloads_kernels = pocl != std::string::npos && !has_ptx &&
                      std::strtol(version.c_str() + pocl + 6, nullptr, 10) < 7;
    compiler = text(platform_name, "\n", version, "\n", ask<std::string>(CL_DEVICE_NAME), "\n",
                    ask<std::string>(CL_DEVICE_VERSION), "\n", ask<std::string>(CL_DRIVER_VERSION),
                    "\n", extensions, "\n", native_floats, "\n");
    // A driver's own way to add build options.
    for (const char* name : {"POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS",
                             "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"}) {
      if (const char* const added = std::getenv(name)) compiler += text(name, "=", added, "\n");
    }
  }

  template <class T>
  [[nodiscard]] T ask(cl_device_info name) const {
    return query<T>(clGetDeviceInfo, id, name);
  }

  /// Whether it is the host's own cores, and so works in the host's memory.
  [[nodiscard]] bool is_host_cpu() const { return is_cpu && !is_gpu && shares_memory; }

  static constexpr cl_device_info nvidia_compute_capability_major = 0x4000;

  cl_device_id id;
  cl_platform_id platform_id;
  std::string platform_name;
  std::string compiler;  // All that a binary depends on, beside its source and options.
  bool is_oclgrind;
  bool is_cpu;
  bool is_gpu;
  bool shares_memory;
  bool has_double;
  bool has_ptx;
  bool rounds_division;
  bool is_pocl_cpu;
  bool reloads_kernels;  // See launch_gate.
  int native_floats;
  int compute_units;
  std::int64_t memory;
  std::int64_t max_buffer;
  std::int64_t cache;
  std::size_t local_memory;
  std::size_t parameter_bytes;
  std::int64_t max_group;
};

}  // namespace spanwise::detail
