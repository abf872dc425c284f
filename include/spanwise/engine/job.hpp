#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "../core/options.hpp"
#include "../memory/validation.hpp"
#include "../opencl/device.hpp"

namespace spanwise::detail {

/// One engine of a policy.
struct engine_spec {
  device_state* device = nullptr;    // Null for host threads.
  cl_command_queue queue = nullptr;  // The user's own.
  int threads = 0;                   // 0 for all cores.
  bool fast_math = false;
  std::int64_t work_group = 0;  // 0 leaves the choice to the library.

  [[nodiscard]] std::string name() const {
    return device != nullptr ? device->properties.device_name : "host";
  }
  [[nodiscard]] bool uses_host_cores() const {
    return device == nullptr || device->properties.is_host_cpu();
  }

  /// The build option for fast math, or else for correct rounding.
  [[nodiscard]] const char* rounding_option() const {
    if (fast_math) return " -cl-fast-relaxed-math";
    return device->properties.rounds_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "";
  }

  friend bool operator==(const engine_spec&, const engine_spec&) = default;
};

inline bool has_device(std::span<const engine_spec> team) {
  return std::ranges::any_of(team,
                             [](const engine_spec& engine) { return engine.device != nullptr; });
}

/// The unit of chunks for `count` indices: a power of two, fine enough for very unequal engines,
/// and coarse enough to keep vectors and cache lines whole.
constexpr std::int64_t grain_for(std::int64_t count) {
  const std::int64_t coarse = std::min<std::int64_t>(64, floor_power_of_two(count / 256));
  return std::clamp<std::int64_t>(floor_power_of_two(count / 16384), coarse, 4096);
}

class compiled_body;
class launcher;
class solo_steps;

/// The latest body of one type of job, which spares most calls the search for it.
using body_hint = std::atomic<compiled_body*>;

struct recording_of_job {
  const tape& recorded;
  compiled_body& body;
};

/// Receives a reduction's values, one for each `tile` indices from `first`.
class tile_sink {
 public:
  virtual void add_tiles(std::int64_t first, std::int64_t tile, const std::byte* values,
                         std::int64_t count) = 0;

 protected:
  ~tile_sink() = default;
};

/// A range of indices to run, with all that engines need to know about it.
class job {
 public:
  job() = default;
  job(const job&) = delete;
  job& operator=(const job&) = delete;
  virtual ~job() = default;

  /// Many threads call this at once, with separate chunks.
  virtual void run_on_host(interval chunk) = 0;

  /// Finds out exactly how each argument is used, if the job can run on a device at all. It must
  /// precede `launcher_for`.
  virtual void inspect() = 0;

  virtual std::unique_ptr<launcher> launcher_for(const engine_spec& spec) = 0;

  /// Null, unless the job is more than chunks that may run in any order.
  virtual solo_steps* solo() { return nullptr; }

  /// Says that sharing the job between engines cannot pay.
  void keep_whole() {
    unit = std::max<std::int64_t>(space.count(), 1);
    runs_alone = true;
  }

  /// About what `inspect` takes, which a call on the host alone is spared.
  [[nodiscard]] virtual double recording_seconds() const { return 0; }

  virtual void check_lengths() const {
    for (const argument& each : arguments) check_length(each, space);
  }

  /// The unit of the scheduler's chunks.
  [[nodiscard]] std::int64_t grain() const { return unit * grain_for(space.count() / unit); }

  shape space;
  grid_place in_grid;
  std::span<argument> arguments;
  bool checked = true;
  bool runs_on_host = true;
  bool runs_alone = false;
  bool shuns_cpu_device = false;  // Host threads are always faster.
  std::int64_t unit = 1;          // Every launch is a multiple of it.
  std::size_t whole_buffer_alignment =
      0;  // If not 0, each buffer must start with element 0, so aligned.

  // What the report should hear of the job's own preparations.
  int builds = 0;
  traffic moved_before;
  std::vector<std::string> notes;
};

}  // namespace spanwise::detail
