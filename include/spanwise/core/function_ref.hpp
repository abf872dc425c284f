#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

namespace spanwise::detail {

template <class Signature>
class function_ref;

/// A callable that is borrowed, not owned, so passing one allocates nothing.
template <class Result, class... Parameters>
class function_ref<Result(Parameters...)> {
 public:
  template <class F>
    requires(!std::same_as<F, function_ref> && std::invocable<const F&, Parameters...>)
  function_ref(const F& callable)
      : callable_(std::addressof(callable)),
        call_([](const void* erased, Parameters... parameters) -> Result {
          return (*static_cast<const F*>(erased))(std::forward<Parameters>(parameters)...);
        }) {}

  Result operator()(Parameters... parameters) const {
    return call_(callable_, std::forward<Parameters>(parameters)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace spanwise::detail
