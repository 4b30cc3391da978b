// The trigonometric functions, on numbers and on lanes.
#pragma once

#include <concepts>
#include <ferry/core/simd/polynomials.hpp>
#include <ferry/core/simd/real_parts.hpp>

namespace ferry::detail::simd {

inline constexpr double right_angle = 1.5707963267948966;
inline constexpr double right_angle_lost = 6.123233995736766e-17;  // by rounding it

// An angle as a number of right angles, of which the last two bits count, and a small rest.
template <class V>
struct reduced_angle {
  decltype(bits_of(std::declval<V>())) right_angles;
  V rest;
};

// The largest angle that `reduce_moderate` keeps accurate.
template <class V>
FERRY_DETAIL_LANE_FN constexpr element_t<V> moderate_angle() {
  return format<V>::either(6400, 1.3e7);
}

template <class V>
FERRY_DETAIL_LANE_FN reduced_angle<V> reduce_moderate(const V& x) {
  const V rounded = multiply_add(x, element_t<V>(1 / right_angle), format<V>::rounder());
  return {bits_of(rounded), minus_right_angles<V>(x, rounded - format<V>::rounder())};
}

// Reduces any float with no branch, in double.
FERRY_DETAIL_LANE_FN reduced_angle<float> reduce_any(float angle) {
  const double x = angle;
  const double size = magnitude(x);
#define FERRY_DETAIL_PIECE(piece)                                                        \
  choose(size < 0x1p76, choose(size < 0x1p50, below_2_to_50.piece, below_2_to_76.piece), \
         choose(size < 0x1p102, below_2_to_102.piece, below_2_to_128.piece))
  const double first = x * FERRY_DETAIL_PIECE(first);
  const double second = x * FERRY_DETAIL_PIECE(second);
  const double third = FERRY_DETAIL_PIECE(third);
#undef FERRY_DETAIL_PIECE
  const double rounded = (first + second) + format<double>::rounder();
  const double rest =
      multiply_add(x, third, (first - (rounded - format<double>::rounder())) + second);
  return {cast<std::uint32_t>(bits_of(rounded)), cast<float>(rest * right_angle)};
}

// Rounds `x`, which is below 2^51 units, to a multiple of `unit`.
FERRY_DETAIL_LANE_FN double to_multiple(double x, double unit) {
  const double rounder = format<double>::rounder() * unit;
  return (x + rounder) - rounder;
}

// Reduces any double with no branch, by a long multiplication with digits of 26 bits, whose columns
// are exact. It skips the digits of 2 / pi that give only whole turns.
template <std::same_as<double> T>
FERRY_DETAIL_LANE_FN reduced_angle<T> reduce_any(T angle) {
  const std::uint64_t field = bits_of(no_less_than(magnitude(angle), 1)) >> 52;
  const std::uint64_t skipped = (field - 1023) * 2521 >> 16;  // the exponent over 26
  const double x = angle * from_exponent(1023 - 26 * skipped);
  const double x0 = to_multiple(x, 1);
  const double x1 = to_multiple(x - x0, 0x1p-26);
  const double x2 = (x - x0) - x1;
  const double d01 = digit_pairs[skipped] * 4;
  const double d23 = digit_pairs[skipped + 2] * 0x1p-50;
  const double d45 = digit_pairs[skipped + 4] * 0x1p-102;
  const double d67 = digit_pairs[skipped + 6] * 0x1p-154;
  const double d0 = to_multiple(d01, 0x1p28);
  const double d2 = to_multiple(d23, 0x1p-24);
  const double d4 = to_multiple(d45, 0x1p-76);
  const double d1 = d01 - d0;
  const double d3 = d23 - d2;
  const double d5 = d45 - d4;
  const double first = multiply_add(x2, d0, multiply_add(x1, d1, x0 * d2));
  const double second = multiply_add(x2, d1, multiply_add(x1, d2, x0 * d3));
  const double third = multiply_add(x2, d2, multiply_add(x1, d3, x0 * d4));
  const double fourth = multiply_add(x2, d3, multiply_add(x1, d4, x0 * d5));
  const double tail = multiply_add(x2, d45, multiply_add(x1, d5, x * d67));
  const double rounded = (first + second) + format<double>::rounder();
  const double exact = (first - (rounded - format<double>::rounder())) + second;
  const double most = exact + third;
  const double less = ((exact - most) + third) + fourth;
  const double high = most + less;
  const double low = ((most - high) + less) + tail;
  const double rest =
      multiply_add(high, right_angle, multiply_add(high, right_angle_lost, low * right_angle));
  return {bits_of(rounded), choose(magnitude(angle) < 0.75, angle, rest)};
}

template <class V>
FERRY_DETAIL_LANE_FN V small_sin(const V& r) {
  const V z = r * r;
  return r * multiply_add(z, sine_series(z), 1);
}

template <class V>
FERRY_DETAIL_LANE_FN V small_cos(const V& r) {
  const V z = r * r;
  return multiply_add(z, cosine_series(z), 1);
}

// Shifts one bit of a word to the place of the sign.
template <int Bit, class Word>
FERRY_DETAIL_LANE_FN Word as_sign(const Word& bits) {
  return bits << (int{8 * sizeof(element_t<Word>)} - 1 - Bit);
}

template <class V>
FERRY_DETAIL_LANE_FN V sin_of(const reduced_angle<V>& angle) {
  const auto odd = has_sign_bit(as_sign<0>(angle.right_angles));
  return negate_by<V>(choose(odd, small_cos(angle.rest), small_sin(angle.rest)),
                      as_sign<1>(angle.right_angles));
}

template <class V>
FERRY_DETAIL_LANE_FN V cos_of(const reduced_angle<V>& angle) {
  return sin_of<V>({angle.right_angles + 1U, angle.rest});
}

template <class V>
FERRY_DETAIL_LANE_FN V tan_of(const reduced_angle<V>& angle) {
  const auto odd = has_sign_bit(as_sign<0>(angle.right_angles));
  const V& r = angle.rest;
  const V z = r * r;
  const V sine = choose(z == 0, r, multiply_add(r * z, sine_series(z), r));
  const V cosine = small_cos(r);
  return choose(odd, -cosine, sine) / choose(odd, sine, cosine);
}

template <plain T>
FERRY_DETAIL_LANE_FN T sin(T x) {
  return sin_of(reduce_any(x));
}
template <plain T>
FERRY_DETAIL_LANE_FN T cos(T x) {
  return cos_of(reduce_any(x));
}
template <plain T>
FERRY_DETAIL_LANE_FN T tan(T x) {
  return tan_of(reduce_any(x));
}

// atan(t), or its complement where `steep`, for t from 0 to 1.
template <class V, class Mask>
FERRY_DETAIL_LANE_FN V first_quadrant(const V& t, const Mask& steep) {
  const V z = t * t;
  const V angle = multiply_add(t * z, atan_series(z), t);
  return choose(steep, element_t<V>(right_angle) - angle, angle);
}

template <class V>
FERRY_DETAIL_LANE_FN V atan(const V& x) {
  const V a = magnitude(x);
  return negate_by(first_quadrant<V>(choose(a > 1, 1 / a, a), a > 1), bits_of(x));
}

template <class V>
FERRY_DETAIL_LANE_FN V atan2(const V& y, const V& x) {
  const V across = magnitude(x);
  const V up = magnitude(y);
  const auto steep = up > across;
  const V ratio = choose(steep, across, up) / choose(steep, up, across);
  // Two zeros and two infinities have no ratio.
  const V angle = first_quadrant<V>(choose(up == across, choose(up == 0, up, 1), ratio), steep);
  return negate_by<V>(choose(has_sign_bit(x), element_t<V>(2 * right_angle) - angle, angle),
                      bits_of(y));
}

// asin(a) up to a = 1/2, and acos(a) / 2 where `large`.
template <class V, class Mask>
FERRY_DETAIL_LANE_FN V small_arc(const V& a, const Mask& large) {
  const V z = choose(large, (1 - a) * element_t<V>(0.5), a * a);
  const V s = choose(large, square_root(z), a);
  return multiply_add(s * z, asin_series(z), s);
}

template <class V>
FERRY_DETAIL_LANE_FN V asin(const V& x) {
  const auto large = magnitude(x) > element_t<V>(0.5);
  const V arc = small_arc(magnitude(x), large);
  return negate_by<V>(choose(large, element_t<V>(right_angle) - 2 * arc, arc), bits_of(x));
}

template <class V>
FERRY_DETAIL_LANE_FN V acos(const V& x) {
  const auto large = magnitude(x) > element_t<V>(0.5);
  const V arc = negate_by(small_arc(magnitude(x), large), bits_of(x));
  return choose(large, choose(x < 0, element_t<V>(2 * right_angle), 0) + 2 * arc,
                element_t<V>(right_angle) - arc);
}

// Scales by a power of two, so that the squares neither overflow nor underflow.
template <class V>
FERRY_DETAIL_LANE_FN V hypot(const V& x, const V& y) {
  using f = format<V>;
  const auto up = f::either(0x1p90, 0x1p600);
  const auto limit = f::either(0x1p50, 0x1p450);
  const V size = magnitude(x) + magnitude(y);
  const auto large = size > limit;
  const auto small = size < 1 / limit;
  const V factor = choose(large, 1 / up, choose(small, up, 1));
  const V a = x * factor;
  const V b = y * factor;
  const V length =
      square_root(multiply_add(a, a, b * b)) * choose(large, up, choose(small, 1 / up, 1));
  const auto x_is_infinite = magnitude(x) == f::infinity();
  const auto y_is_infinite = magnitude(y) == f::infinity();
  return choose(x_is_infinite || y_is_infinite, f::infinity(), length);
}

}  // namespace ferry::detail::simd
