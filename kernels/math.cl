#ifdef __cplusplus
R"CL(
#endif
// The common float functions, for CPU drivers that compile with Clang straight to the host's
// instructions. PoCL's own are several times slower, and its vector sin, cos and tan give wrong
// results in every small lane once one lane is huge. These keep OpenCL's error bounds; the
// polynomials are minimax fits.
//
// A program holds this file once for scalars and once for vectors, as it needs them. SW_N is
// nothing or the width, and SW_ANY_N tests a comparison of that width.

#if SW_CLANG_VECTORS
#pragma float_control(precise, on, push)  // Fast math would undo the rounding tricks.
#define SW_TYPED(name) SW_JOIN(name, SW_N)
#define SW_OWN(name) SW_JOIN(sw_##name##_, SW_F)
#define SW_F SW_TYPED(float)
#define SW_I SW_TYPED(int)
#define SW_D SW_TYPED(double)
#define SW_BITS(x) SW_TYPED(as_int)(x)
#define SW_REAL(x) SW_TYPED(as_float)(x)
#define SW_FMA(a, b, c) fma((SW_F)(a), (SW_F)(b), (SW_F)(c))
#define SW_IF(condition, a, b) ((condition) ? (SW_F)(a) : (SW_F)(b))
#define SW_ROUNDER 0x1.8p23f  // Adding it leaves the nearest integer in the low bits.

// NaN stays NaN.
SW_FUNCTION SW_F SW_OWN(within)(SW_F x, float bound) {
  x = SW_IF(x < -bound, -bound, x);
  return SW_IF(x > bound, bound, x);
}

// exp(r) * 2^n for |r| <= ln(2) / 2, where `shifted` is n + SW_ROUNDER.
SW_FUNCTION SW_F SW_OWN(scaled_exp)(SW_F r, SW_F shifted) {
  SW_F p = SW_FMA(0.00138195115f, r, 0.0083686905f);
  p = SW_FMA(SW_FMA(SW_FMA(p, r, 0.041668281f), r, 0.166665211f), r, 0.49999994f);
  p = SW_FMA(SW_FMA(p, r, 1), r, 1);
  const SW_I n = SW_BITS(shifted) - as_int(SW_ROUNDER);
  return p * SW_REAL(((n >> 1) + 127) << 23) * SW_REAL((n - (n >> 1) + 127) << 23);
}

SW_FUNCTION SW_F SW_OWN(exp)(SW_F x) {
  x = SW_OWN(within)(x, 120);
  const SW_F shifted = SW_FMA(x, M_LOG2E_F, SW_ROUNDER);
  const SW_F n = shifted - SW_ROUNDER;
  return SW_OWN(scaled_exp)(SW_FMA(n, 1.90465421e-09f, SW_FMA(n, -0.693147182f, x)), shifted);
}

SW_FUNCTION SW_F SW_OWN(exp2)(SW_F x) {
  x = SW_OWN(within)(x, 170);
  const SW_F shifted = x + SW_ROUNDER;
  return SW_OWN(scaled_exp)((x - (shifted - SW_ROUNDER)) * M_LN2_F, shifted);
}

SW_FUNCTION SW_F SW_OWN(tanh)(SW_F x) {
  const SW_F s = x * x;
  SW_F p = SW_FMA(SW_FMA(-0.00589754572f, s, 0.0207986627f), s, -0.0537848175f);
  p = SW_FMA(SW_FMA(p, s, 0.133319378f), s, -0.333332986f);
  const SW_F far = 1 - 2 / (SW_OWN(exp)(2 * fabs(x)) + 1);
  return copysign(SW_IF(s < 0.36f, SW_FMA(p * s, x, x), far), x);
}

SW_FUNCTION SW_F SW_OWN(erfc)(SW_F x) {
  const SW_F a = fabs(SW_OWN(within)(x, 10.2f));
  const SW_F scale = 1 / (a + 2);
  const SW_F t = (a - 2) * scale;
  SW_F p = SW_FMA(SW_FMA(-4.54706897e-05f, t, -0.000529658457f), t, -0.000730597123f);
  p = SW_FMA(SW_FMA(SW_FMA(p, t, 0.00304258382f), t, 0.00643846905f), t, -0.0215023383f);
  p = SW_FMA(SW_FMA(SW_FMA(p, t, -0.0364367999f), t, 0.279471397f), t, -0.68716085f);
  p = SW_FMA(p, t, 1.02158272f) * scale;
  const SW_F square = a * a;
  const SW_F tail = SW_FMA(p, SW_FMA(-a, a, square), p) * SW_OWN(exp)(-square);
  return SW_IF(x < 0, 2 - tail, tail);
}

SW_FUNCTION SW_F SW_OWN(erf)(SW_F x) {
  const SW_F s = x * x;
  SW_F p = SW_FMA(SW_FMA(-4.40226431e-05f, s, -0.000433890062f), s, 0.00477605779f);
  p = SW_FMA(SW_FMA(SW_FMA(p, s, -0.0266405158f), s, 0.112785995f), s, -0.376121998f);
  return SW_IF(s < 1, SW_FMA(p, s, 1.12837911f) * x, copysign(1 - SW_OWN(erfc)(fabs(x)), x));
}

