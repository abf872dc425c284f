#pragma once

#include <cstdio>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include "../core/error.hpp"
#include "../memory/flight.hpp"

namespace spanwise {
namespace detail {

template <class R>
struct flight_result : flight {
  std::optional<std::conditional_t<std::is_void_v<R>, std::monostate, R>> value;
};

}  // namespace detail

/// The result of a call under `async`. Destroying it waits for the call.
template <class R>
class [[nodiscard]] future {
 public:
  future() = default;
  explicit future(std::shared_ptr<detail::flight_result<R>> call) : call_(std::move(call)) {}
  future(future&&) noexcept = default;
  future& operator=(future&& other) noexcept {
    const future replaced(std::exchange(call_, std::move(other.call_)));
    return *this;
  }

  /// A destructor cannot throw, so an error that `get` never took goes to the standard error.
  ~future() {
    try {
      if (valid()) static_cast<void>(get());
    } catch (const std::exception& failure) {
      std::fprintf(stderr, "spanwise: an async call failed, and nobody called get(): %s\n",
                   failure.what());
    } catch (...) {
      std::fputs("spanwise: an async call failed, and nobody called get()\n", stderr);
    }
  }

  /// False after `get`, and after a move.
  [[nodiscard]] bool valid() const { return call_ != nullptr; }

  [[nodiscard]] bool ready() const { return detail::observe_flight(checked(), false, false); }

  /// Leaves an error for `get`.
  void wait() const { detail::observe_flight(checked(), true, false); }

  /// Waits, and then returns the call's result or throws its error.
  R get() {
    detail::observe_flight(checked(), true, true);
    const auto call = std::move(call_);
    if (call->failure) std::rethrow_exception(call->failure);
    if constexpr (!std::is_void_v<R>) return std::move(*call->value);
  }

 private:
  [[nodiscard]] detail::flight& checked() const {
    if (!valid()) throw error("this future is empty: it was moved from, or get() has been called");
    return *call_;
  }

  std::shared_ptr<detail::flight_result<R>> call_;
};

}  // namespace spanwise
