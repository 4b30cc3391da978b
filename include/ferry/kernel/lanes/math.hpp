// The maths functions on lanes. With one lane each is that of kernel/math.hpp.
#pragma once

#include <ferry/kernel/lanes/arithmetic.hpp>
#include <ferry/kernel/math.hpp>

namespace ferry {
namespace detail::simd {

template <class... V>
using real_lanes = varying<real_of<element_t<V>...>, pack_of<V...>>;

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
    const V refined = estimate + estimate * step * error;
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

// Replaces the results for huge angles, which are rare, by those of the function on numbers.
template <class OfNumber, on_lanes V>
FERRY_DETAIL_LANE_FN V unless_huge(const V& x, const V& result) {
  const auto huge = magnitude(x) > moderate_angle<V>();
  if (__builtin_expect(may_hold(huge), 0)) return choose(huge, lane_by_lane<OfNumber>(x), result);
  return result;
}

}  // namespace detail::simd

// The last argument computes the result from `x` and `y`, where there are several lanes.
#define FERRY_DETAIL_UNARY(name, ...)                     \
  template <detail::simd::on_lanes V>                     \
  FERRY_DETAIL_LANE_FN auto name(const V& given) {        \
    namespace simd = detail::simd;                        \
    using real = simd::real_lanes<V>;                     \
    const real& x = given;                                \
    if constexpr (simd::is_wide<simd::pack_of<V>>) {      \
      return __VA_ARGS__;                                 \
    } else {                                              \
      return ferry::broadcast(x, ferry::name(x.part[0])); \
    }                                                     \
  }
#define FERRY_DETAIL_BINARY(name, ...)                              \
  template <class A, class B>                                       \
    requires detail::simd::operands<A, B>                           \
  FERRY_DETAIL_LANE_FN auto name(const A& first, const B& second) { \
    namespace simd = detail::simd;                                  \
    using real = simd::real_lanes<A, B>;                            \
    const real& x = first;                                          \
    const real& y = second;                                         \
    if constexpr (simd::is_wide<simd::pack_of<real>>) {             \
      return __VA_ARGS__;                                           \
    } else {                                                        \
      return real(ferry::name(x.part[0], y.part[0]));               \
    }                                                               \
  }
#define FERRY_DETAIL_INLINE(name) FERRY_DETAIL_UNARY(name, simd::name(x))
#define FERRY_DETAIL_NAME_NUMBER_FORM(name)  \
  namespace detail::simd {                   \
  struct name##_of_numbers {                 \
    template <class... T>                    \
    FERRY_FN auto operator()(T... x) const { \
      return ferry::name(x...);              \
    }                                        \
  };                                         \
  }
