// The half of the test layer that makes a chosen OpenCL call fail.

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <set>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "layer.hpp"

template <class Handle>
static cl_device_id device_through_context(Handle handle, auto query, cl_uint name) {
  cl_context context = nullptr;
  query(handle, name, sizeof(cl_context), static_cast<void*>(&context), nullptr);
  return device_of(context);
}

static cl_device_id device_of(cl_program program) {
  return device_through_context(program, below->clGetProgramInfo, CL_PROGRAM_CONTEXT);
}

static cl_device_id device_of(cl_kernel kernel) {
  return device_through_context(kernel, below->clGetKernelInfo, CL_KERNEL_CONTEXT);
}

namespace {

enum class role : std::uint8_t { plain, creates, enqueues, waits, releases };

/// Commands that were accepted and then dropped. Without an event the library counts on NVIDIA's
/// way: the queue runs nothing more, and `clFinish` fails.
struct dropped_commands {
  std::mutex mutex;
  std::set<cl_event> events;
  std::set<cl_command_queue> halted;
};

dropped_commands& dropped = *new dropped_commands;

template <class First, class... Rest>
cl_device_id device_in(First first, Rest... rest) {
  const std::tuple others(rest...);
  if constexpr (std::is_same_v<First, const cl_context_properties*>) {
    return *std::get<1>(others);
  } else if constexpr (std::is_same_v<First, cl_uint>) {
    return device_through_context(*std::get<0>(others), below->clGetEventInfo, CL_EVENT_CONTEXT);
  } else {
    return device_of(first);
  }
}

template <class... Arguments>
bool should_fail(Arguments... arguments) {
  if (control.calls_to_failure <= 0 && !control.is_lost) return false;
  if (is_gpu(device_in(arguments...)) == control.fails_cpu) return false;
  if (control.is_lost) return true;
  if (control.calls_to_failure.fetch_sub(1) != 1) return false;
  if (control.how == failure::lost_device) control.is_lost = true;
  return true;
}

bool waits_for_dropped(cl_uint count, const cl_event* events) {
  const std::lock_guard lock(dropped.mutex);
  return std::any_of(events, events + count,
                     [](cl_event event) { return dropped.events.contains(event); });
}
bool waits_for_dropped(cl_command_queue finished) {
  const std::lock_guard lock(dropped.mutex);
  return dropped.halted.erase(finished) > 0;
}

bool is_halted(cl_command_queue queue) {
  const std::lock_guard lock(dropped.mutex);
  return dropped.halted.contains(queue);
}

cl_int drop(cl_command_queue queue, cl_event* event) {
  const std::lock_guard lock(dropped.mutex);
  if (event == nullptr) {
    dropped.halted.insert(queue);
    return CL_SUCCESS;
  }
  below->clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
  ++control.live_objects;
  dropped.events.insert(*event);
  return CL_SUCCESS;
}

template <auto Entry, role Role, class Function>
struct hook;

template <auto Entry, role Role, class Result, class... Parameters>
struct hook<Entry, Role, Result (*)(Parameters...)> {
  static inline Result (*next)(Parameters...) = nullptr;

  static Result call(Parameters... parameters) {
    const std::tuple given(parameters...);
    if constexpr (Role == role::releases) {
      --control.live_objects;
      if constexpr ((std::is_same_v<Parameters, cl_event> && ...)) {
        const std::lock_guard lock(dropped.mutex);
        dropped.events.erase(parameters...);
      }
      return next(parameters...);
    } else if constexpr (Role == role::waits) {
      // Not even a lost device goes on using host memory after it has reported an error.
      const cl_int status = next(parameters...);
      return waits_for_dropped(parameters...) || should_fail(parameters...)
                 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                 : status;
    } else {
      if (should_fail(parameters...)) return fail(given);
      if constexpr (Role == role::enqueues && !std::is_pointer_v<Result>) {
        if (is_halted(std::get<0>(given))) return CL_SUCCESS;
      }
      const Result result = next(parameters...);
      if constexpr (Role == role::creates) control.live_objects += result != nullptr;
      if constexpr (Role == role::enqueues)
        control.live_objects += std::get<cl_event*>(given) != nullptr;
      return result;
    }
  }

  static Result fail(const std::tuple<Parameters...>& given) {
    if constexpr (std::is_pointer_v<Result>) {
      *std::get<sizeof...(Parameters) - 1>(given) = CL_MEM_OBJECT_ALLOCATION_FAILURE;
      return nullptr;
    } else {
      if constexpr (Role == role::enqueues) {
        if (control.how == failure::dropped_command)
          return drop(std::get<0>(given), std::get<cl_event*>(given));
      }
      return CL_OUT_OF_RESOURCES;
    }
  }
};

template <role Role, auto... Entries>
void install(cl_icd_dispatch& table) {
  const auto one = [&]<auto Entry>(std::integral_constant<decltype(Entry), Entry> /*entry*/) {
    using hooked = hook<Entry, Role, std::remove_reference_t<decltype(table.*Entry)>>;
    hooked::next = table.*Entry;
    table.*Entry = hooked::call;
  };
  (one(std::integral_constant<decltype(Entries), Entries>{}), ...);
}

/// NVIDIA's way to pin memory is not in the table.
void* find_extension(cl_platform_id platform, const char* name) {
  using create = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  using hooked = hook<find_extension, role::creates, create>;
  void* const found = below->clGetExtensionFunctionAddressForPlatform(platform, name);
  if (found == nullptr || std::string_view(name) != "clCreateBufferNV") return found;
  hooked::next = reinterpret_cast<create>(found);
  return reinterpret_cast<void*>(hooked::call);
}

}  // namespace

void add_faults(cl_icd_dispatch& table) {
  table.clGetExtensionFunctionAddressForPlatform = find_extension;
  using api = cl_icd_dispatch;
  install<role::creates, &api::clCreateContext, &api::clCreateCommandQueue, &api::clCreateBuffer,
          &api::clCreateProgramWithSource, &api::clCreateProgramWithBinary, &api::clCreateKernel>(
      table);
  install<role::enqueues, &api::clEnqueueWriteBuffer, &api::clEnqueueReadBuffer,
          &api::clEnqueueCopyBuffer, &api::clEnqueueFillBuffer, &api::clEnqueueNDRangeKernel,
          &api::clEnqueueMapBuffer, &api::clEnqueueUnmapMemObject>(table);
  install<role::plain, &api::clBuildProgram, &api::clGetProgramInfo, &api::clGetKernelInfo,
          &api::clGetKernelArgInfo, &api::clGetKernelWorkGroupInfo, &api::clSetKernelArg,
          &api::clFlush>(table);
  install<role::waits, &api::clWaitForEvents, &api::clFinish>(table);
  install<role::releases, &api::clReleaseContext, &api::clReleaseCommandQueue,
          &api::clReleaseMemObject, &api::clReleaseProgram, &api::clReleaseKernel,
          &api::clReleaseEvent>(table);
}
