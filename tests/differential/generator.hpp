#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <random>
#include <utility>

#include "syntax.hpp"

namespace differential {

using spanwise::detail::bits_of;
using spanwise::detail::is_floating;
using spanwise::detail::size_of;

/// Random choices that a seed fixes under every standard library.
class dice {
 public:
  explicit dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// The bits of a value that is small, at an edge of its type, or anything at all.
  std::uint64_t value(type of) {
    if (of == type::boolean) return below(2);
    if (is_floating(of)) return of == type::f32 ? bits_of(real<float>()) : bits_of(real<double>());
    const std::uint64_t top = std::uint64_t{1} << (8 * size_of(of) - 1);
    return among({below(4), below(41) - 20, below(2001) - 1000, engine_(), top - below(2)});
  }

 private:
  template <class T>
  T real() {
    using limits = std::numeric_limits<T>;
    const T sign = one_in(2) ? 1 : -1;
    if (one_in(8)) {
      return sign * among({T{0}, T{0.5}, T{1}, T{2.5}, limits::max(), limits::min(),
                           limits::denorm_min(), limits::infinity(), limits::quiet_NaN()});
    }
    const T fraction = static_cast<T>(engine_() >> 11) * T{0x1p-53};
    return sign * std::ldexp(fraction, static_cast<int>(below(one_in(4) ? 66 : 9)));
  }

  std::mt19937_64 engine_;
};

/// Makes programs whose every result C++ defines: no signed overflow, no division by zero, no
/// shift past the width and no index out of range.
class generator {
 public:
  /// Most programs have everything. The others lack what keeps a device from its widest vectors.
  explicit generator(std::uint64_t seed)
      : dice_(seed), is_chain_(seed % 8 == 3), is_light_(seed % 8 == 7) {}

  program make() {
    program made(is_light_ ? 2 : is_chain_ ? 10 : 40);
    for (body& each : made) {
      variables_.clear();
      native_branches_ = is_light_ ? 0 : 3;
      for (int k = 0; k < 2; ++k) {
        each.variables.push_back(is_chain_ ? cast({form::hash, type::u32}, any_type()) : term(1));
        variables_.push_back(each.variables.back().result);
      }
      each.code = statements(is_light_ ? 0 : 2, 2);
    }
    return made;
  }

 private:
  static bool is_signed(type of) { return of < type::f32 && static_cast<int>(of) % 2 == 0; }
  static int width(type of) { return of == type::boolean ? 1 : 8 * static_cast<int>(size_of(of)); }
  static type promoted(type of) { return width(of) < 32 ? type::i32 : of; }

  /// The enumerators' order is that of the usual arithmetic conversions.
  static type common(type a, type b) { return std::max(promoted(a), promoted(b)); }

  static expression whole_number(int number) { return {form::literal, type::i32, bits_of(number)}; }

  static expression cast(expression x, type to) {
    return x.result == to ? x : expression{form::cast, to, 0, {std::move(x)}};
  }

  static expression apply(form is, expression a, expression b) {
    const bool keeps_type = (is == form::minimum || is == form::maximum) && a.result == b.result;
    const type result = is >= form::less && is <= form::not_equal ? type::boolean
                        : keeps_type                              ? a.result
                        : is >= form::shift_left                  ? promoted(a.result)
                                                                  : common(a.result, b.result);
    return {is, result, 0, {std::move(a), std::move(b)}};
  }

  /// `x`, shifted until its magnitude fits `bits`.
  static expression within(expression x, int bits) {
    const int excess = width(x.result) - bits;
    return excess <= 0 ? x : apply(form::shift_right, std::move(x), whole_number(excess));
  }

  [[nodiscard]] bool has_memory() const { return !is_light_ && !is_chain_; }
  type any_type() { return static_cast<type>(dice_.below(11)); }
  bool take_native_branch() { return native_branches_-- > 0; }

  expression integer(int depth) {
    expression x = term(depth);
    return is_floating(x.result) ? cast(std::move(x), static_cast<type>(dice_.below(8))) : x;
  }

  expression real(int depth) {
    expression x = term(depth);
    return is_floating(x.result) ? x : cast(std::move(x), dice_.among({type::f32, type::f64}));
  }

