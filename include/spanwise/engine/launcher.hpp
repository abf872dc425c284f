#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "../opencl/context.hpp"
#include "job.hpp"

namespace spanwise::detail {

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

}  // namespace spanwise::detail
