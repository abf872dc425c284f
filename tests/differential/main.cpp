// Compares random bodies in native C++ with their scalar and SIMD source, bit for bit.
//
//   spanwise_differential all|cpu|gpu FIRST_SEED SEED_COUNT [SECONDS]
//
// Each seed makes one program of up to 40 bodies, the same on every run. No seed starts after
// SECONDS. For a difference it narrows down the bodies that cause it, and prints their source.

#include <cstdio>
#include <span>
#include <string>

#include "generator.hpp"
#include "interpreter.hpp"

namespace differential {
namespace {

/// Two of the widest packs, and a part of one.
constexpr std::size_t length = 301;

template <class T>
std::vector<T> column(dice& random, std::size_t count) {
  std::vector<T> values(count);
  for (T& each : values) {
    if constexpr (std::same_as<T, padded>) {
      each = {column<std::int8_t>(random, 1)[0], column<double>(random, 1)[0],
              column<std::uint16_t>(random, 1)[0], column<float>(random, 1)[0]};
    } else {
      const std::uint64_t bits = random.value(sw::detail::scalar_type_of<T>());
      std::memcpy(&each, &bits, sizeof each);
    }
  }
  return values;
}

struct inputs {
  dice random;
  std::vector<std::int32_t> ints = column<std::int32_t>(random, length);
  std::vector<float> floats = column<float>(random, length);
  std::vector<std::uint8_t> bytes = column<std::uint8_t>(random, length);
  std::vector<std::int16_t> shorts = column<std::int16_t>(random, length);
  std::vector<std::uint64_t> longs = column<std::uint64_t>(random, length);
  std::vector<double> doubles = column<double>(random, length);
  std::vector<float> table = column<float>(random, table_size);
  std::vector<padded> structs = column<padded>(random, table_size);
};

struct outputs {
  dice random;
  std::vector<int> slots = column<int>(random, length* slot_count);
  std::vector<padded> own = column<padded>(random, length);
  std::vector<std::uint32_t> hashes = column<std::uint32_t>(random, length);

  /// In hexadecimal, with one spelling for every NaN.
  [[nodiscard]] std::string at(std::size_t i) const {
    const auto real = [](double x) { return std::isnan(x) ? NAN : x; };
    std::array<char, 256> line{};
    std::snprintf(line.data(), line.size(), "hash %x, struct {%d, %a, %d, %a}, slots", hashes[i],
                  own[i].tag, real(own[i].weight), own[i].code, real(own[i].mass));
    std::string all = line.data();
    for (const int slot : std::span(slots).subspan(i * slot_count, slot_count))
      all += sw::detail::text(" ", slot);
    return all;
  }
};

struct runner {
  std::span<const body> bodies;

  template <class Index>
  void operator()(const Index& index, const auto& table, const auto& structs, const auto& slots,
                  auto& own, auto& hash, const auto&... elements) const {
    using machine = interpreter<!std::integral<Index>>;
    const auto in_table = [&](const Index& j) { return table[j]; };
    const auto in_structs = [&](const Index& j) { return structs[j]; };
    const auto in_slots = [&](const Index& j) -> auto& { return slots[j]; };
    const typename machine::arguments given{
        index, {machine::wrap(elements)...}, in_table, in_structs, in_slots, own, hash};
    for (const body& each : bodies) machine::run(each, given);
  }
};

/// Empty if the device agrees with a plain loop.
std::string difference(const sw::any_policy& policy, std::span<const body> bodies,
                       std::uint64_t seed) {
  const inputs in{dice(~seed)};
  outputs expected{dice(seed << 32)};
  outputs actual = expected;
  for (std::size_t i = 0; i < length; ++i) {
    runner{bodies}(static_cast<std::int64_t>(i), in.table, in.structs,
                   std::span(expected.slots).subspan(i * slot_count), expected.own[i],
                   expected.hashes[i], in.ints[i], in.floats[i], in.bytes[i], in.shorts[i],
                   in.longs[i], in.doubles[i]);
  }
  try {
    sw::parallel_for(policy, length, sw::trusted(runner{bodies}), sw::whole(in.table),
                     sw::whole(in.structs), sw::blocks(actual.slots, slot_count), actual.own,
                     actual.hashes, in.ints, in.floats, in.bytes, in.shorts, in.longs, in.doubles);
  } catch (const sw::error& failure) {
    return failure.what();
  }
  for (std::size_t i = 0; i < length; ++i) {
    if (actual.at(i) != expected.at(i))
      return sw::detail::text("index ", i, " has ", actual.at(i), "; C++ gives ", expected.at(i));
  }
  return {};
}

std::string_view between(std::string_view source, std::string_view start, std::string_view end) {
  source.remove_prefix(std::min(source.size(), source.find(start)));
  return source.substr(0, source.find(end));
}

/// Prints one line for the program, and more if it differs. Returns whether it agrees.
bool compare(const sw::device& device, std::uint64_t seed) {
  const program made = generator(seed).make();
  sw::report report;
  const sw::any_policy usual = sw::on(device).report_to(report);
  const sw::any_policy policy = seed % 2 == 0 ? usual.unchecked() : usual;
  const auto source = [&] { return report.sources.empty() ? "" : report.sources[0]; };
  const auto print = [](const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
  };
  const std::string found = difference(policy, made, seed);
  print(sw::detail::text(found.empty() ? "same " : "DIFFERENT ", made.size(), " bodies, seed ",
                         seed, ", ", between(source(), "WIDTH", "\n"), ", ", device.name(),
                         found.empty() ? "" : ": ", found));
  if (found.empty()) return true;

  std::span<const body> suspects = made;
  for (const bool from_back : {true, false}) {
    for (std::size_t step = std::bit_floor(suspects.size()); step > 0; step /= 2) {
      if (step >= suspects.size()) continue;
      const auto fewer = suspects.subspan(from_back ? 0 : step, suspects.size() - step);
      if (!difference(policy, fewer, seed).empty()) suspects = fewer;
    }
  }
  const std::string narrowed = difference(policy, suspects, seed);
  print(sw::detail::text("  ", suspects.size(), " from body ", suspects.data() - made.data(), ": ",
                         narrowed, "\n", between(source(), "sw_values sw_body", "\n}\n")));
  return false;
}

}  // namespace
}  // namespace differential

int main(int count, char** words) try {
  namespace sw = spanwise;
  const std::vector<std::string> given(words + 1, words + count);
  std::vector<sw::device> devices = sw::devices();
  std::erase_if(devices, [&](const sw::device& each) {
    return given.size() < 3 || (given[0] != "all" && given[0] != (each.is_gpu() ? "gpu" : "cpu"));
  });
  if (devices.empty())
    throw std::invalid_argument("give all, cpu or gpu (one that is here), a seed and a count");

  const std::uint64_t first = std::stoull(given[1]);
  const double end = sw::detail::now() + (given.size() > 3 ? std::stod(given[3]) : INFINITY);
  bool agrees = true;
  for (auto seed = first; seed < first + std::stoull(given[2]) && sw::detail::now() < end; ++seed) {
    for (const sw::device& device : devices) agrees = differential::compare(device, seed) && agrees;
  }
  return agrees ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