// Returns m in [sqrt(1/2), sqrt(2)) and sets e, so that x = m * 2^e. An x that has no finite
// logarithm gives an e that makes the logarithm right.
SW_FUNCTION SW_F SW_OWN(split)(SW_F x, SW_F* e) {
  const SW_I bits = SW_BITS(SW_IF(x < FLT_MIN, x * 0x1p23f, x));
  const SW_I exponent = (bits - as_int(M_SQRT1_2_F)) & (int)0xff800000;
  *e = SW_FMA(SW_TYPED(convert_float)(exponent), 0x1p-23f, SW_IF(x < FLT_MIN, -23, 0));
  *e = SW_IF(x > 0, SW_IF(x < INFINITY, *e, x), SW_IF(x == 0, -INFINITY, NAN));
  return SW_REAL(bits - exponent);
}

// e * per_bit + ln(m) * per_unit.
SW_FUNCTION SW_F SW_OWN(logarithm)(SW_F x, float per_bit, float per_unit) {
  SW_F e;
  const SW_F f = SW_OWN(split)(x, &e) - 1;
  SW_F p = SW_FMA(SW_FMA(-0.0762467533f, f, 0.129110545f), f, -0.132453024f);
  p = SW_FMA(SW_FMA(SW_FMA(p, f, 0.1418093f), f, -0.166086659f), f, 0.200020075f);
  p = SW_FMA(SW_FMA(SW_FMA(p, f, -0.250016034f), f, 0.333333254f), f, -0.499999881f);
  return SW_FMA(e, per_bit, SW_FMA(p * f, f, f) * per_unit);
}

SW_FUNCTION SW_F SW_OWN(log)(SW_F x) { return SW_OWN(logarithm)(x, M_LN2_F, 1); }
SW_FUNCTION SW_F SW_OWN(log2)(SW_F x) { return SW_OWN(logarithm)(x, 1, M_LOG2E_F); }
SW_FUNCTION SW_F SW_OWN(log10)(SW_F x) { return SW_OWN(logarithm)(x, 0.30103001f, M_LOG10E_F); }

#ifdef cl_khr_fp64
// The logarithm needs more than float's precision, since y magnifies its error.
SW_FUNCTION SW_F SW_OWN(pow)(SW_F x, SW_F y) {
  SW_F e;
  const SW_D m = SW_TYPED(convert_double)(SW_OWN(split)(fabs(x), &e));
  const SW_D z = (m - 1) / (m + 1);
  const SW_D s = z * z;
  SW_D p = fma(fma((SW_D)(0.34074491172446186), s, 0.41167188079140105), s, 0.57708359976425527);
  p = fma(fma(p, s, 0.9617966732584724), s, 2.8853900817901583);
  const SW_D power = SW_TYPED(convert_double)(y) * fma(p, z, SW_TYPED(convert_double)(e));
  const SW_F shifted = SW_OWN(within)(SW_TYPED(convert_float)(power), 170) + SW_ROUNDER;
  const SW_F r = SW_TYPED(convert_float)(power - SW_TYPED(convert_double)(shifted - SW_ROUNDER));
  SW_F result = SW_OWN(scaled_exp)(SW_OWN(within)(r, 0.6f) * M_LN2_F, shifted);

  const SW_I whole = rint(y) == y;
  result = SW_IF(whole & (rint(y / 2) != y / 2), copysign(result, x), result);
  result = SW_IF(!whole & (x < 0) & (x > -INFINITY), NAN, result);
  return SW_IF((y == 0) | (x == 1) | ((x == -1) & (fabs(y) == INFINITY)), 1, result);
}

// In PoCL's own, a zero or another odd lane spoils its neighbours, so those go one at a time. It
// also gives infinity for some results that are far below the smallest double.
SW_FUNCTION SW_D SW_JOIN(sw_pow_, SW_D)(SW_D x, SW_D y) {
  const SW_D power = y * log2(fabs(x));
  const SW_D is_odd =
      (fabs(power) < 1000) & (fabs(x) >= DBL_MIN) & ((x > 0) | (rint(y) == y)) ? (SW_D)(0) : (SW_D)(1);
  union {
    SW_D all;
    double lanes[sizeof(SW_D) / 8];
  } xs = {x}, ys = {y}, odd = {is_odd}, powers = {power}, found;
  found.all = pow(is_odd != 0 ? (SW_D)(2) : x, is_odd != 0 ? (SW_D)(2) : y);
  for (int k = 0; k < sizeof(SW_D) / 8; ++k) {
    if (odd.lanes[k] == 0) continue;
    const double own = pow(xs.lanes[k], ys.lanes[k]);
    found.lanes[k] = powers.lanes[k] < -1080 && !isnan(own) ? copysign(0.0, own) : own;
  }
  return found.all;
}

