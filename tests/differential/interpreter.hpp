#pragma once

#include <cstring>
#include <spanwise/spanwise.hpp>
#include <stdexcept>
#include <tuple>
#include <variant>

#include "syntax.hpp"

// Bodies mix signs and negate bools on purpose.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wbool-operation"

namespace differential {

namespace sw = spanwise;

struct padded {
  std::int8_t tag;
  double weight;
  std::uint16_t code;
  float mass;
};
SPANWISE_STRUCT(padded, tag, weight, code, mass)

/// Runs a syntax tree with the operators that a hand-written body would use. On plain values that
/// is native C++, and on recorded ones it records the body.
template <bool Recorded>
class interpreter {
 public:
  template <class T>
  using held = std::conditional_t<Recorded, sw::detail::recorded_t<T>, T>;

  /// In the order of `type`.
  using value =
      std::variant<held<std::int8_t>, held<std::uint8_t>, held<std::int16_t>, held<std::uint16_t>,
                   held<std::int32_t>, held<std::uint32_t>, held<std::int64_t>, held<std::uint64_t>,
                   held<float>, held<double>, held<bool>>;
  using position = held<std::int64_t>;

  /// One index's view of the call's arguments.
  struct arguments {
    position index;
    std::array<value, input_types.size()> inputs;
    sw::detail::function_ref<held<float>(const position&)> table;
    sw::detail::function_ref<held<padded>(const position&)> structs;
    sw::detail::function_ref<held<int>&(const position&)> slots;
    held<padded>& own;
    held<std::uint32_t>& hash;
  };

  template <class X>
  static value wrap(const X& x) {
    return value(std::in_place_type<X>, x);
  }

  static void run(const body& code, const arguments& given) {
    // A scope merges the paths of the body's native branches, which would otherwise multiply.
    sw::if_(sw::like(given.index, std::true_type{}), [&] {
      interpreter frame(given);
      frame.variables_.reserve(code.variables.size());
      for (const expression& start : code.variables)
        frame.variables_.push_back(frame.evaluate(start));
      frame.perform(code.code);
      for (const value& each : frame.variables_) frame.observe(each);
    });
  }

 private:
  enum class flow : std::uint8_t { on, next_round, out };

  explicit interpreter(const arguments& given) : given_(given) {}

  /// Calls `action(T{})` for the plain type T that `of` names.
  template <std::size_t K = 0, class Action>
  static value with_type(type of, const Action& action) {
    if constexpr (K + 1 < std::variant_size_v<value>) {
      if (static_cast<std::size_t>(of) != K) return with_type<K + 1>(of, action);
    }
    return action(sw::plain_t<std::variant_alternative_t<K, value>>{});
  }

  /// Calls `action` with what `x` holds. It compiles faster than `std::visit`.
  template <class Action>
  static value with(const value& x, const Action& action) {
    return with_type(static_cast<type>(x.index()),
                     [&]<class T>(T) { return action(*std::get_if<held<T>>(&x)); });
  }

  [[noreturn]] static value malformed() {
    throw std::logic_error("the generator broke a type rule");
  }

  static value number(const expression& e) {
    return with_type(e.result, [&]<class T>(T plain) {
      std::memcpy(&plain, &e.detail, sizeof plain);
      if constexpr (Recorded) {
        return wrap(held<T>(sw::detail::from_node{sw::detail::recorder::current().host_value(
            e.result, sw::detail::bits_of(plain), e.is == form::literal)}));
      } else {
        return wrap(plain);
      }
    });
  }

  /// C++ leaves it undefined to convert a float that does not fit, so that becomes 0.
  template <class To, class X>
  static value convert(const X& x) {
    using from = sw::plain_t<X>;
    if constexpr (std::floating_point<from> && std::integral<To> && !std::same_as<To, bool>) {
      constexpr from bound = 2 * static_cast<from>(To{1} << (std::numeric_limits<To>::digits - 1));
      const X size = sw::fabs(x);
      return wrap(
          sw::cast<To>(sw::select(size < from{bound}, std::is_signed_v<To> ? x : size, from{})));
    } else {
      return wrap(sw::cast<To>(x));
    }
  }

  /// NaN payloads are outside the promise.
  template <class X>
  static auto bits_without_nan(const X& x) {
    using word = std::conditional_t<sizeof(sw::plain_t<X>) == 4, std::uint32_t, std::uint64_t>;
    return sw::select(sw::isnan(x), word{77}, sw::bit_cast<word>(x));
  }

