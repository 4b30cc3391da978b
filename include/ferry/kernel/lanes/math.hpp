// The maths that differs on whole registers from that on plain numbers.
#pragma once

#include <cmath>
#include <ferry/core/simd/exponentials.hpp>
#include <ferry/core/simd/trigonometry.hpp>
#include <ferry/kernel/lanes/arithmetic.hpp>

namespace ferry::detail::simd {

template <on_lanes V>
FERRY_DETAIL_LANE_FN bool is_constant_two(const V& /*exponent*/) {
  return false;
}

template <on_lanes V>
FERRY_DETAIL_LANE_FN V square_root(const V& x) {
  V r;
  FERRY_DETAIL_EACH_REGISTER(V::count, pack_of<V>::vectors::root(r.part[k], x.part[k]));
  return r;
}

// Refines the processor's estimate, which has no use for 0, infinity and the smallest numbers.
template <on_lanes V>
FERRY_DETAIL_LANE_FN V inverse_root(const V& x) {
  using set = typename pack_of<V>::vectors;
  if constexpr (is_single<V> && set::estimate_bits > 0) {
    V estimate;
    FERRY_DETAIL_EACH_REGISTER(V::count, set::estimate_inverse_root(estimate.part[k], x.part[k]));
    const V root = x * estimate;
    const V error = 1 - root * estimate;
    V step = 0.5F;
    if constexpr (set::estimate_bits < 13) step += 0.375F * error;
    V refined = estimate + estimate * step * error;
    // The root is then a NaN or infinite.
    const auto worked = root < format<V>::infinity();
    if (__builtin_expect(holds_for_all(worked), 1)) return refined;
    return choose(worked, refined, 1 / square_root(x));
  } else {
    return 1 / square_root(x);
  }
}

template <rounding How, on_lanes V>
FERRY_DETAIL_LANE_FN V rounded(const V& x) {
  V r;
  FERRY_DETAIL_EACH_REGISTER(V::count,
                             pack_of<V>::vectors::template round<How>(r.part[k], x.part[k]));
  return r;
}

template <on_lanes V>
FERRY_DETAIL_LANE_FN V with_sign(const V& x, const V& sign) {
  return negate_by(magnitude(x), bits_of(sign));
}

// Adding the number just below 1/2 rounds a half away from 0, and nothing smaller.
template <on_lanes V>
FERRY_DETAIL_LANE_FN V nearest(const V& x) {
  return rounded<rounding::inward>(
      x + with_sign<V>(format<V>::either(0x1.fffffep-2, 0x1.fffffffffffffp-2), x));
}

template <on_lanes V>
FERRY_DETAIL_LANE_FN V fused(const V& a, const V& b, const V& c) {
  V r;
  FERRY_DETAIL_EACH_REGISTER(
      V::count, pack_of<V>::vectors::fused(r.part[k], a.part[k], b.part[k], c.part[k]));
  return r;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_DETAIL_STANDARD(name)          \
  struct standard_##name {                   \
    template <class... T>                    \
    FERRY_FN auto operator()(T... x) const { \
      return std::name(x...);                \
    }                                        \
  };
// Huge angles are rare, and take the function of numbers.
#define FERRY_DETAIL_OF_ANGLE(name)                                 \
  struct name##_of_number {                                         \
    template <class T>                                              \
    FERRY_FN T operator()(T x) const {                              \
      if constexpr (has_own_maths<T>) {                             \
        return simd::name(x);                                       \
      } else {                                                      \
        return std::name(x);                                        \
      }                                                             \
    }                                                               \
  };                                                                \
  template <on_lanes V>                                             \
  FERRY_DETAIL_LANE_FN V name(const V& x) {                         \
    V result = name##_of(reduce_moderate(x));                       \
    const auto huge = magnitude(x) > moderate_angle<V>();           \
    if (__builtin_expect(!may_hold(huge), 1)) return result;        \
    return choose(huge, lane_by_lane<name##_of_number>(x), result); \
  }
FERRY_DETAIL_OF_ANGLE(sin)
FERRY_DETAIL_OF_ANGLE(cos)
FERRY_DETAIL_OF_ANGLE(tan)
FERRY_DETAIL_STANDARD(cbrt)
FERRY_DETAIL_STANDARD(tgamma)
FERRY_DETAIL_STANDARD(fmod)
#undef FERRY_DETAIL_OF_ANGLE
#undef FERRY_DETAIL_STANDARD
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ferry::detail::simd
