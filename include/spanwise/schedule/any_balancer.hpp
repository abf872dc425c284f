#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>

#include "../balancer/balancer.hpp"

namespace spanwise::detail {

/// One call's own copy of a balancer.
class running_balancer {
 public:
  running_balancer() = default;
  running_balancer(const running_balancer&) = delete;
  running_balancer& operator=(const running_balancer&) = delete;
  virtual ~running_balancer() = default;

  /// Between 0 and what remains, whatever the balancer answers.
  virtual std::int64_t next(const chunk_request& request) = 0;
  virtual void finished(const chunk_result& result) = 0;
};

template <balancer B>
class running_copy final : public running_balancer {
 public:
  explicit running_copy(const B& original) : balancer_(original) {}

  std::int64_t next(const chunk_request& request) override {
    const auto answer = balancer_.next(request);
    if constexpr (std::is_arithmetic_v<decltype(answer)>) {  // It may not fit the result.
      if (!(answer > 0)) return 0;
      if (static_cast<double>(answer) >= static_cast<double>(request.remaining))
        return request.remaining;
    }
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(answer), 0, request.remaining);
  }

  void finished(const chunk_result& result) override {
    if constexpr (requires { balancer_.finished(result); }) balancer_.finished(result);
  }

 private:
  B balancer_;
};

/// A balancer of any type, which makes a fresh copy for each call.
using any_balancer = std::function<std::unique_ptr<running_balancer>()>;

template <balancer B>
any_balancer erase_balancer(const B& original) {
  return [original] { return std::make_unique<running_copy<B>>(original); };
}

}  // namespace spanwise::detail