#define FERRY_DETAIL_OF_ANGLE(name)                                    \
  FERRY_DETAIL_NAME_NUMBER_FORM(name)                                  \
  FERRY_DETAIL_UNARY(name, simd::unless_huge<simd::name##_of_numbers>( \
                               x, simd::name##_of(simd::reduce_moderate(x))))

/// As on numbers, for each item.
FERRY_DETAIL_UNARY(sqrt, simd::square_root(x))
FERRY_DETAIL_UNARY(rsqrt, simd::inverse_root(x))
FERRY_DETAIL_INLINE(exp)
FERRY_DETAIL_INLINE(exp2)
FERRY_DETAIL_INLINE(expm1)
FERRY_DETAIL_INLINE(log)
FERRY_DETAIL_INLINE(log2)
FERRY_DETAIL_INLINE(log10)
FERRY_DETAIL_INLINE(log1p)
FERRY_DETAIL_OF_ANGLE(sin)
FERRY_DETAIL_OF_ANGLE(cos)
FERRY_DETAIL_OF_ANGLE(tan)
FERRY_DETAIL_INLINE(asin)
FERRY_DETAIL_INLINE(acos)
FERRY_DETAIL_INLINE(atan)
FERRY_DETAIL_INLINE(sinh)
FERRY_DETAIL_INLINE(cosh)
FERRY_DETAIL_INLINE(tanh)
FERRY_DETAIL_INLINE(asinh)
FERRY_DETAIL_INLINE(acosh)
FERRY_DETAIL_INLINE(atanh)
FERRY_DETAIL_INLINE(erf)
FERRY_DETAIL_INLINE(erfc)
FERRY_DETAIL_UNARY(floor, simd::rounded<simd::rounding::down>(x))
FERRY_DETAIL_UNARY(ceil, simd::rounded<simd::rounding::up>(x))
FERRY_DETAIL_UNARY(trunc, simd::rounded<simd::rounding::inward>(x))
FERRY_DETAIL_UNARY(round, simd::nearest(x))
FERRY_DETAIL_BINARY(pow, simd::is_constant_two(second) ? x* x : simd::pow(x, y))
FERRY_DETAIL_BINARY(atan2, simd::atan2(x, y))
FERRY_DETAIL_BINARY(hypot, simd::hypot(x, y))
FERRY_DETAIL_BINARY(copysign, simd::with_sign(x, y))
FERRY_DETAIL_BINARY(fmin, simd::choose(x == x, simd::no_more_than(x, y), y))
FERRY_DETAIL_BINARY(fmax, simd::choose(x == x, simd::no_less_than(x, y), y))

/// These three take the lanes one by one.
FERRY_DETAIL_NAME_NUMBER_FORM(cbrt)
FERRY_DETAIL_UNARY(cbrt, simd::lane_by_lane<simd::cbrt_of_numbers>(x))
FERRY_DETAIL_NAME_NUMBER_FORM(tgamma)
FERRY_DETAIL_UNARY(tgamma, simd::lane_by_lane<simd::tgamma_of_numbers>(x))
FERRY_DETAIL_NAME_NUMBER_FORM(fmod)
FERRY_DETAIL_BINARY(fmod, simd::lane_by_lane<simd::fmod_of_numbers>(x, y))

#undef FERRY_DETAIL_UNARY
#undef FERRY_DETAIL_BINARY
#undef FERRY_DETAIL_INLINE
#undef FERRY_DETAIL_NAME_NUMBER_FORM
#undef FERRY_DETAIL_OF_ANGLE

/// These give masks.
template <detail::simd::on_lanes V>
FERRY_DETAIL_LANE_FN auto isnan(const V& x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}
template <detail::simd::on_lanes V>
FERRY_DETAIL_LANE_FN auto isinf(const V& x) {
  using real = detail::simd::real_lanes<V>;
  return detail::simd::magnitude<real>(x) == detail::simd::format<real>::infinity();
}
template <detail::simd::on_lanes V>
FERRY_DETAIL_LANE_FN auto isfinite(const V& x) {
  using real = detail::simd::real_lanes<V>;
  return detail::simd::magnitude<real>(x) < detail::simd::format<real>::infinity();
}
template <detail::simd::on_lanes V>
FERRY_DETAIL_LANE_FN auto signbit(const V& x) {
  return detail::simd::has_sign_bit<detail::simd::real_lanes<V>>(x);
}

template <class A, class B, class C>
  requires detail::simd::operands<A, B, C>
FERRY_DETAIL_LANE_FN auto fma(const A& a, const B& b, const C& c) {
  using real = detail::simd::real_lanes<A, B, C>;
  if constexpr (detail::simd::is_wide<detail::simd::pack_of<real>>) {
    return detail::simd::fused<real>(a, b, c);
  } else {
    return real(ferry::fma(real(a).part[0], real(b).part[0], real(c).part[0]));
  }
}

template <detail::simd::on_lanes V>
FERRY_DETAIL_LANE_FN auto abs(const V& x) {
  if constexpr (std::is_floating_point_v<detail::simd::element_t<V>>) {
    if constexpr (detail::simd::is_wide<detail::simd::pack_of<V>>) {
      return detail::simd::magnitude(x);
    } else {
      return V(ferry::abs(x.part[0]));
    }
  } else if constexpr (std::is_signed_v<detail::simd::element_t<V>>) {
    return detail::simd::no_less_than(-x, x);
  } else {
    return x;
  }
}

template <class A, class B>
  requires detail::simd::operands<A, B>
FERRY_DETAIL_LANE_FN auto min(const A& a, const B& b) {
  using number = decltype(ferry::min(detail::simd::element_t<A>{}, detail::simd::element_t<B>{}));
  return detail::simd::no_more_than<number, detail::simd::pack_of<A, B>>(a, b);
}

template <class A, class B>
  requires detail::simd::operands<A, B>
FERRY_DETAIL_LANE_FN auto max(const A& a, const B& b) {
  using number = decltype(ferry::max(detail::simd::element_t<A>{}, detail::simd::element_t<B>{}));
  return detail::simd::no_less_than<number, detail::simd::pack_of<A, B>>(a, b);
}

template <class V, class Low, class High>
  requires detail::simd::operands<V, Low, High>
FERRY_DETAIL_LANE_FN auto clamp(const V& x, const Low& low, const High& high) {
  return ferry::min(ferry::max(x, low), high);
}

}  // namespace ferry
