// Random sequences of calls on sw::vectors, under random policies, beside a plain model.
// SPANWISE_TEST_SEEDS sets how many sequences each test runs.

#include <cstdlib>
#include <deque>

#include "support.hpp"

namespace {

using model = std::vector<unsigned>;

constexpr auto twice = [](auto x) { return 2U * x + 1U; };
constexpr auto mix = [](auto i, auto w, auto& y) { y = y * 3U + w(-2) + sw::cast<unsigned>(i); };
constexpr auto add_mirrored = [](auto i, auto x, auto all) {
  if (x % 3U != 0U) all[all.size() - 1 - i] += x;
};
constexpr auto add_to_bins = [](auto, auto x, auto bins) { bins.add(x % bins.size(), x); };
constexpr auto update_and_sum = [](auto, auto x, auto& y) { return y += x; };

const sw::kernel& subtracting_kernel() {
  static const sw::kernel made{
      "kernel void k(const global uint* x, global uint* y) { y[get_global_id(0)] -= "
      "x[get_global_id(0)]; }",
      "k"};
  return made;
}

class sequence {
 public:
  sequence(std::uint32_t seed, std::size_t longest, bool injects_faults)
      : dice_(seed),
        size_(below(4) == 0 ? 1 + below(40) : 1 + below(longest)),
        injects_faults_(injects_faults),
        devices_(devices_for(static_cast<std::int64_t>(longest))),
        models_(count, model(size_, seed)) {
    for (std::size_t k = 0; k < count; ++k) vectors_.emplace_back(size_, seed);
  }

  /// The number of the first step that disagrees with the model, or -1.
  int first_wrong_step(int steps) {
    for (int step = 0; step < steps; ++step) {
      if (!(injects_faults_ ? take_risky_step() : take_step())) return step;
    }
    for (std::size_t k = 0; k < count; ++k) {
      if (!is_right(k)) return steps;
    }
    return -1;
  }

 private:
  static constexpr std::size_t count = 3;

  std::size_t below(std::size_t bound) { return dice_() % bound; }

  sw::any_policy any_device() { return sw::on(devices_[below(devices_.size())]); }

  sw::any_policy any_policy(bool needs_device) {
    const std::size_t kind = below(8);
    if (kind == 0) return sw::automatic;
    if (kind == 1 && !needs_device)
      return sw::host.threads(static_cast<std::int64_t>(1 + below(3)));
    if (kind < 4) return any_device();
    std::vector engines{any_device()};
    std::vector weights{1.0};
    for (std::size_t more = 1 + below(3); more > 0; --more) {
      const auto place = static_cast<std::ptrdiff_t>(below(engines.size() + 1));
      engines.insert(engines.begin() + place, below(3) == 0 ? sw::host : any_device());
      weights.push_back(static_cast<double>(below(4)));
    }
    const auto split = sw::split(engines);
    switch (below(5)) {
      case 0: return needs_device ? split : split.balance(sw::balancers::fixed(weights));
      case 1:
        return split.balance(sw::balancers::dynamic{static_cast<std::int64_t>(size_ / 7 + 1)});
      case 2: return split.balance(sw::balancers::guided{});
      case 3: return split.balance(sw::balancers::queue_depth{});
      default: return split;
    }
  }

  bool is_right(std::size_t k) { return first_difference(vectors_[k].read(), models_[k]) == -1; }

  /// A call that throws leaves its output unspecified, and every other vector right or unreadable.
  bool take_risky_step() {
    layer_control& faults = test_layer();
    faults.how = static_cast<failure>(below(3));
    faults.fails_cpu = below(3) == 0;
    faults.calls_to_failure = static_cast<int>(below(60));
    bool agrees = true;
    bool threw = false;
    try {
      agrees = take_step();
    } catch (const sw::error&) {
      threw = true;
    }
    agrees = agrees && (!threw || faults.calls_to_failure <= 0);
    faults.calls_to_failure = 0;
    faults.is_lost = false;
    if (threw) vectors_[target_] = sw::vector(models_[target_]);
    return agrees;
  }

