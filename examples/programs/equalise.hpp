#pragma once

#include <memory>
#include <numeric>

#include "program.hpp"

/// Blurs a grey picture, and spreads its levels evenly. Without a file it makes a dull picture,
/// whose side is the size.
namespace equalise {

constexpr int usual_size = 4096;

/// The new level for each old one, from how often each occurs.
inline std::vector<std::uint8_t> spread_levels(std::vector<std::int64_t> ranks) {
  std::inclusive_scan(ranks.begin(), ranks.end(), ranks.begin());
  std::vector<std::uint8_t> spread(256);
  std::ranges::transform(ranks, spread.begin(),
                         [&](std::int64_t rank) { return 255 * rank / ranks.back(); });
  return spread;
}

inline answer run(const sw::any_policy& policy, const picture& in) {
  sw::vector<std::uint8_t> blurred(in.levels.size());
  sw::parallel_for(
      policy, sw::extent{in.rows, in.columns},
      [](auto, auto near, auto& level) {
        const auto row = [&](auto r) { return near(r, -1) + 2 * near(r, 0) + near(r, 1); };
        level = (row(-1) + 2 * row(0) + row(1) + 8) >> 4;
      },
      sw::window(in.levels, 1), blurred);

  std::vector<std::int64_t> tally(256);
  sw::histogram(policy, blurred, tally);
  const std::vector<std::uint8_t> spread = spread_levels(tally);

  answer out{{}, {in.rows, in.columns, std::vector<std::uint8_t>(in.levels.size())}};
  sw::gather(policy, blurred, spread, out.image.levels);
  return out;
}

inline answer plain(const picture& in) {
  std::vector<std::uint8_t> blurred(in.levels.size());
  std::vector<std::int64_t> tally(256);
  std::int64_t* const counts = tally.data();
  const std::int64_t last = in.columns - 1;
#pragma omp parallel for reduction(+ : counts[ : 256])
  for (std::int64_t r = 0; r < in.rows; ++r) {
    const std::uint8_t* const own = in.levels.data() + r * in.columns;
    const std::uint8_t* const above = r > 0 ? own - in.columns : own;
    const std::uint8_t* const below = r + 1 < in.rows ? own + in.columns : own;
    std::uint8_t* const out = blurred.data() + r * in.columns;
    const auto blur = [=](std::int64_t k, std::int64_t left, std::int64_t right) {
      const auto row = [=](const std::uint8_t* at) { return at[left] + 2 * at[k] + at[right]; };
      out[k] = static_cast<std::uint8_t>((row(above) + 2 * row(own) + row(below) + 8) >> 4);
    };
    blur(0, 0, std::min<std::int64_t>(1, last));
    blur(last, std::max<std::int64_t>(last - 1, 0), last);
#pragma omp simd
    for (std::int64_t k = 1; k < last; ++k) blur(k, k - 1, k + 1);
    for (std::int64_t k = 0; k <= last; ++k) ++counts[out[k]];
  }
  const std::vector<std::uint8_t> spread = spread_levels(tally);

  answer out{{}, {in.rows, in.columns, std::vector<std::uint8_t>(in.levels.size())}};
  std::uint8_t* const levels = out.image.levels.data();
#pragma omp parallel for
  for (std::size_t k = 0; k < blurred.size(); ++k) levels[k] = spread[blurred[k]];
  return out;
}

inline picture dull_picture(std::int64_t side) {
  picture made{side, side, {}};
  for (const float noise : random_floats(side * side, 1)) {
    const auto [row, column] = std::div(std::ssize(made.levels), side);
    const double wave =
        std::sin(static_cast<double>(row * column) / static_cast<double>(20 * side));
    made.levels.push_back(static_cast<std::uint8_t>(110 + 20 * wave + 16 * noise));
  }
  return made;
}

inline program make(const settings& given) {
  const auto in = std::make_shared<const picture>(
      given.file.empty() ? dull_picture(given.size_or(usual_size)) : read_grey_png(given.file));
  return {[=](const sw::any_policy& policy) { return run(policy, *in); },
          [=] { return plain(*in); }, 0};
}

}  // namespace equalise
