// Takes floating-point numbers apart and puts them together, on numbers and on lanes.
#pragma once

#include <ferry/core/simd/numbers.hpp>
#include <limits>

namespace ferry::detail::simd {

// The constants are enumerators or functions, as device code cannot bind a reference to a variable.
template <class V>
struct format {
  using real = element_t<V>;
  using word = word_t<V>;
  enum : int { fraction_bits = is_single<V> ? 23 : 52, bias = is_single<V> ? 127 : 1023 };

  FERRY_DETAIL_LANE_FN static constexpr real either(double in_float, double in_double) {
    return static_cast<real>(is_single<V> ? in_float : in_double);
  }
  FERRY_DETAIL_LANE_FN static constexpr word sign() { return ~(~word{0} >> 1); }
  FERRY_DETAIL_LANE_FN static constexpr real infinity() { return __builtin_huge_valf(); }
  FERRY_DETAIL_LANE_FN static constexpr real nan() { return __builtin_nanf(""); }
  // From this number on, all are integers.
  FERRY_DETAIL_LANE_FN static constexpr real whole() { return either(0x1p23, 0x1p52); }
  // Adding this rounds a small number to an integer, which the sum's last bits then hold.
  FERRY_DETAIL_LANE_FN static constexpr real rounder() { return either(0x1.8p23, 0x1.8p52); }
};

template <class V>
FERRY_DETAIL_LANE_FN auto bits_of(const V& x) {
  return bits_as<word_t<V>>(x);
}

template <class Word>
FERRY_DETAIL_LANE_FN auto real_from(const Word& bits) {
  return bits_as<std::conditional_t<is_single<Word>, float, double>>(bits);
}

template <class V>
FERRY_DETAIL_LANE_FN V magnitude(const V& x) {
  return real_from(bits_of(x) & ~format<V>::sign());
}

template <class V>
FERRY_DETAIL_LANE_FN auto has_sign_bit(const V& x) {
  return bits_as<std::make_signed_t<word_t<V>>>(x) < 0;
}

// `x`, negated where the highest bit of `bits` is set.
template <class V, class Word>
FERRY_DETAIL_LANE_FN V negate_by(const V& x, const Word& bits) {
  return real_from(bits_of(x) ^ (bits & format<V>::sign()));
}

// The leading `Bits` bits of `x`. Products of such parts are exact, whether they are fused or not.
template <int Bits, class V>
FERRY_DETAIL_LANE_FN V leading(const V& x) {
  return real_from(bits_of(x) & (~word_t<V>{0} << (format<V>::fraction_bits + 1 - Bits)));
}

// a * b + c, where the two nearly cancel, so that the product must not be rounded first. A loop of
// items may lack the instruction that lanes use for this.
template <plain T>
FERRY_DETAIL_LANE_FN T fused(T a, T b, T c) {
  constexpr int half = (format<T>::fraction_bits + 1) / 2;
  const T a_high = leading<half>(a);
  const T b_high = leading<half>(b);
  return multiply_add(a - a_high, b,
                      multiply_add(a_high, b - b_high, multiply_add(a_high, b_high, c)));
}

// Turns the last bits of a word into the exponent field of a power of two.
template <class Word>
FERRY_DETAIL_LANE_FN auto from_exponent(const Word& biased) {
  return real_from(biased << int{format<Word>::fraction_bits});
}

// x * 2^n, where `rounded` is n + rounder() + 2 * bias. With two factors the result can overflow
// and underflow as it should.
template <class V>
FERRY_DETAIL_LANE_FN V scale(const V& x, const V& rounded) {
  const auto half = bits_of(rounded) >> 1;
  return x * from_exponent(half) * from_exponent(bits_of(rounded) - half);
}

// A positive number is 2^exponent * (1 + fraction), with 1 + fraction from sqrt(1/2) to sqrt(2).
template <class V>
struct log_parts {
  V exponent;
  V fraction;
};

// `x` must be positive and normal.
template <class V>
FERRY_DETAIL_LANE_FN log_parts<V> split_normal(const V& x) {
  using f = format<V>;
  using real = element_t<V>;
  const auto start = bits_of(real(0.70710678118654752));
  const auto shifted = bits_of(x) + (bits_of(real{1}) - start);
  const auto field = shifted >> int{f::fraction_bits};
  return {real_from(field | bits_of(f::whole())) - (f::whole() + int{f::bias}),
          real_from((shifted & ((word_t<V>{1} << f::fraction_bits) - 1)) + start) - 1};
}

// For 0, infinity and what has no logarithm, the exponent is the logarithm.
template <class V>
FERRY_DETAIL_LANE_FN log_parts<V> split_for_log(const V& x) {
  using f = format<V>;
  const auto small = x < f::either(0x1p-126, 0x1p-1022);
  const auto finite = x < f::infinity();
  if (__builtin_expect(!may_hold(small || !finite), 1)) return split_normal(x);
  const log_parts<V> parts = split_normal<V>(x * choose(small, f::whole(), 1));
  const V exponent = choose(finite, parts.exponent - choose(small, f::either(23, 52), 0), x);
  return {choose(x > 0, exponent, choose(x == 0, -f::infinity(), f::nan())), parts.fraction};
}

}  // namespace ferry::detail::simd
