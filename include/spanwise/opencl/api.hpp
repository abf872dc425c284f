#pragma once

// CLHPP's types stand only in the public interface, and every call goes through the C API: what
// CLHPP does on an error depends on macros that belong to the user.

#if defined(CL_HPP_TARGET_OPENCL_VERSION) || defined(CL_HPP_MINIMUM_OPENCL_VERSION)
#include <CL/opencl.hpp>
#else
#pragma push_macro("CL_TARGET_OPENCL_VERSION")
#if defined(CL_TARGET_OPENCL_VERSION) && CL_TARGET_OPENCL_VERSION >= 200
// Some releases of CLHPP do not compile with a minimum of 120 and this target.
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 200
#else
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#include <CL/opencl.hpp>
#undef CL_HPP_TARGET_OPENCL_VERSION
#undef CL_HPP_MINIMUM_OPENCL_VERSION
#pragma pop_macro("CL_TARGET_OPENCL_VERSION")
#endif

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

#include "../core/compiler.hpp"
#include "../core/error.hpp"
#include "../core/exit.hpp"
#include "../core/fork.hpp"

namespace spanwise::detail {

inline std::string status_name(cl_int status) {
#define SPANWISE_STATUS(name) \
  case name: return #name;
  switch (status) {
    SPANWISE_STATUS(CL_DEVICE_NOT_AVAILABLE)
    SPANWISE_STATUS(CL_COMPILER_NOT_AVAILABLE)
    SPANWISE_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    SPANWISE_STATUS(CL_OUT_OF_RESOURCES)
    SPANWISE_STATUS(CL_OUT_OF_HOST_MEMORY)
    SPANWISE_STATUS(CL_BUILD_PROGRAM_FAILURE)
    SPANWISE_STATUS(CL_MAP_FAILURE)
    SPANWISE_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    SPANWISE_STATUS(CL_DEVICE_PARTITION_FAILED)
    SPANWISE_STATUS(CL_INVALID_VALUE)
    SPANWISE_STATUS(CL_INVALID_CONTEXT)
    SPANWISE_STATUS(CL_INVALID_COMMAND_QUEUE)
    SPANWISE_STATUS(CL_INVALID_MEM_OBJECT)
    SPANWISE_STATUS(CL_INVALID_BUILD_OPTIONS)
    SPANWISE_STATUS(CL_INVALID_KERNEL_NAME)
    SPANWISE_STATUS(CL_INVALID_ARG_SIZE)
    SPANWISE_STATUS(CL_INVALID_WORK_GROUP_SIZE)
    SPANWISE_STATUS(CL_INVALID_WORK_ITEM_SIZE)
    SPANWISE_STATUS(CL_INVALID_OPERATION)
    SPANWISE_STATUS(CL_INVALID_BUFFER_SIZE)
    default: return text("OpenCL status ", status);
  }
#undef SPANWISE_STATUS
}

/// Must precede this library's first call into OpenCL.
inline void start_opencl() {
  started_opencl = true;
  stay_loaded();
}

/// The way into one device's driver.
struct driver {
  std::string device_name = "the OpenCL loader";
  bool single_threaded = false;  // It crashes when two threads are inside it.

  [[nodiscard]] std::unique_lock<std::recursive_mutex> enter() const {
    if (!single_threaded) return {};
    return std::unique_lock(immortal<std::recursive_mutex>());
  }

  void require_own_process() const {
    if (inherited_opencl.load(std::memory_order_relaxed)) {
      throw no_device(text("use sw::host or sw::automatic after fork: ", device_name,
                           " belongs to the parent process"));
    }
  }

  void check(cl_int status, std::string_view action) const {
    if (status != CL_SUCCESS) fail(status, action);
  }

  [[noreturn]] SPANWISE_NOINLINE void fail(cl_int status, std::string_view action) const {
    throw device_error(text(action, " failed on ", device_name, ": ", status_name(status)));
  }

  /// Calls a function that returns its status.
  template <class Function, class... Arguments>
  void call(std::string_view action, Function function, Arguments... arguments) const {
    const auto lock = enter();
    check(function(arguments...), action);
  }

  /// Calls a function whose last parameter receives its status.
  template <class Function, class... Arguments>
  auto create(std::string_view action, Function function, Arguments... arguments) const {
    const auto lock = enter();
    cl_int status = CL_SUCCESS;
    auto* const created = function(arguments..., &status);
    check(status, action);
    return created;
  }

  /// Calls one of the clGet...Info functions.
  template <class T, class Function, class... Arguments>
  T query(Function function, Arguments... arguments) const {
    T answer{};
    if constexpr (std::same_as<T, std::string>) {
      std::size_t size = 0;
      call("a query", function, arguments..., std::size_t{0}, nullptr, &size);
      answer.resize(size);
      if (size > 0) call("a query", function, arguments..., size, answer.data(), nullptr);
      answer.erase(answer.find_last_not_of(std::string_view(" \0", 2)) + 1);
    } else {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle
      call("a query", function, arguments..., sizeof answer, static_cast<void*>(&answer), nullptr);
    }
    return answer;
  }
};

inline void release(cl_mem handle) { clReleaseMemObject(handle); }
inline void release(cl_kernel handle) { clReleaseKernel(handle); }
inline void release(cl_program handle) { clReleaseProgram(handle); }
inline void release(cl_command_queue handle) { clReleaseCommandQueue(handle); }
inline void release(cl_context handle) { clReleaseContext(handle); }

/// An OpenCL object that is released under its driver's lock.
template <class Handle>
class owned {
 public:
  owned() = default;
  owned(const driver& owner, Handle adopted) : handle_(adopted, {&owner}) {}

  [[nodiscard]] Handle get() const { return handle_.get(); }

 private:
  struct releaser {
    const driver* owner;
    void operator()(Handle handle) const {
      if (has_left_drivers()) return;
      const auto lock = owner->enter();
      release(handle);
    }
  };

  std::unique_ptr<std::remove_pointer_t<Handle>, releaser> handle_{nullptr, {nullptr}};
};

}  // namespace spanwise::detail
