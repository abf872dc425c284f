#pragma once

#include <algorithm>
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

/// Where a launch finds one argument.
struct binding {
  cl_mem memory = nullptr;
  std::int64_t offset = 0;  // The byte at which the first held element lies.
  interval held;
  std::int64_t copies = 0;  // For accumulate.
};

/// Runs parts of one job on one device. Several lanes may use it at once.
class launcher {
 public:
  launcher() = default;
  launcher(const launcher&) = delete;
  launcher& operator=(const launcher&) = delete;
  virtual ~launcher() = default;

  /// How many indices from the front of `rest` one launch can take.
  [[nodiscard]] virtual std::int64_t longest(interval rest) const = 0;

  /// Whether the kernel loses nothing by reaching across the bus for its data.
  [[nodiscard]] virtual bool reads_each_byte_once() const { return false; }

  /// Enqueues the work. `cores` limits a CPU device; 0 does not.
  virtual void start(lane& used, interval piece, std::span<const binding> bindings, int cores) = 0;

  /// Takes the results, once the lane is done. Throws what the body threw.
  virtual void collect(lane& used, interval piece) = 0;

  /// Whether `collect` hands something to the job, and so must see each index only once.
  [[nodiscard]] virtual bool has_results() const { return true; }

  [[nodiscard]] virtual const std::string& source() const = 0;

  int builds = 0;
};

inline void launch_and_wait(const engine_spec& spec, launcher& kernel, interval piece,
                            std::span<const binding> bindings, int cores) {
  const auto used = spec.device->open().lanes.take(false, spec.queue);
  kernel.start(*used, piece, bindings, cores);
  used->commands.wait();
  kernel.collect(*used, piece);
}

/// The unit of chunks for `count` indices: a power of two, fine enough for very unequal engines,
/// and coarse enough to keep vectors and cache lines whole.
constexpr std::int64_t grain_for(std::int64_t count) {
  const std::int64_t coarse = std::min<std::int64_t>(64, floor_power_of_two(count / 256));
  return std::clamp<std::int64_t>(floor_power_of_two(count / 16384), coarse, 4096);
}

class engine;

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
  virtual std::unique_ptr<engine> own_engine(const engine_spec& spec);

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

/// Whether other engines may take over from one that fails.
enum class failover : std::uint8_t { none, allowed };

/// One thing that runs chunks of a job. It lives for one call.
class engine {
 public:
  engine() = default;
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  virtual ~engine() = default;

  /// Builds and allocates. It changes none of the user's data.
  virtual void prepare() = 0;

  virtual void run(interval chunk) = 0;

  /// Hands over what it kept to itself, once every engine has run its last chunk.
  virtual void finish() = 0;

  /// After a `device_error`: changes `completed`, its chunks before the failure, to the indices
  /// whose effects stay. Returns false if other engines cannot run the rest exactly once.
  virtual bool salvage(interval_set& /*completed*/) { return false; }

  /// Whether threads copy host data to it while it runs.
  [[nodiscard]] virtual bool streams() const { return false; }

  virtual void describe(spanwise::report& /*to*/) const {}

  int cores = allowed_cores;  // The host cores that it may use; 0 for all.
  traffic moved;
};

inline std::unique_ptr<engine> job::own_engine(const engine_spec& /*spec*/) { return nullptr; }

}  // namespace spanwise::detail
