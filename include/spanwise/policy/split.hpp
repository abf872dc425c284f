#pragma once

#include <concepts>
#include <ranges>
#include <utility>

#include "engines.hpp"

namespace spanwise {

namespace detail {

template <class Part>
concept split_member = blocking_policy<Part> || std::same_as<Part, device>;

template <class Part>
concept split_part = split_member<Part> || (std::ranges::input_range<const Part> &&
                                            split_member<std::ranges::range_value_t<const Part>>);

/// Settings for the whole call pass from a part to the split, but checks stay unless all drop them.
template <split_part Part>
void add_to_split(plan& whole, const Part& part) {
  if constexpr (std::same_as<Part, device>) {
    add_to_split(whole, on(part));
  } else if constexpr (blocking_policy<Part>) {
    const plan& added = part.plan();
    if (added.is_automatic)
      throw argument_error("name the engines of a split: sw::automatic chooses its own");
    whole.settings.checked =
        added.settings.checked || (!whole.engines.empty() && whole.settings.checked);
    whole.engines.insert(whole.engines.end(), added.engines.begin(), added.engines.end());
    if (added.settings.report != nullptr) whole.settings.report = added.settings.report;
    if (added.settings.progress) whole.settings.progress = added.settings.progress;
    if (added.settings.stop.stop_possible()) whole.settings.stop = added.settings.stop;
  } else {
    for (const auto& member : part) add_to_split(whole, member);
  }
}

}  // namespace detail

/// Several engines at once. Each part is a policy, a device, or a range of either.
template <detail::split_part... Parts>
  requires(sizeof...(Parts) > 0)
split_policy split(const Parts&... parts) {
  detail::plan whole;
  (detail::add_to_split(whole, parts), ...);
  if (whole.engines.empty()) detail::refuse_empty_split();
  return split_policy(std::move(whole));
}

}  // namespace spanwise
