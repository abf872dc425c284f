#pragma once

// The matrix: each piece of work on host data, for each type, size and kind of data.

#include <algorithm>
#include <cstring>
#include <execution>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "../algorithms.hpp"
#include "../ours.hpp"

struct record {
  word key;
  float weight;
  word tag;
};
SPANWISE_STRUCT(record, key, weight, tag)

template <class T>
inline constexpr bool is_record = std::same_as<sw::plain_t<T>, record>;

/// Doubles are whole and small, so that their sums are exact in any order.
template <class T>
inline constexpr int key_bits = sizeof(T) == 1            ? 8
                                : std::same_as<T, double> ? 20
                                                          : 32;

template <class T>
T element_of(word key) {
  if constexpr (is_record<T>) {
    return {key, static_cast<float>(key % 256), ~key};
  } else {
    return static_cast<T>(key);
  }
}

/// Skewed data is mostly small, with many equal values, and starts one element into its arrays.
template <class T>
class cell_data {
 public:
  cell_data(std::int64_t size, bool is_skewed) : count_(static_cast<std::size_t>(size)) {
    const auto place = [&](std::vector<T>& memory) {
      memory.resize(count_ + 1);
      return std::span(memory).subspan(is_skewed ? 1 : 0, count_);
    };
    const std::span<T> random = place(memory_[0]);
    const std::span<T> ascending = place(memory_[1]);
    const std::vector<word>& bits = words(size);
    const std::vector<word>& runs = run_keys(size);
    positions.reserve(count_);
    const word step = static_cast<word>(std::uint64_t{runs.back()} >> key_bits<T>) + 1;
    for (std::size_t i = 0; i < count_; ++i) {
      const word shift = is_skewed ? bits[count_ - 1 - i] % key_bits<T> : 0;
      random[i] = element_of<T>(bits[i] >> (32 - key_bits<T>) >> shift);
      ascending[i] = element_of<T>(runs[i] / step);
      positions.push_back(static_cast<word>(i * 2654435761U % count_));
    }
    for (std::size_t end = 0; end < count_;) {
      const word length = bits[offsets.size()] % 32;
      end = std::min(count_, end + (is_skewed ? length * length * length / 256 : 4 + length / 4));
      offsets.push_back(static_cast<word>(end));
    }
    for (const word k : std::span(positions).first(std::min<std::size_t>(count_, 1 << 24)))
      wanted.push_back(ascending[is_skewed ? k >> k % 16 : k]);
    places.resize(std::max<std::size_t>(count_, histogram_bins));
    in = random;
    sorted = ascending;
    out = place(memory_[2]);
    other = place(memory_[3]);
  }

  std::span<const T> in;
  std::span<const T> sorted;     // In runs of equal elements.
  std::vector<word> positions;   // A permutation.
  std::vector<T> wanted;         // Up to 2^24 elements of `sorted`, in no order.
  std::vector<word> offsets{0};  // Of segments.
  std::vector<word> places;      // For results that are positions or counts.
  std::span<T> out;
  std::span<T> other;

 private:
  std::size_t count_;
  std::array<std::vector<T>, 4> memory_;
};

/// What `out` holds before a run, and how much of it counts afterwards.
enum class output : std::uint8_t {
  ignored,
  front,           // As many elements as the run returns.
  changed,         // It starts as the input, and all of it counts.
  changed_front,   // It starts as the input, and the front counts.
  changed_sorted,  // It starts as the sorted input, and the front counts.
  reordered        // It starts as the input, and only the returned number counts.
};

/// The inputs of the latest cell, which the next may share.
std::shared_ptr<void> cached_inputs(const std::string& key,
                                    const std::function<std::shared_ptr<void>()>& make);

/// Whether a number and some bytes equal those of the contest's first contender.
bool agrees_with_first(const std::string& contest, std::int64_t number,
                       std::span<const std::byte> results);

inline constexpr std::array<std::int64_t, 4> matrix_sizes{101, 30011, 1000003, 8000009};

template <class T>
using cell_run = std::function<std::int64_t(cell_data<T>&)>;

template <class T>
void enter_cell(const std::string& work, std::int64_t size, const std::string& contender,
                output kind, const cell_run<T>& run) {
  enter(work, size, contender, [=]() -> trial {
    const bool is_skewed = work.ends_with("skewed");
    const auto data = std::static_pointer_cast<cell_data<T>>(
        cached_inputs(sw::detail::text(sizeof(T), " ", size, " ", int{is_skewed}),
                      [&] { return std::make_shared<cell_data<T>>(size, is_skewed); }));
    if (kind == output::front)
      std::memset(static_cast<void*>(data->out.data()), 1, data->out.size_bytes());
    const auto number = std::make_shared<std::int64_t>();
    trial made{[=] { *number = run(*data); },
               [=] {
                 const std::int64_t count = kind == output::changed ? size
                                            : kind == output::ignored || kind == output::reordered
                                                ? 0
                                                : *number;
                 return agrees_with_first(
                     sw::detail::text(work, "/", size), *number,
                     std::as_bytes(data->out.first(static_cast<std::size_t>(count))));
               }};
    if (kind >= output::changed)
      made.reset = [=] {
        std::ranges::copy(kind == output::changed_sorted ? data->sorted : data->in,
                          data->out.begin());
      };
    return made;
  });
}

/// `run` returns a number, an element, the end of its results, or nothing if those are all of
/// `out`.
template <class T, class Run, class Policy>
cell_run<T> under(Run run, Policy policy) {
  return [=](cell_data<T>& data) -> std::int64_t {
    using result = decltype(run(policy, data));
    if constexpr (std::is_arithmetic_v<result>) {
      return static_cast<std::int64_t>(run(policy, data));
    } else if constexpr (std::is_void_v<result>) {
      run(policy, data);
      return std::ssize(data.out);
    } else if constexpr (is_record<result>) {
      return run(policy, data).key;
    } else {
      return run(policy, data) - data.out.begin();
    }
  };
}

/// Enters `ours(policy, data)` and `standard(execution_policy, data)`.
template <class T, class Ours, class Standard>
void enter_cells(const std::string& section, const std::string& name, const char* type, output kind,
                 Ours ours, Standard standard) {
  const cell_run<T> parallel = under<T>(standard, std::execution::par_unseq);
  for (const std::int64_t size : matrix_sizes) {
    for (const char* data : {"even", "skewed"}) {
      const std::string work = sw::detail::text(section, ".", name, ".", type, ".", data);
      enter_cell(work, size, "par_unseq", kind, parallel);
      if (size < 100000)
        enter_cell(work, size, "unseq", kind, under<T>(standard, std::execution::unseq));
      for (const auto& [contender, policy] : every_policy())
        enter_cell(work, size, contender, kind, under<T>(ours, policy));
    }
  }
  if (!std::same_as<T, word> || section != "algorithm") return;
  for (const std::int64_t size : algorithm_sizes) {
    enter_cell("powers." + name, size, "par_unseq", kind, parallel);
    enter_cell("powers." + name, size, "sw automatic", kind, under<T>(ours, sw::automatic));
  }
}

/// For peers in OpenMP.
template <class Policy>
inline constexpr bool is_parallel =
    std::same_as<Policy, std::execution::parallel_unsequenced_policy>;

void enter_math();
void enter_fast_math();

// Each of these is built once for each type.
template <class T>
void enter_algorithm_cells(const char* type);
template <class T>
void enter_argument_cells(const char* type);
