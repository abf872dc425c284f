#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

#include "../core/compiler.hpp"
#include "../core/error.hpp"
#include "../core/function_ref.hpp"
#include "tape.hpp"

namespace spanwise::detail {

inline constexpr std::size_t max_recorded_operations = std::size_t{1} << 17;
inline constexpr std::size_t max_recording_steps = std::size_t{1} << 26;

/// The state of one recorded scalar: the node it holds, and its place among the live variables.
/// A cell that stands for memory, or for one of several variables, has no such place, and `node` is
/// the element's index.
struct cell {
  static constexpr std::int32_t in_memory = -1;

  node_id node = no_node;
  std::int32_t slot = in_memory;
  std::uint32_t leaf = 0;
  std::uint16_t argument = 0;
  std::byte* choices = nullptr;  // The first of `argument` cells that lie `leaf` bytes apart.
};

/// Writes the tape while a body runs with recorded values. A body runs many times; whatever it
/// does a second time is compared with the tape instead of being added.
class recorder {
 public:
  explicit recorder(tape& output) : tape_(output), outer_(std::exchange(current_, this)) {
    tape_.nodes.reserve(512);
    live_.reserve(64);
    tape_.uniforms.reserve(16);
  }
  recorder(const recorder&) = delete;
  recorder& operator=(const recorder&) = delete;
  ~recorder() { current_ = outer_; }

  static recorder* active() { return current_; }

  static recorder& current() {
    if (current_ == nullptr) throw body_error("a recorded value cannot be used outside its body");
    return *current_;
  }

  /// Names the closure whose members may be told apart by address.
  void set_closure(const void* closure, std::size_t size) {
    closure_ = static_cast<const char*>(closure);
    captures_.assign(size > 1 ? size : 0, no_node);
  }

  [[nodiscard]] const char* closure() const { return closure_; }

  SPANWISE_NOINLINE node_id emit(operation op, scalar_type type, node_id a = no_node,
                                 node_id b = no_node, node_id c = no_node,
                                 std::uint64_t immediate = 0, std::uint16_t argument = 0) {
    ++steps_;
    // Field by field: reading a new node back whole would stall.
    if (replaying()) {
      const node& seen = tape_.nodes[cursor_];
      if (seen.op != op || seen.type != type || seen.argument != argument ||
          seen.operands[0] != a || seen.operands[1] != b || seen.operands[2] != c ||
          seen.immediate != immediate)
        refuse_impure();
    } else {
      if (cursor_ == max_recorded_operations) refuse_unrolling();
      tape_.nodes.emplace_back() = {op, type, argument, {a, b, c}, immediate};
    }
    return static_cast<node_id>(cursor_++);
  }

  node_id emit(const node& next) {
    const auto [a, b, c] = next.operands;
    return emit(next.op, next.type, a, b, c, next.immediate, next.argument);
  }

  /// Adds `code`, whose first nodes stand for `inputs`, outside a replay. Returns what it has added
  /// to the number of each other node.
  SPANWISE_NOINLINE node_id splice(std::span<const node> code, std::span<const node_id> inputs) {
    const auto count = static_cast<node_id>(inputs.size());
    const node_id shift = static_cast<node_id>(cursor_) - count;
    if (replaying()) refuse_impure();
    if (cursor_ + code.size() > max_recorded_operations) refuse_unrolling();
    spend(code.size());
    tape_.nodes.insert(tape_.nodes.end(), code.begin() + count, code.end());
    for (node& added : std::span(tape_.nodes).subspan(std::exchange(cursor_, tape_.nodes.size()))) {
      for (node_id& id : added.operands) {
        if (id != no_node) id = id < count ? inputs[static_cast<std::size_t>(id)] : id + shift;
      }
    }
    return shift;
  }

  /// A host value. Only one that the C++ compiler has proved constant may enter the source.
  SPANWISE_NOINLINE node_id host_value(scalar_type type, std::uint64_t bits, bool is_literal,
                                       std::ptrdiff_t in_closure = -1) {
    if (replaying()) {
      const node& seen = tape_.nodes[cursor_];
      const bool same = seen.op == operation::uniform
                            ? tape_.uniforms[seen.immediate] == bits
                            : seen.op == operation::constant && seen.immediate == bits;
      if (!same || seen.type != type) refuse_impure();
      return static_cast<node_id>(cursor_++);
    }
    if (is_literal) return emit({.op = operation::constant, .type = type, .immediate = bits});

    const auto offset = static_cast<std::size_t>(in_closure);
    if (offset < captures_.size()) {
      if (captures_[offset] != no_node) {
        const node earlier = at(captures_[offset]);
        if (earlier.type == type && tape_.uniforms[earlier.immediate] == bits) return emit(earlier);
      }
      captures_[offset] = static_cast<node_id>(cursor_);
    }
    tape_.uniforms.push_back(bits);
    return emit({.op = operation::uniform, .type = type, .immediate = tape_.uniforms.size() - 1});
  }

