#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

/// What a program can see of the test layer, and change while it runs.
struct layer_control {
  static constexpr std::int64_t gpu_memory = std::int64_t{32} << 20;
  static constexpr std::int64_t gpu_largest_buffer = gpu_memory / 4;

  std::atomic<bool> break_builds = false;    // Adds a syntax error to every program.
  std::atomic<int> launches_to_failure = 0;  // The GPU's launch that counts this to 0 fails.
  std::atomic<int> slowdown = 1;             // Of PoCL's basic device.

  std::atomic<std::int64_t> gpu_buffers_created = 0;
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
