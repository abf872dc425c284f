#include <complex>

#include "support.hpp"

using complex = std::complex<float>;

TEST_SUITE("values") {
  TEST_CASE("an array is read and written at a recorded index") {
    const sw::array<int, 5> table{3, 1, 4, 1, 5};
    check_function(
        [table](auto x) {
          auto digits = sw::like(x, sw::array<int, 10>{});
          sw::while_([&] { return x > 0; },
                     [&] {
                       auto& count = digits[x % 10];
                       auto copy = digits[x % 7];
                       count += table[x % 5] + ++copy;
                       x /= 10;
                     });
          return digits;
        },
        random_values(300, 0, 1 << 30));
    for_each_policy(2, [&](const sw::any_policy& policy) {
      std::vector<int> places{1, 5};
      check_throws<sw::index_error>("index 5", [&] {
        sw::transform(policy, places, places, [table](auto j) { return table[j]; });
      });
    });
  }

  TEST_CASE("complex numbers") {
    std::vector<complex> zs;
    const auto parts = random_values(600, -2.F, 2.F);
    for (std::size_t k = 0; k < 600; k += 2) zs.emplace_back(parts[k], parts[k + 1]);
    const complex turn(0.6F, 0.8F);
    // Clang 19 cannot show that a captured std::complex holds no pointer.
    check_function(sw::trusted([turn](auto z) {
                     auto w = z * z * turn - 2.F * z + sw::conj(z) / 3.F;
                     w += z.real();
                     w *= sw::make<complex>(sw::norm(z), 1);
                     return z == w || z.imag() > 0 ? w : 1.F - w;
                   }),
                   zs);
    for_each_policy(300, [&](const sw::any_policy& policy) {
      std::vector<complex> out(zs.size());
      sw::transform(policy, zs, out, sw::trusted([turn](auto z) {
                      return sw::exp(z) / (turn + sw::sqrt(z)) + sw::log(z) * sw::abs(z);
                    }));
      for (std::size_t k = 0; k < zs.size(); ++k) {
        const complex z = zs[k];
        const complex expected = std::exp(z) / (turn + std::sqrt(z)) + std::log(z) * std::abs(z);
        REQUIRE(std::abs(out[k] - expected) < 1e-4F * (1 + std::abs(expected)));
      }
      CHECK(std::abs(sw::reduce(policy, zs, turn) - std::accumulate(zs.begin(), zs.end(), turn)) <
            1e-3F);
    });
  }

  // The known answers that Random123, by D. E. Shaw Research, publishes for philox4x32-10.
  TEST_CASE("Philox gives its published words") {
    using words = std::array<std::uint32_t, 4>;
    const std::vector<words> counters{
        {}, {~0U, ~0U, ~0U, ~0U}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}};
    const std::vector<std::pair<std::uint32_t, std::uint32_t>> keys{
        {}, {~0U, ~0U}, {0xa4093822, 0x299f31d0}};
    const std::vector<words> published{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                       {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
    for_each_policy(3, [&](const sw::any_policy& policy) {
      std::vector<words> out(3);
      sw::transform(policy, counters, keys, out, [](auto counter, auto key) {
        return sw::detail::philox(counter, key.first, key.second);
      });
      CHECK(out == published);
    });
    sw::random zeros{0, 0};
    CHECK(words{zeros.bits(), zeros.bits(), zeros.bits(), zeros.bits()} == published[0]);
  }

  TEST_CASE("a double takes the next two words, wherever the stream stands") {
    sw::random in_pairs{7, 9};
    sw::random singly{7, 9};
    for (int round = 0; round < 9; ++round) {
      const std::uint64_t upper = singly.bits() >> 11;
      CHECK(in_pairs.uniform<double>() ==
            static_cast<double>(upper << 32 | singly.bits()) * 0x1p-53);
      CHECK(in_pairs.bits() == singly.bits());
    }
  }

  TEST_CASE("a stream is the same on every engine, also in a loop") {
    check_function(
        [](auto i) {
          sw::random stream{42, i};
          auto sum = sw::like(i, 0.0);
          sw::for_(i % 7, [&](auto) { sum += stream.uniform(); });
          return sum + stream.template uniform<double>();
        },
        random_values<std::int64_t>(300, 0, std::int64_t{1} << 40));
  }

  TEST_CASE("uniform and normal numbers have their moments") {
    constexpr std::int64_t n = 200000;
    using moments = std::array<float, 4>;
    const auto add = [](auto a, auto b) {
      for (std::size_t k = 0; k < 4; ++k) a[k] += b[k];
      return a;
    };
    for_each_policy(n, [&](const sw::any_policy& policy) {
      const moments sums = sw::parallel_reduce(policy, n, moments{}, add, [](auto i) {
        sw::random stream{7, i};
        const auto u = stream.uniform();
        const auto z = stream.normal();
        return std::array{u, z, z * z, z * z * z * z};
      });
      const moments expected{0.5F, 0, 1, 3};
      for (std::size_t k = 0; k < 4; ++k)
        CHECK(std::abs(sums[k] / n - expected[k]) < 0.01F * (1 + 2 * expected[k]));
    });
  }
}