  expression below(int bound, int depth) {
    return apply(form::bit_and, cast(term(depth), type::i32), whole_number(bound - 1));
  }

  /// A right operand. Four kinds of them keep the interpreter's instantiations few.
  static expression beside(type left, expression x) {
    if (x.result == type::i32 || x.result == type::u64 || x.result == type::f32) return x;
    return cast(std::move(x), left);
  }

  expression condition(int depth) {
    if (depth > 0 && dice_.one_in(6) && take_native_branch()) {
      return {dice_.among({form::native_and, form::native_or}),
              type::boolean,
              0,
              {condition(depth - 1), condition(depth - 1)}};
    }
    if (dice_.one_in(4)) return cast(below(2, depth), type::boolean);
    const form is = dice_.among({form::less, form::less, form::greater_equal, form::greater_equal,
                                 form::equal, form::not_equal});
    expression left = term(depth);
    expression right = beside(left.result, term(0));
    return apply(is, std::move(left), std::move(right));
  }

  expression leaf() {
    const std::size_t choice = dice_.below(10);
    if (choice < 4 && !variables_.empty()) {
      const std::size_t k = dice_.below(variables_.size());
      return {form::variable, variables_[k], k};
    }
    if (choice == 4 || choice == 5) {
      const type of = any_type();
      return {choice == 4 ? form::literal : form::capture, of, dice_.value(of)};
    }
    if (choice == 6 && has_memory()) return any_field();
    if (choice == 7 && dice_.one_in(2)) return {form::index, type::i64};
    // A light body's widest element sets a GPU's width.
    const std::size_t k = dice_.below(is_light_ && !dice_.one_in(4) ? 4 : input_types.size());
    return {form::input, input_types[k], k};
  }

  expression any_field() {
    const std::size_t k = dice_.below(field_types.size());
    return {form::field, field_types[k], k};
  }

  expression arithmetic(int depth) {
    const form is = dice_.among({form::add, form::subtract, form::multiply});
    expression a = term(depth);
    expression b = beside(a.result, term(depth));
    if (const type result = common(a.result, b.result); is_signed(result)) {
      const int bits = is == form::multiply ? width(result) / 2 - 1 : width(result) - 2;
      a = within(std::move(a), bits);
      b = beside(a.result, within(std::move(b), bits));
    }
    return apply(is, std::move(a), std::move(b));
  }

  expression division(int depth) {
    expression a = term(depth);
    expression b = beside(a.result, leaf());
    if (!has_memory()) b = cast(std::move(b), type::f32);
    if (is_floating(common(a.result, b.result)))
      return apply(form::divide, std::move(a), std::move(b));
    const form is = dice_.among({form::divide, form::remainder});
    if (dice_.one_in(2)) {
      const expression divisor = dice_.one_in(2)
                                     ? apply(form::add, below(64, 0), whole_number(1))
                                     : apply(form::subtract, whole_number(-2), below(64, 0));
      return apply(is, std::move(a), divisor);
    }
    const expression quotient = apply(is, std::move(a), b);
    return choice(apply(form::greater_equal, b, whole_number(1)), quotient, true);
  }

  expression choice(expression test, expression taken, bool must_branch) {
    const type result = taken.result;
    const form is = is_light_ || (!must_branch && dice_.one_in(2)) ? form::select
                    : dice_.one_in(2) && take_native_branch()      ? form::native_choice
                                                                   : form::merged_choice;
    return {is, result, 0, {std::move(test), std::move(taken), cast(leaf(), result)}};
  }

  expression bitwise(int depth) {
    const form is = dice_.among(
        {form::bit_and, form::bit_or, form::bit_xor, form::shift_left, form::shift_right});
    expression a = integer(depth);
    if (is >= form::shift_left) return apply(is, a, below(width(promoted(a.result)), 0));
    expression b = beside(a.result, integer(depth));
    return apply(is, std::move(a), std::move(b));
  }

