#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

enum class failure : std::uint8_t {
  refused_call,
  dropped_command,  // A command is accepted but does nothing, and the wait for it fails.
  lost_device       // That call fails, and so does every later one.
};

/// What a program can see of the test layer, and change while it runs.
struct layer_control {
  static constexpr std::int64_t gpu_memory = std::int64_t{32} << 20;
  static constexpr std::int64_t gpu_largest_buffer = gpu_memory / 4;

  std::atomic<bool> break_builds = false;  // Adds a syntax error to every program.
  std::atomic<int> slowdown = 1;           // Of PoCL's basic device.

  std::atomic<int> calls_to_failure = 0;  // The device's call that counts this to 0 fails.
  std::atomic<failure> how = failure::refused_call;
  std::atomic<bool> fails_cpu = false;  // Instead of the GPU.
  std::atomic<bool> is_lost = false;

  std::atomic<std::int64_t> live_objects = 0;
  std::atomic<std::int64_t> sources_given = 0;
  std::atomic<std::int64_t> gpu_buffers_created = 0;
  std::atomic<std::int64_t> gpu_bytes_allocated = 0;
  std::atomic<std::int64_t> bytes_uploaded = 0;
  std::atomic<std::int64_t> bytes_downloaded = 0;
  std::atomic<std::int64_t> bytes_pinned = 0;
};

/// Throws unless the loader has loaded the layer; it ignores a wrong path in silence.
inline layer_control& test_layer() {
  const char* path = std::getenv("OPENCL_LAYERS");
  void* library = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_NOLOAD) : nullptr;
  if (library == nullptr) throw std::runtime_error("the test layer is not loaded");
  return *static_cast<layer_control*>(dlsym(library, "spanwise_layer_control"));
}
