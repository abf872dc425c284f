#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "../engine/solo_steps.hpp"
#include "host_radix.hpp"
#include "recorded_job.hpp"
#include "temporary.hpp"

namespace spanwise::detail {

template <class Key, class Compare>
concept sorts_by_radix =
    std::is_arithmetic_v<Key> && scalar<Key> &&
    (std::same_as<Compare, std::less<>> || std::same_as<Compare, std::greater<>>);

/// A job that orders whole arrays by a comparator, which is all that it records.
template <bool Recordable, ordering_task Task, class Key, class Compare, class... Kinds>
class ordering_job : public recorded_job, protected solo_steps {
 protected:
  static constexpr bool by_radix = Task == ordering_task::sort && sorts_by_radix<Key, Compare>;

 public:
  static_assert(
      !Recordable || (device_value<typename Kinds::plain> && ...),
      "spanwise: sort these under sw::host: a device moves only trivially copyable elements");

  ordering_job(std::int64_t size, Compare compare, const Kinds&... kinds)
      : recorded_job(Recordable && !by_radix ? &latest_of<ordering_job> : nullptr),
        compare_(std::move(compare)) {
    space = extent{size}.shape();
    arguments = described_;
    argument* next = described_.data();
    (kinds.describe(next++), ...);
    for (std::size_t k = 0; k < described_.size(); ++k) {
      described_[k].kind = argument_kind::whole;
      described_[k].number = static_cast<int>(k + 1);
      described_[k].surely_writes = described_[k].use.writes;
    }
    keep_whole();
    shuns_cpu_device = true;
  }

  void run(const plan& chosen) {
    // Unlike a body's, these ranges cannot even be the same one.
    const argument& last = described_.back();
    for (const argument& other : std::span(described_).first(described_.size() - 1)) {
      if (overlap(last, other)) refuse_overlap(last, other);
    }
    execute(chosen, *this, history_of<Key, Compare, Kinds...>());
  }

  solo_steps* solo() final { return this; }

 protected:
  template <std::size_t K>
  [[nodiscard]] auto* elements() const {
    return std::tuple_element_t<K, std::tuple<Kinds...>>::elements(described_[K]);
  }

  Compare compare_;

 private:
  std::unique_ptr<device_steps> prepare_on(workspace& on) final {
    if constexpr (by_radix) {
      return prepare_radix_sort(on, *this, scalar_type_of<Key>(),
                                std::same_as<Compare, std::greater<>>);
    } else {
      return prepare_merges(on, *this, latest_recording(), Task);
    }
  }

  void record(tape& output) final {
    if constexpr (Recordable && !by_radix) {
      output.kind = skeleton_kind::merge;
      output.parameters.clear();
      output.result_size = sizeof(Key);
      record_operator<Key, bool>(compare_);
    }
  }

  std::array<argument, sizeof...(Kinds)> described_{};
};

template <bool Recordable, class Compare, class Keys, class... Values>
class sort_job final : public ordering_job<Recordable, ordering_task::sort, typename Keys::plain,
                                           Compare, Keys, Values...> {
 public:
  using sort_job::ordering_job::ordering_job;

  void run_on_host(interval all) override {
    spare_array<key> spare_keys(all.size());
    spare_array<value> spare_values(table::has_values ? all.size() : 0);
    table data{this->template elements<0>()};
    if constexpr (table::has_values) data.values = this->template elements<1>();
    const table spare{spare_keys.data(), table::has_values ? spare_values.data() : nullptr};
    if constexpr (sort_job::by_radix) {
      host_radix<descends, table>::sort(data, spare, all.size(), false, this->threads);
    } else {
      merge_sort(data, spare, all.size(), this->threads, this->compare_);
    }
  }

 private:
  using key = typename Keys::plain;
  using value = std::tuple_element_t<0, std::tuple<typename Values::plain..., no_values>>;
  using table = columns<key, value>;

  static constexpr bool descends = std::same_as<Compare, std::greater<>>;
};

template <bool Recordable, class Compare, class A, class B, class Out>
class merge_job final : public ordering_job<Recordable, ordering_task::merge, typename Out::plain,
                                            Compare, A, B, Out> {
 public:
  using merge_job::ordering_job::ordering_job;

  void run_on_host(interval all) override {
    using key = typename Out::plain;
    const merge_part<columns<const key>, columns<key>> both{{this->template elements<0>()},
                                                            this->arguments[0].all(),
                                                            {this->template elements<1>()},
                                                            this->arguments[1].all(),
                                                            {this->template elements<2>()}};
    const int team =
        static_cast<int>(std::clamp<std::int64_t>(all.size() / 4096, 1, this->threads));
    merge_in_parallel(std::vector{both}, (team < this->threads ? 1 : 4) * team, team,
                      this->compare_);
  }
};

}  // namespace spanwise::detail
