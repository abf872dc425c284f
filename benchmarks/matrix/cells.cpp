#include "cells.hpp"

#include <map>
#include <string_view>

std::shared_ptr<void> cached_inputs(const std::string& key,
                                    const std::function<std::shared_ptr<void>()>& make) {
  static std::pair<std::string, std::shared_ptr<void>> latest;
  if (latest.first != key) {
    latest.second = nullptr;
    latest = {key, make()};
  }
  return latest.second;
}

bool agrees_with_first(const std::string& contest, std::int64_t number,
                       std::span<const std::byte> results) {
  static std::map<std::string, std::pair<std::int64_t, std::size_t>> first;
  const std::pair seen(number,
                       std::hash<std::string_view>{}(
                           {reinterpret_cast<const char*>(results.data()), results.size()}));
  return first.try_emplace(contest, seen).first->second == seen;
}

void enter_matrix() {
  enter_algorithm_cells<std::uint8_t>("u8");
  enter_algorithm_cells<word>("u32");
  enter_algorithm_cells<double>("f64");
  enter_algorithm_cells<record>("struct");
  enter_argument_cells<std::uint8_t>("u8");
  enter_argument_cells<word>("u32");
  enter_argument_cells<double>("f64");
  enter_argument_cells<record>("struct");
  enter_math();
  enter_fast_math();
}