  template <class X>
  static value unary(form is, const X& x) {
    using plain = sw::plain_t<X>;
    if (is == form::negate) return wrap(-x);
    if (is == form::logical_not) return wrap(!x);
    if (is == form::absolute) return wrap(sw::abs(x));
    if constexpr (std::floating_point<plain>) {
      switch (is) {
        case form::bit_cast: return wrap(bits_without_nan(x));
        case form::floor: return wrap(sw::floor(x));
        case form::ceil: return wrap(sw::ceil(x));
        case form::trunc: return wrap(sw::trunc(x));
        case form::rint: return wrap(sw::rint(x));
        case form::round: return wrap(sw::round(x));
        case form::sqrt: return wrap(sw::sqrt(x));
        case form::isnan: return wrap(sw::isnan(x));
        default: return wrap(sw::isinf(x));
      }
    } else if (is == form::bit_not) {
      return wrap(~x);
    } else if constexpr (sw::detail::unsigned_number<plain>) {
      if (is == form::popcount) return wrap(sw::popcount(x));
      if (is == form::leading_zeros) return wrap(sw::countl_zero(x));
      if constexpr (sizeof(plain) >= 4)
        return wrap(sw::bit_cast<std::conditional_t<sizeof(plain) == 4, float, double>>(x));
    }
    return malformed();
  }

  template <class A, class B>
  static value binary(form is, const A& a, const B& b) {
    switch (is) {
      case form::add: return wrap(a + b);
      case form::subtract: return wrap(a - b);
      case form::multiply: return wrap(a * b);
      case form::divide: return wrap(a / b);
      case form::less: return wrap(a < b);
      case form::greater_equal: return wrap(a >= b);
      case form::equal: return wrap(a == b);
      case form::not_equal: return wrap(a != b);
      case form::minimum: return wrap(sw::min(a, b));
      case form::maximum: return wrap(sw::max(a, b));
      default: break;
    }
    if constexpr (std::integral<sw::plain_t<A>> && std::integral<sw::plain_t<B>>) {
      switch (is) {
        case form::remainder: return wrap(a % b);
        case form::bit_and: return wrap(a & b);
        case form::bit_or: return wrap(a | b);
        case form::bit_xor: return wrap(a ^ b);
        case form::shift_left: return wrap(a << b);
        default: return wrap(a >> b);
      }
    }
    return malformed();
  }

  value binary(const expression& e) {
    const value left = evaluate(e.operands[0]);
    const value right = evaluate(e.operands[1]);
    return with(left, [&]<class A>(const A& a) {
      if (const auto* b = std::get_if<held<std::int32_t>>(&right)) return binary(e.is, a, *b);
      if (const auto* b = std::get_if<held<std::uint64_t>>(&right)) return binary(e.is, a, *b);
      if (const auto* b = std::get_if<held<float>>(&right)) return binary(e.is, a, *b);
      return binary(e.is, a, std::get<A>(right));
    });
  }

  template <class T>
  value ternary(const expression& e) {
    const auto operand = [&](std::size_t k) { return as<T>(e.operands[k]); };
    if constexpr (std::floating_point<T>) {
      if (e.is == form::fma) {
        const std::array all{operand(0), operand(1), operand(2)};
        return wrap(sw::fma(all[0], all[1], all[2]));
      }
    }
    const held<bool> test = as<bool>(e.operands[0]);
    if (e.is == form::native_choice) return wrap(test ? operand(1) : operand(2));
    if (e.is == form::merged_choice)
      return wrap(sw::if_(test, [&] { return operand(1); }, [&] { return operand(2); }));
    const held<T> taken = operand(1);
    return wrap(sw::select(test, taken, operand(2)));
  }

  static value field(const held<padded>& of, std::size_t k) {
    return k == 0   ? wrap(of.tag)
           : k == 1 ? wrap(of.weight)
           : k == 2 ? wrap(of.code)
                    : wrap(of.mass);
  }

  template <class T>
  held<T> as(const expression& e) {
    return std::get<held<T>>(evaluate(e));
  }

  position place(const expression& e) {
    return e.result == type::i64 ? as<std::int64_t>(e) : sw::cast<std::int64_t>(as<int>(e));
  }