  expression unary(int depth) {
    const auto is = static_cast<form>(static_cast<std::size_t>(form::bit_cast) + dice_.below(15));
    if (is >= form::floor) {
      expression x = real(depth);
      return {is, is >= form::isnan ? type::boolean : x.result, 0, {std::move(x)}};
    }
    if (is >= form::popcount) {
      const type counted = dice_.among({type::u8, type::u16, type::u32, type::u64});
      return {is, type::i32, 0, {cast(term(depth), counted)}};
    }
    expression x = is == form::bit_not ? integer(depth) : term(depth);
    if (is == form::bit_cast) {
      const bool is_wide = width(x.result) == 64;
      if (is_floating(x.result)) return {is, is_wide ? type::u64 : type::u32, 0, {std::move(x)}};
      return {is,
              is_wide ? type::f64 : type::f32,
              0,
              {cast(std::move(x), is_wide ? type::u64 : type::u32)}};
    }
    const type result = is == form::logical_not ? type::boolean : promoted(x.result);
    if (is_signed(result) && is != form::bit_not) x = within(std::move(x), width(result) - 1);
    return {is, result, 0, {std::move(x)}};
  }

  expression read(int depth) {
    if (dice_.one_in(3)) return {form::slot, type::i32, 0, {below(slot_count, depth)}};
    // Consecutive indices take a path of their own in SIMD source.
    expression at = dice_.one_in(4) ? expression{form::index, type::i64} : below(table_size, depth);
    if (dice_.one_in(2)) return {form::gather, type::f32, 0, {std::move(at)}};
    const expression field = any_field();
    return {form::gather_field, field.result, field.detail, {std::move(at)}};
  }

  expression term(int depth) {
    if (depth-- == 0) return leaf();
    switch (dice_.below(16)) {
      case 0: return leaf();
      case 1: return division(depth);
      case 2:
      case 3: return bitwise(depth);
      case 4:
      case 5:
      case 6: return unary(depth);
      case 7: return condition(depth);
      case 8: {
        expression test = condition(0);
        return choice(std::move(test), term(depth), false);
      }
      case 9: {
        const type to = any_type();
        return cast(term(depth), to);
      }
      case 10: {
        const form is = dice_.among({form::minimum, form::maximum});
        const expression a = term(depth);
        return apply(is, a, beside(a.result, leaf()));
      }
      case 11: {
        const expression a = real(depth);
        return {form::fma, a.result, 0, {a, cast(leaf(), a.result), cast(leaf(), a.result)}};
      }
      case 12: return has_memory() ? read(depth) : leaf();
      default: return arithmetic(depth);
    }
  }

  statement simple_statement() {
    const std::size_t k = dice_.below(variables_.size());
    switch (dice_.below(has_memory() ? 24 : 18)) {
      case 0:
      case 1: return {action::observe, 0, {term(2)}};
      case 18:
      case 19: {
        const expression field = any_field();
        return {action::set_field, field.detail, {cast(term(1), field.result)}};
      }
      case 20: return {action::store, 0, {below(slot_count, 0), cast(term(1), type::i32)}};
      case 21: return {action::take_struct, 0, {condition(0), below(table_size, 0)}};
      case 22: {
        statement made{action::make_struct};
        for (const type of : field_types) made.values.push_back(cast(leaf(), of));
        return made;
      }
      case 23: return {action::observe, 0, {any_field()}};
      default: return {action::assign, k, {cast(term(2), variables_[k])}};
    }
  }

  statement compound_statement(int depth) {
    const std::size_t kind = dice_.below(6);
    if (kind == 0) {
      return {action::counted_loop, 0, {below(4, 0)}, statements(depth, 1)};
    }
    if (kind == 1)
      return {action::while_loop, 1 + dice_.below(5), {condition(1)}, statements(depth, 1)};
    statement made{kind < 5 && take_native_branch() ? action::native_if : action::merged_if,
                   0,
                   {condition(1)},
                   statements(depth, 1)};
    if (dice_.one_in(3)) made.otherwise = statements(0, 1);
    if (made.does == action::native_if && dice_.one_in(3))
      made.inner.push_back({action::leave, dice_.below(2)});
    return made;
  }

  block statements(int depth, std::size_t fewest) {
    block made(fewest + (dice_.one_in(3) ? 1 : 0));
    for (statement& each : made)
      each = depth > 0 && dice_.below(5) < 2 ? compound_statement(depth - 1) : simple_statement();
    return made;
  }

  dice dice_;
  bool is_chain_;
  bool is_light_;
  std::vector<type> variables_;
  int native_branches_ = 0;
};

}  // namespace differential
