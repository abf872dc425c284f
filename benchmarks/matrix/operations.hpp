#pragma once

// What both sides of a cell do to elements. Numbers get the standard operators, as users' would.

#include <functional>

#include "cells.hpp"

inline constexpr auto key_of = [](const auto& x) {
  if constexpr (is_record<std::remove_cvref_t<decltype(x)>>) {
    return x.key;
  } else {
    return x;
  }
};

template <class T>
struct operations {
  static constexpr std::less<> less{};
  static constexpr std::equal_to<> same{};
  static constexpr std::plus<> plus{};
  static constexpr std::minus<> minus{};
};

template <>
struct operations<record> {
  static constexpr auto less = [](const auto& a, const auto& b) { return a.key < b.key; };
  static constexpr auto same = [](const auto& a, const auto& b) { return a.key == b.key; };
  static constexpr auto plus = [](const auto& a, const auto& b) {
    return sw::make<record>(a.key + b.key, sw::max(a.weight, b.weight), a.tag ^ b.tag);
  };
  static constexpr auto minus = [](const auto& a, const auto& b) {
    return sw::make<record>(a.key - b.key, a.weight - b.weight, a.tag);
  };
};
