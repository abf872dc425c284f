#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <type_traits>
#include <utility>

#include "control.hpp"
#include "excerpt.hpp"
#include "math.hpp"
#include "views.hpp"

namespace spanwise {
namespace detail {

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
template <class Word>
SPANWISE_INLINE std::array<Word, 4> philox(std::array<Word, 4> words, Word key0, Word key1) {
  // A plain constant may be recorded as a host value, which an excerpt cannot hold.
  const auto half = like(key0, constant<std::uint64_t{32}>);
  const auto factor0 = like(key0, constant<std::uint64_t{0xD2511F53}>);
  const auto factor1 = like(key0, constant<std::uint64_t{0xCD9E8D57}>);
  const auto step0 = like(key0, constant<0x9E3779B9U>);
  const auto step1 = like(key0, constant<0xBB67AE85U>);
  SPANWISE_UNROLL(10)
  for (int round = 0; round < 10; ++round) {
    const auto first = cast<std::uint64_t>(words[0]) * factor0;
    const auto second = cast<std::uint64_t>(words[2]) * factor1;
    words[0] = cast<std::uint32_t>(second >> half) ^ words[1] ^ key0;
    words[1] = cast<std::uint32_t>(second);
    words[2] = cast<std::uint32_t>(first >> half) ^ words[3] ^ key1;
    words[3] = cast<std::uint32_t>(first);
    key0 += step0;
    key1 += step1;
  }
  return words;
}

/// `philox`, in a form that is quick to record.
template <class Word>
SPANWISE_INLINE std::array<Word, 4> random_block(const std::array<Word, 6>& counter_and_key) {
  const auto compute = [](const std::array<Word, 6>& in) {
    return philox<Word>({in[0], in[1], in[2], in[3]}, in[4], in[5]);
  };
  if constexpr (recorded_scalar<Word>) {
    static const auto& recorded = *new excerpt<std::uint32_t, 6, 4>(compute);
    return recorded(counter_and_key);
  } else {
    return compute(counter_and_key);
  }
}

template <class... Xs>
using random_word_t = std::conditional_t<any_recorded<Xs...>, value<std::uint32_t>, std::uint32_t>;

}  // namespace detail

/// A stream of random numbers for each seed and index, with the same bits on every engine.
template <class Word = std::uint32_t>
class random {
 public:
  template <detail::index_value Seed, detail::index_value Index>
  SPANWISE_INLINE random(const Seed& seed, const Index& index)
      : key_(halves(seed)), stream_(halves(index)) {}

  /// 32 random bits. A stream repeats after 2^32 of them.
  SPANWISE_INLINE Word bits() {
    refill_if((drawn_ & constant<3U>) == constant<0U>);
    ++drawn_;
    const Word next = words_[0];
    words_ = {words_[1], words_[2], words_[3], next};
    return next;
  }

  /// In [0, 1).
  template <std::floating_point T = float>
  SPANWISE_INLINE auto uniform() {
    if constexpr (std::same_as<T, float>) {
      return fraction(bits());
    } else {
      const auto [upper, lower] = two_words();
      return cast<T>(cast<std::int64_t>(upper >> constant<11>) << constant<32> |
                     cast<std::int64_t>(lower)) *
             0x1p-53;
    }
  }

  /// With mean 0 and variance 1.
  template <std::floating_point T = float>
  SPANWISE_INLINE auto normal() {
    const auto [length, turn] = [&] {
      if constexpr (std::same_as<T, float>) {
        const auto [first, second] = two_words();
        return std::pair(fraction(first), fraction(second));
      } else {
        return std::pair{uniform<T>(), uniform<T>()};
      }
    }();
    const auto radius = spanwise::sqrt(T{-2} * spanwise::log(T{1} - length));
    return radius * spanwise::cos(2 * std::numbers::pi_v<T> * turn);
  }

 private:
  SPANWISE_INLINE static auto fraction(const Word& word) {
    return cast<float>(cast<std::int32_t>(word >> constant<8>)) * 0x1p-24F;
  }

  /// Computes the four words that the next word starts, or the one after it.
  template <class Condition>
  SPANWISE_INLINE void refill_if(const Condition& needed) {
    detail::own_if(needed, [&] {
      words_ = detail::random_block<Word>({(drawn_ + constant<1U>) >> constant<2>, Word{},
                                           stream_[0], stream_[1], key_[0], key_[1]});
    });
  }

  /// As two calls of `bits`, with one copy of the generator to record.
  SPANWISE_INLINE std::pair<Word, Word> two_words() {
    const auto straddles = (drawn_ & constant<3U>) == constant<3U>;
    const Word left_over = words_[0];
    refill_if(((drawn_ + constant<1U>)&constant<2U>) == constant<0U>);
    drawn_ += constant<2U>;
    const std::pair<Word, Word> drawn(select(straddles, left_over, words_[0]),
                                      select(straddles, words_[0], words_[1]));
    words_[0] = select(straddles, words_[1], words_[2]);
    words_[1] = select(straddles, words_[2], words_[3]);
    words_[2] = words_[3];
    return drawn;
  }

  template <class X>
  SPANWISE_INLINE static std::array<Word, 2> halves(const X& x) {
    const auto wide = cast<std::uint64_t>(x);
    return {Word(cast<std::uint32_t>(wide)), Word(cast<std::uint32_t>(wide >> constant<32>))};
  }

  std::array<Word, 2> key_;
  std::array<Word, 2> stream_;
  std::array<Word, 4> words_{};
  Word drawn_{};
};

template <class Seed, class Index>
random(Seed, Index) -> random<detail::random_word_t<Seed, Index>>;

}  // namespace spanwise
