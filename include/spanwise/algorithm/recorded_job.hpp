#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "../policy/policy.hpp"
#include "../trace/adaptor.hpp"
#include "../trace/functions.hpp"

namespace spanwise::detail {

template <class Job>
inline body_hint latest_of = nullptr;

/// A job whose device code comes from a recording.
class recorded_job : public job {
 public:
  void inspect() final;
  std::unique_ptr<launcher> launcher_for(const engine_spec& spec) final;

  [[nodiscard]] double recording_seconds() const final {
    return 20e-9 * static_cast<double>(tape_.nodes.size());
  }

 protected:
  /// `latest` is null if the job cannot be recorded.
  explicit recorded_job(body_hint* latest) : latest_(latest) {}

  [[nodiscard]] recording_of_job latest_recording() { return {tape_, *compiled_}; }

  void inspect_again() {
    compiled_ = nullptr;
    inspect();
  }

 private:
  virtual void record(tape& output) = 0;
  virtual tile_sink* sink() { return nullptr; }

  body_hint* latest_;
  tape tape_;
  compiled_body* compiled_ = nullptr;
};

/// What has been learned about a body, under whichever policy it ran.
template <class... Identity>
kernel_history& history_of() {
  static kernel_history& history = new_history();
  return history;
}

}  // namespace spanwise::detail
