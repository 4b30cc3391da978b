// Exponentials, logarithms and the functions made of them, on numbers and on lanes. They use no
// table and no call, and on numbers no branch, so any compiler can vectorise them.
#pragma once

#include <ferry/core/simd/polynomials.hpp>
#include <ferry/core/simd/real_parts.hpp>

namespace ferry::detail::simd {

inline constexpr double log_of_2 = 0.69314718055994531;
inline constexpr double log2_of_e = 1.4426950408889634;

template <class V>
FERRY_DETAIL_LANE_FN V limited(const V& x, element_t<V> low, element_t<V> high) {
  return no_more_than(no_less_than(x, low), high);
}

// exp(r), for |r| up to log(2) / 2.
template <class V>
FERRY_DETAIL_LANE_FN V small_exp(const V& r) {
  return multiply_add(multiply_add(exp_series(r), r, 1), r, 1);
}

// exp(x) * 2^Shift.
template <int Shift = 0, class V>
FERRY_DETAIL_LANE_FN V exp(const V& given) {
  using f = format<V>;
  const V x = limited(given, f::either(-104, -746), f::either(90, 711));
  const auto rounder = f::rounder() + (2 * f::bias + Shift);
  const V rounded = multiply_add(x, element_t<V>(log2_of_e), rounder);
  return scale(small_exp(minus_logs_of_2<V>(x, rounded - rounder)), rounded);
}

// exp(high + low) * factor, with no rounding of that sum, which is about `rough`. The sum must not
// be far beyond where the result overflows or underflows.
template <class V>
FERRY_DETAIL_LANE_FN V exp_of_sum(const V& high, const V& low, const V& rough, const V& factor) {
  using f = format<V>;
  const auto rounder = f::rounder() + 2 * f::bias;
  const V rounded = multiply_add(rough, element_t<V>(log2_of_e), rounder);
  const V n = rounded - rounder;
  const V most = multiply_add(n, -f::either(0x1.62e4p-1, 0x1.62e42feep-1), high);
  const V rest = multiply_add(n, -f::either(0x1.7f7d1cp-20, 0x1.a39ef35793c76p-33), low);
  const V r = most + rest;
  const V sum = 1 + r;
  const V lost = ((1 - sum) + r) + ((most - r) + rest);
  return scale<V>(factor * (sum + multiply_add(r * r, exp_series(r), lost)), rounded);
}

template <class V>
FERRY_DETAIL_LANE_FN V exp2(const V& given) {
  using f = format<V>;
  const V x = limited(given, f::either(-151, -1076), f::either(129, 1025));
  const auto rounder = f::rounder() + 2 * f::bias;
  const V rounded = x + rounder;
  return scale(small_exp<V>((x - (rounded - rounder)) * element_t<V>(log_of_2)), rounded);
}

template <class V>
FERRY_DETAIL_LANE_FN V expm1(const V& given) {
  using f = format<V>;
  using real = element_t<V>;
  const V x = limited(given, -40, f::either(89, 710));
  const auto rounder = f::rounder() + (f::bias - 1);
  const V rounded = multiply_add(x, real(log2_of_e), rounder);
  const V r = minus_logs_of_2<V>(x, rounded - rounder);
  const V half_power = from_exponent(bits_of(rounded));
  const V half =
      multiply_add(half_power, multiply_add(r * r, exp_series(r), r), half_power - real(0.5));
  return choose(magnitude(x) < real(0x1p-60), x, half + half);
}

// log(1 + fraction), which is 2 atanh(s).
template <class V>
FERRY_DETAIL_LANE_FN V small_log(const V& fraction) {
  const V s = fraction / (fraction + 2);
  const V z = s * s;
  return multiply_add(s, multiply_add(z, log_series(z), -fraction), fraction);
}

template <class V>
FERRY_DETAIL_LANE_FN V log(const V& x) {
  const log_parts<V> parts = split_for_log(x);
  return multiply_add(parts.exponent, element_t<V>(log_of_2), small_log(parts.fraction));
}

template <class V>
FERRY_DETAIL_LANE_FN V log2(const V& x) {
  const log_parts<V> parts = split_for_log(x);
  return multiply_add(small_log(parts.fraction), element_t<V>(log2_of_e), parts.exponent);
}

// log10(2) is in two pieces, so that a power of ten has an exact logarithm.
template <class V>
FERRY_DETAIL_LANE_FN V log10(const V& x) {
  using f = format<V>;
  const log_parts<V> parts = split_for_log(x);
  const V rest = multiply_add(small_log(parts.fraction), element_t<V>(0.43429448190325183),
                              parts.exponent * f::either(0x1.3509f8p-18, 0x1.ef3fde623e256p-35));
  return multiply_add(parts.exponent, f::either(0x1.344p-2, 0x1.34413509p-2), rest);
}

template <class V>
FERRY_DETAIL_LANE_FN V log1p(const V& x) {
  const V sum = 1 + x;
  const V lost = (x - (sum - 1)) / sum;
  return choose(sum == 1, x, simd::log(sum) + choose(magnitude(lost) < 1, lost, 0));
}

// A logarithm as a sum, which has the further bits that a large power needs.
template <class V>
struct long_log {
  V high;
  V low;
};

// 2 atanh(s) is taken at the rounded s, and corrected by its slope there.
template <class V>
  requires is_single<V>
FERRY_DETAIL_LANE_FN long_log<V> long_log_of(const log_parts<V>& x) {
  const V& f = x.fraction;
  const V s = f / (f + 2);
  const V twice = s + s;
  const V z = s * s;
  const V small = multiply_add(fused(s, f, twice - f), (s - 1) - z, x.exponent * 0x1.7f7d1cp-20F);
  const V rest = multiply_add(s * z, multiply_add(z, fine_log_series(z), 2.F / 3), small);
  const V of_exponent = x.exponent * 0x1.62e4p-1F;
  const V high = of_exponent + twice + rest;
  return {high, ((of_exponent - high) + twice) + rest};
}

// A double's logarithm needs 64 bits, so its large terms are built from products that are exact:
// 2 atanh(s) is taken at the leading bits of s, and corrected by atanh's sum rule.
template <class V>
FERRY_DETAIL_LANE_FN long_log<V> long_log_of(const log_parts<V>& x) {
  const V& f = x.fraction;
  const V s = leading<17, V>(f / (f + 2));
  const V d = -fused(s, f, 2 * s - f) / ((f + 2) - f * s);
  const V z = s * s;
  const V cube = z * s;
  const V third = leading<26, V>(cube * (2.0 / 3));
  const V rest = multiply_add(cube * z, fine_log_series(z),
                              multiply_add(2 * cube - 3 * third, 1.0 / 3,
                                           multiply_add(x.exponent, 0x1.a39ef35793c76p-33,
                                                        d * multiply_add(d * d, 2.0 / 3, 2))));
  const V of_exponent = x.exponent * 0x1.62e42feep-1;
  const V high = of_exponent + 2 * s + third + rest;
  return {high, (((of_exponent - high) + 2 * s) + third) + rest};
}

template <class V>
FERRY_DETAIL_LANE_FN auto is_whole(const V& x) {
  const V small = no_more_than(magnitude(x), format<V>::whole());
  return (small + format<V>::whole()) - format<V>::whole() == small;
}

template <class V>
FERRY_DETAIL_LANE_FN V pow(const V& x, const V& y) {
  using f = format<V>;
  const log_parts<V> parts = split_for_log(magnitude(x));
  const long_log<V> logarithm = long_log_of(parts);
  const V product = y * logarithm.high;
  const V correction = multiply_add(y, logarithm.low, fused(y, logarithm.high, -product));
  V result = exp_of_sum<V>(product, correction, product, 1);
  // The product is infinite or a NaN if x is 0, or if x or y is not finite.
  const auto usual = magnitude(product) < f::either(110, 750);
  const auto negative = has_sign_bit(x);
  if (__builtin_expect(!may_hold(!usual || negative), 1)) return result;
  result = choose(usual, result, no_less_than(product * f::infinity(), 0));
  const auto whole = is_whole(y);
  const auto odd = !is_whole<V>(y * element_t<V>(0.5));
  const auto has_log = magnitude(parts.exponent) < f::infinity();
  result = choose(negative && whole && odd, -result, result);
  result = choose(negative && has_log && !whole, f::nan(), result);
  const auto of_one = choose(magnitude(y) == f::infinity(), magnitude(x), x) == 1;
  const auto to_zero = y == 0;
  return choose(of_one || to_zero, 1, result);
}

template <class V>
FERRY_DETAIL_LANE_FN V cosh(const V& x) {
  const V half = simd::exp<-1>(magnitude(x));
  return half + element_t<V>(0.25) / half;
}

template <class V>
FERRY_DETAIL_LANE_FN V sinh(const V& x) {
  const V a = magnitude(x);
  const V half = simd::exp<-1>(a);
  const V z = a * a;
  const V small = multiply_add(a * z, sinh_series(z), a);
  return negate_by<V>(choose(a < 1, small, half - element_t<V>(0.25) / half), bits_of(x));
}

template <class V>
FERRY_DETAIL_LANE_FN V tanh(const V& x) {
  const V e = simd::expm1<V>(2 * no_more_than(magnitude(x), 20));
  return negate_by<V>(e / (e + 2), bits_of(x));
}

// log1p(usual), or log(2 a) where `a` is so large that `usual` is 2 a or has overflowed.
template <class V>
FERRY_DETAIL_LANE_FN V log1p_or_log_of_twice(const V& usual, const V& a) {
  const auto large = a > element_t<V>(0x1p60);
  return simd::log1p<V>(choose(large, a, usual)) + choose(large, element_t<V>(log_of_2), 0);
}

template <class V>
FERRY_DETAIL_LANE_FN V asinh(const V& x) {
  const V a = magnitude(x);
  const V z = a * a;
  return negate_by(log1p_or_log_of_twice<V>(a + z / (1 + square_root(z + 1)), a), bits_of(x));
}

template <class V>
FERRY_DETAIL_LANE_FN V acosh(const V& x) {
  const V d = choose(x < 1, format<V>::nan(), x - 1);
  return log1p_or_log_of_twice<V>(d + square_root(multiply_add(d, d, d + d)), x);
}

template <class V>
FERRY_DETAIL_LANE_FN V atanh(const V& x) {
  const V a = magnitude(x);
  const V ratio = choose(a > 1, format<V>::nan(), (a + a) / (1 - a));
  return negate_by<V>(element_t<V>(0.5) * simd::log1p(ratio), bits_of(x));
}

// erf(x), for |x| up to 1.
template <class V>
FERRY_DETAIL_LANE_FN V small_erf(const V& x) {
  return multiply_add(x, erf_series<V>(x * x), x);
}

// erfc(|x|), which is accurate from |x| = 1/2 on.
template <class V>
FERRY_DETAIL_LANE_FN V large_erfc(const V& x) {
  using f = format<V>;
  const V a = no_more_than(magnitude(x), f::either(10.25, 27.5));
  const V high = leading<(f::fraction_bits + 1) / 2>(a);
  const V factor = erfc_series<V>((a - 2) / (a + 2)) / (a + element_t<V>(0.5));
  return exp_of_sum<V>(-high * high, (high - a) * (high + a), -a * a, factor);
}

template <class V>
FERRY_DETAIL_LANE_FN V erfc(const V& x) {
  const V tail = large_erfc(x);
  return choose(magnitude(x) < element_t<V>(0.5), 1 - small_erf(x), choose(x < 0, 2 - tail, tail));
}

template <class V>
FERRY_DETAIL_LANE_FN V erf(const V& x) {
  const V a = magnitude(x);
  V result = small_erf(a);
  const auto large = a > 1;
  if (may_hold(large)) result = choose(large, 1 - large_erfc(a), result);
  return negate_by(result, bits_of(x));
}

}  // namespace ferry::detail::simd
