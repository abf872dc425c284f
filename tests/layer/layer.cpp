// An OpenCL layer that makes ordinary drivers stand in for hardware that CI lacks.
//
// PoCL's second pthread device becomes a small discrete GPU: it refuses host pointers, enforces its
// memory size, and hands out dirty buffers. Intel's CPU runtime has one device, so a sub-device
// of it is listed as the second. If SPANWISE_TEST_GPU_ICD is set, a real GPU takes that part.
//
// Words in SPANWISE_TEST_LAYER change more:
//   modest-gpu    the GPU lacks fp64, and has 256 bytes of kernel arguments
//   oclgrind-cpu  Oclgrind is a CPU that shows writes to host memory only after a map
//   rig           PoCL's basic device runs on core 1, slowed by layer_control::slowdown

#include "layer.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

layer_control spanwise_layer_control;

namespace {

cl_icd_dispatch table;

struct tracked_buffer {
  std::int64_t gpu_bytes = 0;
  char* shadowed = nullptr;
};

struct ledger {
  std::mutex mutex;
  std::map<cl_mem, tracked_buffer> buffers;
  std::int64_t gpu_bytes = 0;
};

// Made at load: TSan cannot see the guard of a local static in this uninstrumented library.
ledger& books = *new ledger;

bool has_word(std::string_view word) {
  const char* words = std::getenv("SPANWISE_TEST_LAYER");
  return words != nullptr && std::string_view(words).find(word) != std::string_view::npos;
}

std::string real_text(cl_device_id device, cl_device_info name) {
  std::vector<char> text(1 << 14);
  below->clGetDeviceInfo(device, name, text.size() - 1, text.data(), nullptr);
  return text.data();
}

bool is_named(cl_device_id device, std::string_view prefix) {
  return real_text(device, CL_DEVICE_NAME).starts_with(prefix);
}

bool is_shadowing_cpu(cl_device_id device) {
  return has_word("oclgrind-cpu") && is_named(device, "Oclgrind");
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                   cl_device_id* devices, cl_uint* count) {
  std::array<char, 256> name{};
  below->clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
  if (std::string_view(name.data()) != "Intel(R) OpenCL")
    return below->clGetDeviceIDs(platform, type, capacity, devices, count);
  static const std::array both = [&] {
    const std::array<cl_device_partition_property, 4> one_core{CL_DEVICE_PARTITION_BY_COUNTS, 1};
    cl_device_id whole = nullptr;
    cl_device_id part = nullptr;
    below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &whole, nullptr);
    below->clCreateSubDevices(whole, one_core.data(), 1, &part, nullptr);
    return std::array{whole, part};
  }();
  if (count != nullptr) *count = 2;
  std::copy_n(both.begin(), std::min(capacity, 2U), devices);
  return CL_SUCCESS;
}

}  // namespace

bool is_gpu(cl_device_id device) {
  if (std::getenv("SPANWISE_TEST_GPU_ICD") != nullptr) {
    cl_device_type type = 0;
    below->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    return (type & CL_DEVICE_TYPE_GPU) != 0;
  }
  cl_platform_id platform = nullptr;
  below->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                         static_cast<void*>(&platform), nullptr);
  std::array<cl_device_id, 8> siblings{};
  get_devices(platform, CL_DEVICE_TYPE_ALL, 8, siblings.data(), nullptr);
  return device == siblings[1] && !has_word("rig");
}

cl_device_id device_of(cl_context context) {
  std::vector<cl_device_id> devices(8);
  below->clGetContextInfo(context, CL_CONTEXT_DEVICES, 8 * sizeof(cl_device_id),
                          static_cast<void*>(devices.data()), nullptr);
  return devices[0];
}

cl_device_id device_of(cl_command_queue queue) {
  cl_device_id device = nullptr;
  below->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                               static_cast<void*>(&device), nullptr);
  return device;
}

namespace {

struct answer_slot {
  std::size_t capacity;
  void* value;
  std::size_t* size;

