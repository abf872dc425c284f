#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "future.hpp"
#include "policy.hpp"

namespace spanwise {

/// Runs calls as P does, but returns a `future` at once.
template <blocking_policy P>
class async_policy : public detail::modifiable<async_policy<P>> {
 public:
  static constexpr bool may_use_devices = P::may_use_devices;
  static constexpr bool blocks = false;

  explicit async_policy(const P& inner) : async_policy::modifiable(inner.plan()) {}

  template <class Task, class... Parts>
  auto submit(Parts&&... parts) const {
    static_assert(Task::lasting,
                  "spanwise: keep the range in a variable: a temporary would be gone before an "
                  "async call ends");
    using result = decltype(std::declval<Task&>().run(this->plan()));
    const auto call = std::make_shared<detail::flight_result<result>>();
    auto task = std::make_shared<Task>(std::forward<Parts>(parts)...);
    const std::span<const detail::argument> arguments = task->arguments;
    detail::take_off(this->plan(), arguments, call,
                     [task = std::move(task), chosen = this->plan(), &value = call->value] {
                       if constexpr (std::is_void_v<result>) {
                         task->run(chosen);
                       } else {
                         value.emplace(task->run(chosen));
                       }
                     });
    return future<result>(call);
  }
};

/// Calls under the result are ordered by the memory that they use, and otherwise overlap.
template <blocking_policy P>
async_policy<P> async(const P& inner) {
  return async_policy<P>(inner);
}

}  // namespace spanwise
