#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "job.hpp"

namespace spanwise::detail {

class workspace;

/// The commands that run all of a job on one device. Making them builds their programs.
class device_steps {
 public:
  device_steps() = default;
  device_steps(const device_steps&) = delete;
  device_steps& operator=(const device_steps&) = delete;
  virtual ~device_steps() = default;

  virtual void run() = 0;
};

/// A job that one engine runs whole. Its `run_on_host` gets the whole range too.
class solo_steps {
 public:
  /// Null if the device has no room for it.
  virtual std::unique_ptr<device_steps> prepare_on(workspace& space) = 0;

  /// Forgets a run that failed.
  virtual void restart() {}

  /// What it has written of argument k, if that is appended to.
  [[nodiscard]] virtual interval appended(std::size_t /*k*/) const { return {}; }

  int threads = 1;  // For `run_on_host`.

 protected:
  ~solo_steps() = default;
};

/// A scan, which runs in pieces. Each starts from the total of the last.
class scan_steps : public solo_steps {
 public:
  /// Counts within a piece have 32 bits.
  static constexpr std::int64_t longest_piece = std::int64_t{1} << 30;

  /// Records the job for this piece. Returns false if the latest recording was for it too.
  virtual bool record_piece(interval piece) = 0;
  [[nodiscard]] virtual recording_of_job recording() = 0;
  [[nodiscard]] virtual bool is_seeded() const = 0;

  /// Takes the scan through the end of a piece, and updates `counted`.
  virtual void carry_on(const std::byte* total) = 0;

  std::int64_t counted = 0;  // Indices before the current piece that the job has counted.

 protected:
  ~scan_steps() = default;
};

/// What a piece appends to an output, given the counts before and after it.
inline interval appended_by(const argument& of, interval piece, interval counts) {
  if (of.appends == appending::uncounted)
    return of.clip({piece.first - counts.first, piece.last - counts.last});
  return of.clip({counts.first - (of.appends == appending::revised ? 1 : 0), counts.last});
}

// Each of these is null if the device has no room.
std::unique_ptr<device_steps> prepare_scan(workspace& space, job& work, scan_steps& steps);
std::unique_ptr<device_steps> prepare_radix_sort(workspace& space, const job& work, scalar_type key,
                                                 bool descending);

/// A sort is of argument 0, with any values. A merge is of arguments 0 and 1 into argument 2.
enum class ordering_task : std::uint8_t { sort, merge };

std::unique_ptr<device_steps> prepare_merges(workspace& space, const job& work,
                                             const recording_of_job& comparator,
                                             ordering_task task);

}  // namespace spanwise::detail
