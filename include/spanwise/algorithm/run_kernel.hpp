#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../core/ndrange.hpp"
#include "../engine/kernel.hpp"
#include "../engine/kernel_operand.hpp"
#include "../memory/arguments.hpp"
#include "../policy/policy.hpp"

namespace spanwise {

/// `count` elements of local memory for each work-group of a kernel.
template <device_value T>
struct local {
  using value_type = T;

  template <std::integral Count>
  explicit local(Count elements)
      : count(detail::checked_count(elements, "the size of local memory")) {
    if (count > (std::int64_t{1} << 32))
      throw argument_error("no device has that much local memory");
  }

  std::int64_t count;
};

namespace detail {

template <class A>
concept opencl_handle = std::derived_from<A, cl::Memory> || std::same_as<A, cl::Sampler>;

template <class A>
concept local_memory = std::same_as<A, local<typename A::value_type>>;

template <class A>
concept kernel_argument =
    call_argument<A> || opencl_handle<std::remove_cvref_t<A>> ||
    (device_value<std::remove_cvref_t<A>> && !std::is_pointer_v<std::remove_cvref_t<A>>);

template <kernel_argument A>
auto held_for_kernel(A&& given) {
  if constexpr (call_argument<A>) {
    return kind_of(std::forward<A>(given));
  } else {
    return given;
  }
}

template <class T>
void set_type(kernel_operand& operand) {
  operand.size = sizeof(T);
  if constexpr (!std::same_as<T, std::byte>) operand.layout = &layout_of<T>();
}

template <class Held>
inline constexpr bool is_lasting = true;
template <wrapped_argument Held>
inline constexpr bool is_lasting<Held> = Held::lasting;

void run_kernel(const plan& chosen, const ndrange& range, known_kernel& known,
                std::span<argument> ranges, std::span<const kernel_operand> operands);

/// Holds a kernel's arguments.
template <class... Held>
class kernel_task {
 public:
  static constexpr bool lasting = (is_lasting<Held> && ...);

  kernel_task(const ndrange& range, known_kernel& known, const Held&... given)
      : range_(range), known_(known), held_(given...) {
    std::size_t next_range = 0;
    for_each_position<sizeof...(Held)>(
        [&](auto k) { describe(std::get<k>(held_), k, next_range); });
  }

  kernel_task(const kernel_task&) = delete;
  kernel_task& operator=(const kernel_task&) = delete;

  void run(const plan& chosen) { run_kernel(chosen, range_, known_, arguments, operands_); }

  std::array<argument, (std::size_t{wrapped_argument<Held>} + ... + 0)> arguments{};

 private:
  template <class A>
  void describe(const A& given, std::size_t k, std::size_t& next_range) {
    using source = kernel_operand::source;
    kernel_operand& operand = operands_[k];
    if constexpr (wrapped_argument<A>) {
      static_assert(A::kind != argument_kind::segments,
                    "spanwise: pass a kernel its values and offsets as two bare ranges");
      static_assert(device_value<typename A::plain>,
                    "spanwise: a kernel takes ranges of trivially copyable elements");
      operand = {.kind = source::range, .range = next_range++};
      set_type<typename A::plain>(operand);
      given.describe(&arguments[operand.range]);
      arguments[operand.range].number = static_cast<int>(k + 1);
    } else if constexpr (local_memory<A>) {
      operand = {.kind = source::local_memory, .count = static_cast<std::size_t>(given.count)};
      set_type<typename A::value_type>(operand);
    } else if constexpr (opencl_handle<A>) {
      const source kind = std::same_as<A, cl::Sampler>      ? source::sampler
                          : std::derived_from<A, cl::Image> ? source::image
                                                            : source::users_buffer;
      operand = {.kind = kind, .bytes = static_cast<const void*>(&given()), .size = sizeof(void*)};
    } else {
      operand.bytes = &given;
      set_type<A>(operand);
    }
  }

  ndrange range_;
  known_kernel& known_;
  std::tuple<Held...> held_;
  std::array<kernel_operand, sizeof...(Held)> operands_{};
};

}  // namespace detail

/// Runs a kernel in OpenCL C over `range`. Under any split it sees the ids of the whole range.
template <policy P, detail::kernel_argument... Arguments>
auto parallel_for(const P& where, const ndrange& range, const kernel& code,
                  Arguments&&... arguments) {
  static_assert(P::may_use_devices,
                "spanwise: use sw::cpu for a kernel in OpenCL C: host threads cannot run it");
  using task =
      detail::kernel_task<decltype(detail::held_for_kernel(std::forward<Arguments>(arguments)))...>;
  return where.template submit<task>(
      range, code.known(), detail::held_for_kernel(std::forward<Arguments>(arguments))...);
}

template <policy P, std::integral Count, detail::kernel_argument... Arguments>
auto parallel_for(const P& where, Count count, const kernel& code, Arguments&&... arguments) {
  return spanwise::parallel_for(where, ndrange{.global = count}, code,
                                std::forward<Arguments>(arguments)...);
}

}  // namespace spanwise
