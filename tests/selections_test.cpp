#include <tuple>

#include "support.hpp"

TEST_SUITE("selections") {
  TEST_CASE("copy_if writes its matches and nothing after them") {
    for_each_policy_and_length([](const sw::any_policy& policy, std::int64_t n) {
      const auto in = random_values(n, 0, 99);
      for (const int limit : {0, 3, 50, 100}) {
        const auto is_low = [limit](auto x) { return x < limit; };
        std::vector<int> expected(n + 1, -1);
        const auto count =
            std::ranges::copy_if(in, expected.begin(), is_low).out - expected.begin();
        std::vector<int> out(n + 1, -1);
        CHECK(sw::copy_if(policy, in, out, is_low) == count);
        CHECK(first_difference(out, expected) == -1);
        if (count == 0) continue;

        sw::vector<int> tight(count, -1);
        check_throws<sw::argument_error>("but the result has " + std::to_string(count), [&] {
          sw::copy_if(policy, in, sw::views::slice(tight, 0, count - 1), is_low);
        });
        CHECK(tight.read().back() == -1);
      }
    });
  }

  TEST_CASE("remove_if, unique and partition work in place") {
    const auto is_odd = [](auto x) { return x % 2 != 0; };
    for_each_policy_and_length([&](const sw::any_policy& policy, std::int64_t n) {
      auto in = random_values<std::int64_t>(n, 0, 2);
      std::iota(in.begin(), in.begin() + n / 3, 2);  // Nothing repeats at first.
      const auto check = [&](auto ours, auto theirs) {
        std::vector<std::int64_t> expected = in;
        expected.erase(theirs(expected).begin(), expected.end());
        std::vector<std::int64_t> on_host = in;
        on_host.resize(ours(on_host));
        CHECK(first_difference(on_host, expected) == -1);
        sw::vector<std::int64_t> resident(in);
        const std::size_t count = ours(resident);
        CHECK(first_difference(std::span(resident.read().data(), count), expected) == -1);
      };
      check([&](auto& all) { return sw::remove_if(policy, all, is_odd); },
            [&](auto& all) { return std::ranges::remove_if(all, is_odd); });
      check([&](auto& all) { return sw::unique(policy, all); }, std::ranges::unique);

      auto values = random_values(n, 0, 1 << 30);
      sw::vector<int> resident(values);
      const auto rest = std::ranges::stable_partition(values, is_odd);
      CHECK(sw::partition(policy, resident, is_odd) == rest.begin() - values.begin());
      CHECK(first_difference(resident.read(), values) == -1);
    });
  }

  TEST_CASE("selections read and write views") {
    for_each_policy(3000, [](const sw::any_policy& policy) {
      const auto reals = random_values(3000, -1.F, 1.F);
      std::vector<int> places(3000);
      std::vector<float> spaced(6000);
      const std::int64_t count =
          sw::copy_if(policy, sw::views::zip(sw::views::iota(0, 3000), reals),
                      sw::views::zip(places, sw::views::strided(spaced, 2)),
                      [](auto pair) { return std::get<1>(pair) > 0; });
      std::vector<int> expected_places(3000);
      std::vector<float> expected_spaced(6000);
      std::size_t next = 0;
      for (int i = 0; i < 3000; ++i) {
        if (reals[i] <= 0) continue;
        expected_spaced[2 * next] = reals[i];
        expected_places[next++] = i;
      }
      CHECK(count == next);
      CHECK(places == expected_places);
      CHECK(spaced == expected_spaced);
    });
  }

  TEST_CASE("algorithms in flight wait for each other, and return their results") {
    const auto in = random_values(4000, 0, 99);
    const auto is_low = [](auto x) { return x < 50; };
    std::vector<int> expected(in.size());
    const auto count = std::ranges::copy_if(in, expected.begin(), is_low).out - expected.begin();
    std::ranges::sort(expected);
    std::inclusive_scan(expected.begin(), expected.end(), expected.begin());
    for_each_policy(too_long_for_oclgrind, [&](const sw::any_policy& policy) {
      sw::vector<int> out(in.size());
      auto copied = sw::copy_if(sw::async(policy), in, out, is_low);
      auto sorted = sw::sort(sw::async(policy), out);
      auto scanned = sw::inclusive_scan(sw::async(policy), out, out);
      CHECK(first_difference(out.read(), expected) == -1);
      CHECK(copied.get() == count);
      std::vector<int> tiny(1);
      auto failed = sw::inclusive_scan(sw::async(policy), out, tiny);
      check_throws<sw::argument_error>("the output has 1", [&] { failed.get(); });
    });
  }

  TEST_CASE("the host selects any type") {
    std::vector<std::string> words;
    for (const int x : random_values(20000, 0, 2))
      words.emplace_back(30, static_cast<char>('a' + x));
    std::vector<std::string> expected = words;
    const auto is_a = [](const std::string& word) { return word[0] == 'a'; };
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
    words.resize(sw::unique(sw::host.threads(3), words));
    std::ranges::stable_partition(expected, is_a);
    sw::stable_partition(sw::host.threads(3), words, is_a);
    CHECK(first_difference(words, expected) == -1);
  }
}