// PoCL's own fmod and remainder take seconds over a zero or a subnormal. This takes 50 bits of the
// quotient at a time, and each step is exact.
SW_FUNCTION SW_D SW_JOIN(sw_left_over_, SW_D)(SW_D x, SW_D y) {
  SW_D rest = (fabs(x) < INFINITY) & (fabs(y) > 0) ? fabs(x) : (SW_D)(NAN);
  while (SW_ANY_N(SW_TYPED(convert_int)(rest >= fabs(y)))) {
    SW_D unit = fabs(y);
    while (SW_ANY_N(SW_TYPED(convert_int)(rest > unit * 0x1p50))) {
      unit = rest > unit * 0x1p50 ? unit * 0x1p50 : unit;
    }
    const SW_D less = fma(-trunc(rest / unit), unit, rest);
    rest = rest >= unit ? (less < 0 ? less + unit : less) : rest;
  }
  return rest;
}

SW_FUNCTION SW_D SW_JOIN(sw_fmod_, SW_D)(SW_D x, SW_D y) {
  return copysign(SW_JOIN(sw_left_over_, SW_D)(x, y), x);
}

SW_FUNCTION SW_D SW_JOIN(sw_remainder_, SW_D)(SW_D x, SW_D y) {
  const SW_D unit = fabs(y);
  const SW_D rest = SW_JOIN(sw_left_over_, SW_D)(x, 2 * unit);
  const SW_D once = rest - unit;
  const SW_D nearest = rest > unit - rest ? (once >= unit - once ? once - unit : once) : rest;
  return nearest * copysign((SW_D)(1), x);
}
#else
SW_FUNCTION SW_F SW_OWN(pow)(SW_F x, SW_F y) { return pow(x, y); }
#endif

// Arguments this far out are rare, and go to the driver's scalar function one lane at a time.
#define SW_OR_FAR_OUT(name, x, near)                                         \
  union {                                                                    \
    SW_F all;                                                                \
    float lanes[sizeof(SW_F) / 4];                                           \
  } given = {x}, found = {near};                                             \
  if (!SW_ANY_N(fabs(x) > 32768)) return found.all;                          \
  for (int k = 0; k < sizeof(SW_F) / 4; ++k) {                               \
    if (fabs(given.lanes[k]) > 32768) found.lanes[k] = name(given.lanes[k]); \
  }                                                                          \
  return found.all

// x - n * pi, with pi in three parts.
SW_FUNCTION SW_F SW_OWN(less_pi)(SW_F x, SW_F n) {
  return SW_FMA(n, 3.43024902e-15f, SW_FMA(n, 8.74227766e-08f, SW_FMA(n, -3.14159274f, x)));
}

// sin(r) for |r| <= pi / 2, negated where the integer in `shifted` is odd.
SW_FUNCTION SW_F SW_OWN(signed_sin)(SW_F r, SW_F shifted) {
  const SW_F s = r * r;
  const SW_F p = SW_FMA(SW_FMA(2.60514048e-06f, s, -0.000198094407f), s, 0.00833306648f);
  const SW_F sine = SW_OWN(within)(SW_FMA(SW_FMA(p, s, -0.166666597f) * s, r, r), 1);
  return SW_REAL(SW_BITS(sine) ^ (SW_BITS(shifted) << 31));
}

SW_FUNCTION SW_F SW_OWN(sin)(SW_F x) {
  const SW_F shifted = SW_FMA(x, M_1_PI_F, SW_ROUNDER);
  const SW_F sine = SW_OWN(signed_sin)(SW_OWN(less_pi)(x, shifted - SW_ROUNDER), shifted);
  SW_OR_FAR_OUT(sin, x, SW_IF(x == 0, x, sine));
}

SW_FUNCTION SW_F SW_OWN(cos)(SW_F x) {
  const SW_F shifted = SW_FMA(x, M_1_PI_F, 0.5f) + SW_ROUNDER;
  const SW_F r = SW_OWN(less_pi)(x, shifted - SW_ROUNDER - 0.5f);
  const SW_F cosine = SW_IF(fabs(x) < 0x1p-12f, 1, SW_OWN(signed_sin)(r, shifted));
  SW_OR_FAR_OUT(cos, x, cosine);
}

SW_FUNCTION SW_F SW_OWN(tan)(SW_F x) {
  const SW_F shifted = SW_FMA(x, M_2_PI_F, SW_ROUNDER);
  const SW_F r = SW_OWN(less_pi)(x, (shifted - SW_ROUNDER) / 2);
  const SW_F s = r * r;
  SW_F p = SW_FMA(SW_FMA(0.00950776227f, s, 0.00291499705f), s, 0.0245567784f);
  p = SW_FMA(SW_FMA(SW_FMA(p, s, 0.0533760898f), s, 0.133392215f), s, 0.333331406f);
  const SW_F t = SW_IF(x == 0, x, SW_FMA(p * s, r, r));
  SW_OR_FAR_OUT(tan, x, SW_IF((SW_BITS(shifted) & 1) != 0, -1 / t, t));
}

#pragma float_control(pop)
#endif

#ifdef __cplusplus
)CL"
#endif