  value evaluate(const expression& e) {
    value result = compute(e);
    return static_cast<type>(result.index()) == e.result ? result : malformed();
  }

  value compute(const expression& e) {
    const auto holds = [&](std::size_t k) { return as<bool>(e.operands[k]); };
    switch (e.is) {
      case form::literal:
      case form::capture: return number(e);
      case form::variable: return variables_[e.detail];
      case form::input: return given_.inputs[e.detail];
      case form::field: return field(given_.own, e.detail);
      case form::index: return wrap(given_.index);
      case form::hash: return wrap(given_.hash);
      case form::gather: return wrap(given_.table(place(e.operands[0])));
      case form::gather_field: return field(given_.structs(place(e.operands[0])), e.detail);
      case form::slot: return wrap(given_.slots(place(e.operands[0])));
      case form::native_and: return wrap(sw::like(given_.index, holds(0) && holds(1)));
      case form::native_or: return wrap(sw::like(given_.index, holds(0) || holds(1)));
      case form::cast:
        return with(evaluate(e.operands[0]), [&](const auto& x) {
          return with_type(e.result, [&]<class To>(To) { return convert<To>(x); });
        });
      default: break;
    }
    if (e.is < form::add)
      return with(evaluate(e.operands[0]), [&](const auto& x) { return unary(e.is, x); });
    if (e.is < form::fma) return binary(e);
    return with_type(e.result, [&]<class T>(T) { return this->template ternary<T>(e); });
  }

  template <class X>
  void mix(const X& x) {
    if constexpr (std::floating_point<sw::plain_t<X>>) {
      mix(bits_without_nan(x));
    } else {
      constexpr auto odd = sw::constant<2654435761U>;
      given_.hash = given_.hash * odd + sw::cast<std::uint32_t>(x);
      if constexpr (sizeof(sw::plain_t<X>) == 8)
        mix(sw::cast<std::uint32_t>(x >> sw::constant<32>));
    }
  }

  void observe(const value& seen) {
    with(seen, [&](const auto& x) { return mix(x), seen; });
  }

  void set_struct(const statement& s) {
    held<padded>& own = given_.own;
    if (s.does == action::take_struct) {
      const held<bool> test = as<bool>(s.values[0]);
      own = sw::select(test, given_.structs(place(s.values[1])), own);
    } else if (s.does == action::make_struct) {
      const std::tuple all{as<std::int8_t>(s.values[0]), as<double>(s.values[1]),
                           as<std::uint16_t>(s.values[2]), as<float>(s.values[3])};
      own = std::apply([](const auto&... each) { return sw::make<padded>(each...); }, all);
    } else {
      if (s.detail == 0) own.tag = as<std::int8_t>(s.values[0]);
      if (s.detail == 1) own.weight = as<double>(s.values[0]);
      if (s.detail == 2) own.code = as<std::uint16_t>(s.values[0]);
      if (s.detail == 3) own.mass = as<float>(s.values[0]);
    }
  }

  flow perform(const statement& s) {
    const auto test = [&] { return as<bool>(s.values[0]); };
    switch (s.does) {
      case action::assign: variables_[s.detail] = evaluate(s.values[0]); break;
      case action::store: given_.slots(place(s.values[0])) = as<int>(s.values[1]); break;
      case action::observe: observe(evaluate(s.values[0])); break;
      case action::leave: return s.detail == 0 ? flow::out : flow::next_round;
      case action::native_if: return perform(test() ? s.inner : s.otherwise);
      case action::merged_if:
        sw::if_(test(), [&] { perform(s.inner); }, [&] { perform(s.otherwise); });
        break;
      case action::counted_loop:
        sw::for_(as<int>(s.values[0]), [&](const auto& round) {
          mix(round);
          return perform(s.inner) != flow::out;
        });
        break;
      case action::while_loop: {
        auto left = sw::like(given_.index, s.detail);
        sw::while_([&] { return left-- > 0U && test(); },
                   [&] { return perform(s.inner) != flow::out; });
        break;
      }
      default: set_struct(s);
    }
    return flow::on;
  }

  flow perform(const block& code) {
    for (const statement& each : code) {
      if (const flow next = perform(each); next != flow::on) return next;
    }
    return flow::on;
  }

  const arguments& given_;
  std::vector<value> variables_;
};

}  // namespace differential

#pragma GCC diagnostic pop