  bool take_step() {
    const std::size_t a = below(count);
    target_ = (a + 1 + below(count - 1)) % count;
    const std::size_t choice = below(15);
    const sw::any_policy policy = any_policy(choice == 0);
    const sw::vector<unsigned>& x = vectors_[a];
    sw::vector<unsigned>& y = vectors_[target_];
    const model& plain_x = models_[a];
    model& plain_y = models_[target_];
    const auto each_index = [&](auto action) {
      for (std::size_t i = 0; i < size_; ++i)
        action(static_cast<std::int64_t>(i), plain_x[i], plain_y[i]);
    };
    const auto sum = [](const model& of) { return std::accumulate(of.begin(), of.end(), 0U); };

    switch (choice) {
      case 0:
        each_index([](auto, unsigned from, unsigned& to) { to -= from; });
        below(2) == 0 ? sw::parallel_for(policy, size_, subtracting_kernel(), x, y)
                      : sw::parallel_for(policy, size_, subtracting_kernel(), sw::blocks(x, 1),
                                         sw::blocks(y, 1));
        return true;
      case 1:
        std::ranges::transform(plain_x, plain_y.begin(), twice);
        if (below(3) == 0) {
          sw::transform(policy, plain_x, y, twice);
        } else if (below(2) == 0 || injects_faults_) {
          sw::transform(policy, x, y, twice);
        } else {
          calls_.push_back(sw::transform(sw::async(policy), x, y, twice));
        }
        return true;
      case 2:
      case 3:
        each_index([&](std::int64_t i, unsigned, unsigned& to) {
          mix(
              i,
              [&](int) { return plain_x[(static_cast<std::size_t>(i) + 2 * size_ - 2) % size_]; },
              to);
        });
        calls_.push_back(
            sw::parallel_for(sw::async(policy), size_, mix, sw::window(x, 2, sw::wrap_edge), y));
        while (calls_.size() > (injects_faults_ ? 0 : 4)) finish_oldest_call();
        return true;
      case 4:
        each_index([&](std::int64_t i, unsigned from, unsigned) {
          add_mirrored(i, from, std::span(plain_y));
        });
        sw::parallel_for(policy, size_, add_mirrored, x, sw::whole(y));
        return true;
      case 5:
        for (const unsigned value : plain_x) plain_y[value % size_] += value;
        sw::parallel_for(policy, size_, add_to_bins, x, sw::accumulate(y));
        return true;
      case 6:
        each_index(update_and_sum);
        return sw::parallel_reduce(policy, size_, 0U, std::plus{}, update_and_sum, x, y) ==
               sum(plain_y);
      case 7: return sw::reduce(policy, x) == sum(plain_x);
      case 8: x.prefetch(policy); return true;
      case 9: {
        const std::size_t at = below(size_);
        y.write()[at] = plain_y[at] = static_cast<unsigned>(dice_());
        return true;
      }
      case 10:
        swap(vectors_[a], y);
        swap(models_[a], plain_y);
        return true;
      case 11:
        plain_y = plain_x;
        y = x;
        return true;
      case 12:
        std::inclusive_scan(plain_y.begin(), plain_y.end(), plain_y.begin());
        sw::inclusive_scan(policy, y, y);
        return true;
      case 13:
        std::ranges::sort(plain_y);
        sw::sort(policy, y);
        return true;
      default: return is_right(a);
    }
  }

  void finish_oldest_call() {
    sw::future<void> oldest = std::move(calls_.front());
    calls_.pop_front();
    oldest.get();
  }

  std::mt19937 dice_;
  std::size_t size_;
  bool injects_faults_;
  std::vector<sw::device> devices_;
  std::vector<model> models_;
  std::vector<sw::vector<unsigned>> vectors_;
  std::deque<sw::future<void>> calls_;
  std::size_t target_ = 0;  // The vector that the latest step may write.
};

std::uint32_t seed_count() {
  const char* const given = std::getenv("SPANWISE_TEST_SEEDS");
  return given != nullptr ? static_cast<std::uint32_t>(std::stoul(given)) : 12;
}

}  // namespace

TEST_CASE("random calls under random policies match a plain model" *
          doctest::test_suite("sequences")) {
  for (std::uint32_t seed = 0; seed < seed_count(); ++seed) {
    INFO("seed ", seed);
    CHECK(sequence(seed, seed % 3 == 0 ? 100000 : 700, false).first_wrong_step(60) == -1);
  }
}

TEST_SUITE("stressed_sequences") {
  TEST_CASE("also on four threads at once") {
    std::vector<int> wrong_steps(seed_count());
    std::atomic<std::uint32_t> next = 0;
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (std::uint32_t seed = next++; seed < wrong_steps.size(); seed = next++)
          wrong_steps[seed] = sequence(1000 + seed, 20000, false).first_wrong_step(60);
      });
    }
    threads = {};
    CHECK(wrong_steps == std::vector(seed_count(), -1));
  }

  TEST_CASE("also while devices fail") {
    static_cast<void>(layer());
    for (std::uint32_t seed = 0; seed < seed_count(); ++seed) {
      INFO("seed ", seed);
      CHECK(sequence(seed, seed % 3 == 0 ? 400000 : 6000, true).first_wrong_step(60) == -1);
    }
  }
}
