// Several engines at once, and the choice between them.

#include "../tests/layer/control.hpp"
#include "ours.hpp"

namespace {

/// The single policies are the peers of `automatic`.
void enter_choices(bool has_gpu) {
  named_policies policies{{"host", sw::host}, {"cpu", sw::cpu}, {"sw automatic", sw::automatic}};
  if (has_gpu) policies.emplace_back("gpu", sw::gpu);
  for (const std::int64_t size : {10, 1000, 1 << 14, 1 << 17, 1 << 20, 1 << 24, 1 << 28}) {
    enter_map<std::vector<float>>("light_host", size, policies, churn_body<2>, churn<2>);
    enter_map<sw::vector<float>>("light_resident", size, policies, churn_body<3>, churn<3>);
    enter_map<std::vector<float>>("heavy_host", size, policies, churn_body<128>, churn<128>);
    enter_map<sw::vector<float>>("heavy_resident", size, policies, churn_body<192>, churn<192>);
  }
}

/// Two one-core engines, one slowed threefold by the test layer. scripts/benchmark sets them up.
void enter_rig() {
  static constexpr std::int64_t size = 1 << 20;
  test_layer().slowdown = 3;
  const sw::device slow = sw::devices().at(0);
  const sw::device fast = sw::devices().at(1);
  const named_policies policies{{"slow alone", sw::on(slow)},
                                {"fast alone", sw::on(fast)},
                                {"sw split", sw::split(slow, fast)}};
  for (const auto& named : policies) {
    enter("rig_kernel", size, named.first, [=]() -> trial {
      const auto out = std::make_shared<std::vector<float>>(size);
      return {[=, kernel = sw::kernel{churn_kernel, "churn"}] {
                sw::parallel_for(named.second, size, kernel, samples(size), *out, 256);
              },
              [=] { return matches_map(*out, churn<256>); }};
    });
  }
  for (const bool even : {true, false}) {
    const auto rounds_at = [even](auto i) {
      return sw::select(even, 1000, sw::cast<int>(i * 2000 / size));
    };
    const auto body = [rounds_at](auto i, auto x, auto& y) {
      sw::for_(rounds_at(i), [&](auto) { x = churn_body<1>(x); });
      y = x;
    };
    for (const auto& named : policies) {
      enter(even ? "rig_even" : "rig_uneven", size, named.first, [=]() -> trial {
        const auto out = std::make_shared<std::vector<float>>(size);
        const auto expected = [=](std::size_t i) {
          float x = samples(size)[i];
          for (int round = rounds_at(static_cast<std::int64_t>(i)); round > 0; --round)
            x = churn<1>(x);
          return x;
        };
        return {[=] { sw::parallel_for(named.second, size, body, samples(size), *out); },
                [=] { return matches(*out, expected); }};
      });
    }
  }
}

}  // namespace

void enter_sharing(bool has_gpu) {
  if (std::getenv("SPANWISE_TEST_LAYER") != nullptr) return enter_rig();
  enter_choices(has_gpu);
  for_each_intensity([&](auto rounds) {
    enter_map<std::vector<float>>(sweep_name(rounds), sweep_size, every_policy(),
                                  churn_body<rounds>, churn<rounds>);
  });
}
