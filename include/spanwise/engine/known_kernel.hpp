#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "../source/files.hpp"
#include "kernel.hpp"
#include "launcher.hpp"
#include "signature.hpp"

namespace spanwise::detail {

/// All that is known of one kernel of one source with one set of options. It lasts as long as the
/// process, so a `sw::kernel` that is made again finds its programs.
class known_kernel {
 public:
  struct variant {
    std::string source;
    device_kernel* kernel;
    bool is_from_source = false;
  };

  known_kernel(std::string expanded, const std::string& options, std::string kernel_name)
      : name(std::move(kernel_name)),
        survey(expanded, options, name),
        source_(std::move(expanded)),
        options_(options + "-w -cl-kernel-arg-info"),
        kept_(is_self_contained() ? lifetime::on_disk : lifetime::this_process) {}

  static known_kernel& of(const std::string& expanded, const std::string& options,
                          const std::string& name) {
    struct registry {
      std::mutex mutex;
      std::map<std::tuple<std::string, std::string, std::string>, known_kernel> kernels;
    };
    auto& known = immortal<registry>();
    const std::lock_guard lock(known.mutex);
    return known.kernels.try_emplace({expanded, options, name}, expanded, options, name)
        .first->second;
  }

  /// The kernel with `prelude` before its source. Adds one to `builds` if it had to compile.
  const variant& built_for(const engine_spec& spec, const std::string& prelude, int& builds) {
    spec.device->properties.require_own_process();
    std::tuple key(spec.device, spec.fast_math, prelude);
    std::unique_lock lock(mutex_);
    if (const auto found = variants_.find(key); found != variants_.end()) return found->second;
    lock.unlock();
    const bool same_bits = !spec.fast_math && options_.find(same_bits_option) != std::string::npos;
    variant made{text(same_bits ? "#pragma OPENCL FP_CONTRACT OFF\n" : "", prelude, source_),
                 nullptr};
    const int builds_before = builds;
    try {
      made.kernel = &spec.device->open().programs.kernel(
          made.source, options_ + (same_bits || spec.fast_math ? spec.rounding_option() : ""), name,
          builds, kept_);
    } catch (const build_error& failure) {
      throw build_error(spec.name(), with_file_positions(failure.log(), made.source), made.source);
    }
    made.is_from_source = builds > builds_before;
    lock.lock();
    return variants_.try_emplace(std::move(key), std::move(made)).first->second;
  }

  /// `built` is any variant, on `device`.
  const signature& parameters(context& device, const variant& built, int& builds) {
    const std::lock_guard lock(mutex_);
    if (signature_) return *signature_;
    // A program from a binary need not know its parameters, so they are kept beside it.
    const std::string key = text("parameters of ", name, "\n", device.device.compiler,
                                 options_.size(), " ", options_, source_);
    const bool is_kept = kept_ == lifetime::on_disk;
    if (const auto stored = is_kept ? disk_cache::of_user().load(key) : std::nullopt)
      return signature_.emplace(signature_from_text(*stored));

    signature read = read_signature(
        device.device,
        built.is_from_source
            ? *built.kernel
            : device.programs.kernel(source_, options_, name, builds, lifetime::this_process));
    resolve_types(read, device, source_, options_, builds);
    if (is_kept) disk_cache::of_user().store(key, signature_as_text(read));
    return signature_.emplace(std::move(read));
  }

  const std::string name;
  const kernel_survey survey;

 private:
  /// Not if the compiler may still read a file, or the clock, that the cache's key does not cover.
  [[nodiscard]] bool is_self_contained() const {
    const std::vector<token> tokens = tokenize(source_);
    const auto looks_outside = [](const token& word) {
      return word == "include" || word == "__has_include" || word == "__DATE__" ||
             word == "__TIME__";
    };
    return std::ranges::none_of(tokens, looks_outside) &&
           options_.find("-include") == std::string::npos;
  }

  std::string source_;
  std::string options_;
  lifetime kept_;
  std::mutex mutex_;
  std::map<std::tuple<device_state*, bool, std::string>, variant> variants_;
  std::optional<signature> signature_;
};

}  // namespace spanwise::detail