  cl_int bytes(const void* from, std::size_t count) const {
    if (size != nullptr) *size = count;
    if (value == nullptr) return CL_SUCCESS;
    if (capacity < count) return CL_INVALID_VALUE;
    std::memcpy(value, from, count);
    return CL_SUCCESS;
  }
  template <class T>
  [[nodiscard]] cl_int number(T answer) const {
    return bytes(&answer, sizeof answer);
  }
  [[nodiscard]] cl_int text(const std::string& answer) const {
    return bytes(answer.c_str(), answer.size() + 1);
  }
};

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t capacity, void* value,
                       std::size_t* size) {
  const answer_slot answer{capacity, value, size};
  const bool gpu = is_gpu(device);
  if (gpu || is_shadowing_cpu(device)) {
    if (name == CL_DEVICE_TYPE)
      return answer.number<cl_device_type>(gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY)
      return answer.number<cl_bool>(gpu ? CL_FALSE : CL_TRUE);
  }
  if (gpu && name == CL_DEVICE_NAME) return answer.text("Test GPU");
  if (gpu && name == CL_DEVICE_GLOBAL_MEM_SIZE)
    return answer.number<cl_ulong>(layer_control::gpu_memory);
  if (gpu && name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    return answer.number<cl_ulong>(layer_control::gpu_largest_buffer);
  if (gpu && name == CL_DEVICE_LOCAL_MEM_SIZE) return answer.number<cl_ulong>(32 << 10);
  if (gpu && has_word("modest-gpu")) {
    if (name == CL_DEVICE_EXTENSIONS) return answer.text("cl_khr_byte_addressable_store");
    if (name == CL_DEVICE_MAX_PARAMETER_SIZE) return answer.number<std::size_t>(256);
  }
  return below->clGetDeviceInfo(device, name, capacity, value, size);
}

cl_mem refuse(cl_int reason, cl_int* status) {
  if (status != nullptr) *status = reason;
  return nullptr;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* status) {
  const auto bytes = static_cast<std::int64_t>(size);
  const bool wraps = (flags & CL_MEM_USE_HOST_PTR) != 0;
  const std::lock_guard lock(books.mutex);
  tracked_buffer tracked;
  std::vector<unsigned char> dirt;
  if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0) {
    control.bytes_pinned += bytes;
  } else if (is_gpu(device_of(context))) {
    if (wraps) return refuse(CL_INVALID_HOST_PTR, status);
    if (bytes > layer_control::gpu_largest_buffer) return refuse(CL_INVALID_BUFFER_SIZE, status);
    if (books.gpu_bytes + bytes > layer_control::gpu_memory)
      return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
    ++control.gpu_buffers_created;
    control.gpu_bytes_allocated += bytes;
    books.gpu_bytes += tracked.gpu_bytes = bytes;
    if (host == nullptr) {
      dirt.assign(size, 0xA5);
      host = dirt.data();
      flags |= CL_MEM_COPY_HOST_PTR;
    }
  } else if (wraps && is_shadowing_cpu(device_of(context))) {
    tracked.shadowed = static_cast<char*>(host);
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  }
  cl_mem created = below->clCreateBuffer(context, flags, size, host, status);
  books.buffers[created] = tracked;
  return created;
}

cl_int release_buffer(cl_mem buffer) {
  const std::lock_guard lock(books.mutex);
  if (const auto entry = books.buffers.extract(buffer)) books.gpu_bytes -= entry.mapped().gpu_bytes;
  return below->clReleaseMemObject(buffer);
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 std::size_t offset, std::size_t size, cl_uint waits, const cl_event* wait_list,
                 cl_event* event, cl_int* status) {
  char* const shadowed = [&] {
    const std::lock_guard lock(books.mutex);
    return books.buffers[buffer].shadowed;
  }();
  if (shadowed != nullptr)
    below->clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, size, shadowed + offset, waits,
                               wait_list, nullptr);
  return below->clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, waits, wait_list,
                                   event, status);
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                    std::size_t size, const void* host, cl_uint waits, const cl_event* wait_list,
                    cl_event* event) {
  control.bytes_uploaded += static_cast<std::int64_t>(size);
  return below->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, waits, wait_list,
                                     event);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                   std::size_t size, void* host, cl_uint waits, const cl_event* wait_list,
                   cl_event* event) {
  control.bytes_downloaded += static_cast<std::int64_t>(size);
  return below->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, waits, wait_list,
                                    event);
}

cl_program create_program(cl_context context, cl_uint count, const char** sources,
                          const std::size_t* lengths, cl_int* status) {
  ++control.sources_given;
  if (!control.break_builds)
    return below->clCreateProgramWithSource(context, count, sources, lengths, status);
  const char* broken = "kernel void broken() { planted_mistake; }";
  return below->clCreateProgramWithSource(context, 1, &broken, nullptr, status);
}

/// The basic device runs a kernel inside the enqueue, on the caller's thread.
template <class Launch>
cl_int run_slowly(Launch launch) {
  cpu_set_t before;
  cpu_set_t second_core;
  CPU_ZERO(&second_core);
  CPU_SET(1, &second_core);
  sched_getaffinity(0, sizeof before, &before);
  sched_setaffinity(0, sizeof second_core, &second_core);
  const auto start = std::chrono::steady_clock::now();
  const cl_int status = launch();
  const auto end = start + (std::chrono::steady_clock::now() - start) * control.slowdown.load();
  while (std::chrono::steady_clock::now() < end) {
  }
  sched_setaffinity(0, sizeof before, &before);
  return status;
}

cl_int launch_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                     const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                     cl_uint waits, const cl_event* wait_list, cl_event* event) {
  const auto launch = [&] {
    return below->clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, waits,
                                         wait_list, event);
  };
  return has_word("rig") && is_named(device_of(queue), "basic") ? run_slowly(launch) : launch();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these names
cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t param_value_size, void* param_value,
                      std::size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer_slot{param_value_size, param_value, param_value_size_ret}
      .number<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch) {
  constexpr cl_uint entries = sizeof table / sizeof(void*);
  if (num_entries < entries) return CL_INVALID_VALUE;
  below = target_dispatch;
  table = *below;
  table.clGetDeviceInfo = get_device_info;
  table.clCreateBuffer = create_buffer;
  table.clReleaseMemObject = release_buffer;
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueWriteBuffer = write_buffer;
  table.clEnqueueReadBuffer = read_buffer;
  table.clCreateProgramWithSource = create_program;
  table.clEnqueueNDRangeKernel = launch_kernel;
  table.clGetDeviceIDs = get_devices;
  add_faults(table);
  *layer_dispatch = &table;
  *num_entries_ret = entries;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
