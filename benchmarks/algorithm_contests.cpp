#include <algorithm>
#include <map>
#include <memory>

#include "algorithms.hpp"

const std::vector<word>& words(std::int64_t size) {
  static std::vector<word> values;
  if (std::ssize(values) == size) return values;
  values.resize(static_cast<std::size_t>(size));
  std::uint64_t state = 1;
  for (word& value : values) {
    const std::uint64_t bits = state += 0x9E3779B97F4A7C15U;
    value = static_cast<word>((bits ^ (bits >> 29)) * 0xD6E8FEB86659FD93U >> 32);
  }
  return values;
}

const std::vector<word>& run_keys(std::int64_t size) {
  static std::vector<word> keys;
  if (std::ssize(keys) == size) return keys;
  keys.clear();
  keys.reserve(static_cast<std::size_t>(size) + 100);
  for (word key = 0; std::ssize(keys) < size; ++key)
    keys.insert(keys.end(), 1 + words(size)[key] % 100, key);
  keys.resize(static_cast<std::size_t>(size));
  return keys;
}

/// Whether a number, and samples of `count` results, equal those of the contest's first contender.
static bool agrees(const std::string& work, std::int64_t size, std::int64_t number,
                   std::int64_t count, const result_reader& read) {
  std::vector<std::int64_t> seen{number};
  const std::int64_t length = std::min<std::int64_t>(count, 4096);
  for (std::int64_t part = 0; length > 0 && part < 8; ++part) {
    const std::vector<word> sample = read((count - length) * part / 7, length);
    seen.insert(seen.end(), sample.begin(), sample.end());
  }
  static std::map<std::pair<std::string, std::int64_t>, std::vector<std::int64_t>> first;
  return first.try_emplace({work, size}, seen).first->second == seen;
}

trial resident_trial(const std::string& work, std::int64_t size,
                     const std::function<std::int64_t()>& run, const result_reader& read,
                     const std::function<void()>& reset, bool resets) {
  const auto number = std::make_shared<std::int64_t>();
  return {
      [=] { *number = run(); },
      [=] { return agrees(work, size, *number, work == "gpu_min_element" ? 0 : *number, read); }, 0,
      resets ? reset : nullptr};
}
