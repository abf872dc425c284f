#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "../codegen/source.hpp"
#include "launcher.hpp"

namespace spanwise::detail {

inline target target_for(const engine_spec& spec) {
  const device_properties& device = spec.device->properties;
  return {.is_cpu = device.is_cpu && !device.is_gpu,
          .has_ptx = device.has_ptx,
          .has_shuffles = device.has_ptx && spec.work_group % 32 == 0,
          .has_wide_vectors = device.is_pocl_cpu && device.has_double && device.rounds_division,
          .has_wide_registers = device.native_floats >= 16,
          .has_double = device.has_double,
          .divides_in_double = !device.rounds_division && device.has_double && !spec.fast_math,
          .truncates_to_minus_zero = device.platform_name == "Intel(R) OpenCL" && !spec.fast_math,
          .fast_math = spec.fast_math,
          .max_group = floor_power_of_two(
              std::min(spec.work_group > 0 ? spec.work_group : max_count, device.max_group)),
          .local_memory = device.local_memory,
          .parameter_bytes = device.parameter_bytes};
}

inline std::string build_options_for(const engine_spec& spec) {
  // Oclgrind cannot run all that its own optimiser and inliner emit.
  return text("-cl-std=CL1.2 -w", spec.rounding_option(),
              spec.device->properties.is_oclgrind ? " -cl-opt-disable -DSW_FUNCTION=static" : "");
}

/// Whether segments are few enough to look at, long enough to occupy a group each, and so even that
/// this fills the device.
inline bool suits_groups(const job& work, const device_properties& device,
                         std::int64_t widest_tile) {
  const argument& offsets = work.arguments[0];
  const std::int64_t count = work.space.count();
  const std::int64_t values = work.arguments[1].data.size;
  const std::int64_t groups = 2 * std::int64_t{device.compute_units};
  if (count < groups || count > 8192 || values < 2048 * count) return false;
  if (offsets.data.resident != nullptr && !offsets.data.resident->is_on_host()) return false;
  return offsets.longest_run(offsets.data.host(), count, values) <=
         std::min(widest_tile, values / groups);
}

/// All that has been derived from one structure of recording. It lasts as long as the process.
class compiled_body {
 public:
  struct variant {
    device_state* device;
    target shape;
    generated_source source;
    std::atomic<device_kernel*> kernel = nullptr;
  };

  explicit compiled_body(const structure& recorded) : facts(recorded) {}

  static compiled_body& of(const structure& recorded, body_hint& latest) {
    if (compiled_body* const likely = latest; likely != nullptr && *likely->key_ == recorded)
      return *likely;
    auto& known = immortal<registry>();
    const std::lock_guard lock(known.mutex);
    const auto [found, is_new] = known.bodies.try_emplace(recorded, recorded);
    if (is_new) found->second.key_ = &found->first;
    return *(latest = &found->second);
  }

  /// Adds one to `builds` if it had to compile.
  const variant& built_for(const engine_spec& spec, const job& work, int& builds) {
    target shape = target_for(spec);
    if (facts.kind == skeleton_kind::segments && !shape.is_cpu) {
      shape.group_per_segment =
          suits_groups(work, spec.device->properties, source_for(spec, shape).source.widest_tile());
    }
    if (facts.kind == skeleton_kind::scan && shape.has_shuffles && work.space.count() <= 1 << 20)
      shape.tile_divisor = work.space.count() <= 1 << 18 ? 4 : 2;
    variant& found = source_for(spec, shape);
    if (found.kernel == nullptr) {
      const int registers = found.source.registers;
      found.kernel = &spec.device->open().programs.kernel(
          found.source.text,
          text(build_options_for(spec),
               registers > 0 ? text(" -cl-nv-maxrregcount=", registers) : ""),
          "sw_main", builds);
    }
    return found;
  }

  const analysis facts;

 private:
  struct hash {
    std::size_t operator()(const structure& recorded) const {
      static_assert(std::has_unique_object_representations_v<node>);
      return std::hash<std::string_view>{}({reinterpret_cast<const char*>(recorded.nodes.data()),
                                            recorded.nodes.size() * sizeof(node)});
    }
  };

  struct registry {
    std::mutex& mutex = fork_safe_mutexes<registry>::next();
    std::unordered_map<structure, compiled_body, hash> bodies;
  };

  variant& source_for(const engine_spec& spec, const target& shape) {
    const std::lock_guard lock(mutex_);
    for (variant& each : variants_) {
      if (each.device == spec.device && each.shape == shape) return each;
    }
    if (facts.has_double && !shape.has_double) {
      throw body_error(
          text("use float, and write literals as 0.5f, or choose another device: the body computes "
               "in double, which ",
               spec.name(), " lacks (cl_khr_fp64)"));
    }
    generated_source source = source_writer(facts, shape).write();
    variant& added = variants_.emplace_back();
    added.device = spec.device;
    added.shape = shape;
    added.source = std::move(source);
    return added;
  }

  const structure* key_ = nullptr;
  std::mutex mutex_;
  std::list<variant> variants_;
};

}  // namespace spanwise::detail