  /// Ends the current path with the exception that is being handled.
  void raise() {
    if (refusal_) std::rethrow_exception(refusal_);
    if (!replaying()) tape_.exceptions.push_back(std::current_exception());
    const node_id number =
        emit(operation::constant, scalar_type::i64, no_node, no_node, no_node,
             replaying() ? tape_.nodes[cursor_].immediate : tape_.exceptions.size() - 1);
    emit(operation::require, scalar_type::none, host_value(scalar_type::boolean, 0, true), number,
         number, static_cast<std::uint64_t>(fault::thrown));
  }

  SPANWISE_NOINLINE void enlist(cell& variable, node_id held) {
    if (live_.size() == max_recorded_operations) refuse_unrolling();
    variable.node = held;
    variable.slot = static_cast<std::int32_t>(live_.size());
    live_.push_back(&variable);
  }

  SPANWISE_NOINLINE static void discharge(const cell& variable) noexcept {
    if (current_ == nullptr) return;
    std::vector<cell*>& live = current_->live_;
    const auto slot = static_cast<std::size_t>(variable.slot);
    if (slot >= live.size() || live[slot] != &variable) return;
    live[slot] = nullptr;
    while (!live.empty() && live.back() == nullptr) live.pop_back();
  }

  /// Storage that lasts as long as the recording, for what a view's `[]` refers to.
  void* allocate(std::size_t bytes) {
    spend(bytes);
    return references_.allocate(bytes);
  }

  /// Refusals stick, so a body cannot swallow one.
  [[noreturn]] SPANWISE_NOINLINE void refuse(const std::string& reason) {
    refusal_ = std::make_exception_ptr(body_error(reason));
    std::rethrow_exception(refusal_);
  }

  [[noreturn]] SPANWISE_NOINLINE void refuse_impure() {
    refuse(
        "make each variable that sw::while_, sw::for_ or sw::if_ changes with sw::like(i, value), "
        "and do not call rand() or read changing state: the body did something different when it "
        "was recorded again");
  }

  [[noreturn]] SPANWISE_NOINLINE void refuse_unrolling() {
    refuse(text("use sw::for_(sw::like(i, count), body) for long loops: native loops unroll, and ",
                "this body exceeds ", max_recorded_operations, " recorded operations"));
  }

  [[nodiscard]] const node& at(node_id id) const {
    return tape_.nodes[static_cast<std::size_t>(id)];
  }

 private:
  friend class explorer;

  [[nodiscard]] bool replaying() const { return cursor_ < tape_.nodes.size(); }

  /// Each cap alone is cheap to reach, but paths, operations and variables multiply.
  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ <= max_recording_steps) return;
    refuse(text("use sw::for_ and sw::if_ around small parts of this body, and fewer variables: ",
                "recording all its paths takes more than ", max_recording_steps, " steps"));
  }

  static inline thread_local recorder* current_ = nullptr;

  tape& tape_;
  recorder* outer_;
  std::size_t cursor_ = 0;
  std::size_t steps_ = 0;    // Operations on all paths, visits to variables, and bytes kept.
  std::vector<cell*> live_;  // In order of creation; null where a variable has died.
  const char* closure_ = nullptr;
  std::vector<node_id> captures_;  // By offset in the closure.
  std::pmr::monotonic_buffer_resource references_{std::pmr::new_delete_resource()};
  std::exception_ptr refusal_;
};

/// The value of a recorded condition on the current path.
bool decide(node_id condition);

/// Users' code runs again, to show that it changes no plain variable.
enum class authorship : std::uint8_t { users, ours };

/// Records `code`, and merges its paths at its end.
void record_scope(function_ref<void()> code, authorship author = authorship::users);

/// Records a loop of two steps. Each sets `proceed`, and the loop ends when that is false.
void record_loop(const cell& proceed, function_ref<void()> test, function_ref<void()> body);

/// Whether this thread is recording. The answer is fixed within any one function; declaring that
/// lets a host loop drop the recording half of `sw::while_`.
#ifdef __GNUC__
[[gnu::const, gnu::noinline]]
#endif
inline bool is_recording() noexcept {
  return recorder::active() != nullptr;
}

}  // namespace spanwise::detail
