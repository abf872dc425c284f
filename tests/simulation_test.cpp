// Drives the real dispatcher and balancers with modelled engines and a modelled clock.

#include <cmath>
#include <queue>
#include <spanwise/schedule/dispatcher.hpp>

#include "support.hpp"

TEST_SUITE_BEGIN("simulation");

namespace {

using sw::detail::interval;
using sw::detail::interval_set;

constexpr std::int64_t count = std::int64_t{1} << 28;

struct modelled_engine {
  double rate;
  double latency;
};

struct scenario {
  std::vector<modelled_engine> engines;
  double jitter = 0.05;
  bool uneven = false;  // The cost of an index grows with the square of its position.
  double slowdown = 1;  // Of the fastest engine, from `slow_from` seconds on.
  double slow_from = 0;
  unsigned seed = 1;

  /// Rates spread evenly, on a log scale, over `ratio`. Together they finish in one second.
  static scenario spread(int engines, double ratio, unsigned seed) {
    scenario made{.engines = {}, .seed = seed};
    const auto latencies = random_values(engines, 10e-6, 300e-6, seed);
    double sum = 0;
    for (int e = 0; e < engines; ++e) {
      made.engines.push_back(
          {std::pow(ratio, -e / (engines - 1.0)), latencies[static_cast<std::size_t>(e)]});
      sum += made.engines.back().rate;
    }
    for (modelled_engine& engine : made.engines) engine.rate *= count / sum;
    return made;
  }

  [[nodiscard]] double work_in(interval part) const {
    const auto before = [&](std::int64_t index) {
      const double x = static_cast<double>(index) / count;
      return count * (uneven ? x * x * x : x);
    };
    return before(part.last) - before(part.first);
  }

  /// When work that starts at `start` and takes `seconds` at full speed ends.
  [[nodiscard]] double end_of(std::size_t engine, double start, double seconds) const {
    const double at_full_speed =
        engine == 0 ? std::clamp(slow_from - start, 0.0, seconds) : seconds;
    return start + at_full_speed + (seconds - at_full_speed) * slowdown;
  }

  [[nodiscard]] double ideal_seconds() const {
    const double lost = engines[0].rate / count * (1 - 1 / slowdown);
    return slow_from + (1 - slow_from) / (1 - lost);
  }
};

class simulation {
 public:
  explicit simulation(scenario modelled)
      : world(std::move(modelled)), speeds_(world.engines.size()), dice_(world.seed) {}

  /// Runs one call, and returns its efficiency: the ideal time over the time taken.
  template <sw::balancer B>
  double call(const B& balancer) {
    std::vector<sw::detail::engine_profile> profiles;
    profiles.reserve(speeds_.size());
    for (sw::detail::speed_model& speed : speeds_) profiles.push_back({&speed, {}, 0});
    sw::detail::running_copy<B> running(balancer);
    sw::detail::dispatcher dispatcher({0, count}, sw::detail::grain_for(count), running, profiles);

    covered_ = {};
    items.assign(speeds_.size(), 0);
    const std::vector<interval_set> first = dispatcher.start(0);
    for (std::size_t e = 0; e < first.size(); ++e) begin(e, first[e], 0);
    double time = 0;
    while (!running_.empty()) {
      const auto [end, e, chunk_items, seconds] = running_.top();
      running_.pop();
      time = end;
      dispatcher.finished({.engine = e, .items = chunk_items, .seconds = seconds}, 0);
      begin(e, dispatcher.next(e, time), time);
    }
    for (sw::detail::speed_model& speed : speeds_) speed.end_call();
    CHECK(covered_.contains({0, count}));
    CHECK(std::accumulate(items.begin(), items.end(), std::int64_t{0}) == count);
    return world.ideal_seconds() / time;
  }

  scenario world;
  std::vector<std::int64_t> items;  // By engine, in the latest call.

 private:
  using event = std::tuple<double, std::size_t, std::int64_t, double>;

  void begin(std::size_t e, const interval_set& chunk, double time) {
    if (chunk.empty()) return;
    double work = 0;
    for (const interval part : chunk) {
      work += world.work_in(part);
      covered_.add(part);
    }
    items[e] += chunk.count();
    const double noise = 1 + world.jitter * (static_cast<double>(dice_() % 2001) / 1000 - 1);
    const double first_use = speeds_[e].warm ? 0 : 0.02;
    const double end = world.end_of(
        e, time, (world.engines[e].latency + work / world.engines[e].rate) * noise + first_use);
    running_.emplace(end, e, chunk.count(), end - time);
  }

  std::vector<sw::detail::speed_model> speeds_;
  std::mt19937 dice_;
  interval_set covered_;
  std::priority_queue<event, std::vector<event>, std::greater<>> running_;
};

template <class Test>
void for_each_machine(Test test) {
  unsigned seed = 0;
  for (const int engines : {2, 3, 8, 64}) {
    for (const double ratio : {1, 3, 30, 1000}) {
      INFO(engines, " engines, speed ratio ", ratio);
      test(scenario::spread(engines, ratio, ++seed));
    }
  }
}

}  // namespace

TEST_CASE("adaptive balances even and uneven work, from the first call on") {
  for_each_machine([](scenario world) {
    for (const bool uneven : {false, true}) {
      INFO("uneven: ", uneven);
      world.uneven = uneven;
      simulation machine(world);
      // A first call cannot know that the work ahead of a crowd of engines is a thousand times
      // denser.
      CHECK(machine.call(sw::balancers::adaptive{}) >=
            (uneven && world.engines.size() > 8 ? 0.5 : 0.9));
      for (int call = 0; call < 3; ++call) CHECK(machine.call(sw::balancers::adaptive{}) >= 0.95);
    }
  });
}

TEST_CASE("adaptive follows an engine that slows down in mid-run, and recovers") {
  for_each_machine([](const scenario& world) {
    simulation machine(world);
    machine.call(sw::balancers::adaptive{});
    machine.world.slowdown = 5;
    machine.world.slow_from = 0.4;
    CHECK(machine.call(sw::balancers::adaptive{}) >= 0.93);
    machine.world = world;
    CHECK(machine.call(sw::balancers::adaptive{}) >= 0.93);
  });
}

TEST_CASE("adaptive gives nothing to an engine that would finish late, and later tries it again") {
  scenario world = scenario::spread(2, 1, 1);
  world.engines[1].latency = 5;
  simulation machine(world);
  for (int call = 0; call < 3; ++call) machine.call(sw::balancers::adaptive{});
  CHECK(machine.items[1] == 0);
  machine.world.engines[1].latency = 1e-4;
  for (int call = 0; call < 12; ++call) machine.call(sw::balancers::adaptive{});
  CHECK(machine.items[1] > count / 3);
}

TEST_CASE("the simpler balancers do what their rules allow") {
  for_each_machine([](const scenario& world) {
    std::vector<double> rates;
    rates.reserve(world.engines.size());
    for (const modelled_engine& engine : world.engines) rates.push_back(engine.rate);
    CHECK(simulation(world).call(sw::balancers::fixed(rates)) >= 0.9);
    CHECK(simulation(world).call(sw::balancers::guided{}) >= 0.9);
    CHECK(simulation(world).call(sw::balancers::queue_depth{}) >= 0.8);
  });
  CHECK(simulation(scenario::spread(8, 3, 1)).call(sw::balancers::dynamic{count / 1024}) >= 0.9);
}
