// Maths functions that compile in kernels on every back end, and keep a float a float. Each takes
// plain numbers and lanes.
#pragma once

#include <cmath>
#include <concepts>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/kernel/lanes/math.hpp>
#include <ferry/kernel/lanes/vector_calls.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

template <class T>
concept number = std::is_arithmetic_v<T>;

// The widest floating-point type among T..., or double if there is none. The standard library makes
// pow(float, int) a double, which is slow on most GPUs and missing on some.
template <class... T>
using real_of = std::conditional_t<std::is_floating_point_v<std::common_type_t<T...>>,
                                   std::common_type_t<T...>, double>;

namespace simd {
template <class... V>
using real_lanes = varying<real_of<element_t<V>...>, pack_of<V...>>;
}

// False where the common type would turn a negative number into a large one.
template <class T, class U>
inline constexpr bool compare_safely =
    std::is_signed_v<std::common_type_t<T, U>> || (std::is_unsigned_v<T> && std::is_unsigned_v<U>);

}  // namespace detail

/// `1 / sqrt(x)`.
template <detail::number T>
FERRY_FN auto rsqrt(T x) {
  return 1 / detail::maths::sqrt(static_cast<detail::real_of<T>>(x));
}

// `of_number` and `of_registers` compute the result from `x` and `y`. A GPU has the standard
// library's function, and lanes that are plain numbers have the function of numbers.
#define FERRY_DETAIL_OF_NUMBER(name, of_number)        \
  template <detail::number T>                          \
  FERRY_DETAIL_LANE_FN auto name(T given) {            \
    using real = detail::real_of<T>;                   \
    const auto x = static_cast<real>(given);           \
    if constexpr (detail::simd::has_own_maths<real>) { \
      return of_number;                                \
    } else {                                           \
      return std::name(x);                             \
    }                                                  \
  }
#define FERRY_DETAIL_OF_LANES(name, of_registers)                                  \
  template <detail::simd::on_lanes V>                                              \
  FERRY_DETAIL_LANE_FN auto name(const V& given) {                                 \
    namespace simd = detail::simd;                                                 \
    using real = simd::real_lanes<V>;                                              \
    const real& x = given;                                                         \
    if constexpr (simd::is_wide<simd::pack_of<V>>) {                               \
      return of_registers;                                                         \
    } else {                                                                       \
      real r;                                                                      \
      FERRY_DETAIL_EACH_LANE(simd::pack_of<V>) r.part[k] = ferry::name(x.part[k]); \
      return r;                                                                    \
    }                                                                              \
  }
#define FERRY_DETAIL_UNARY(name, of_number, of_registers) \
  FERRY_DETAIL_OF_NUMBER(name, of_number)                 \
  FERRY_DETAIL_OF_LANES(name, of_registers)
#define FERRY_DETAIL_BINARY(name, of_numbers, of_registers)                                      \
  template <detail::number T, detail::number U>                                                  \
  FERRY_DETAIL_LANE_FN auto name(T first, U second) {                                            \
    using real = detail::real_of<T, U>;                                                          \
    const auto x = static_cast<real>(first);                                                     \
    const auto y = static_cast<real>(second);                                                    \
    if constexpr (detail::simd::has_own_maths<real>) {                                           \
      return of_numbers;                                                                         \
    } else {                                                                                     \
      return std::name(x, y);                                                                    \
    }                                                                                            \
  }                                                                                              \
  template <class A, class B>                                                                    \
    requires detail::simd::operands<A, B>                                                        \
  FERRY_DETAIL_LANE_FN auto name(const A& first, const B& second) {                              \
    namespace simd = detail::simd;                                                               \
    using real = simd::real_lanes<A, B>;                                                         \
    const real& x = first;                                                                       \
    const real& y = second;                                                                      \
    if constexpr (simd::is_wide<simd::pack_of<real>>) {                                          \
      return of_registers;                                                                       \
    } else {                                                                                     \
      real r;                                                                                    \
      FERRY_DETAIL_EACH_LANE(simd::pack_of<real>) r.part[k] = ferry::name(x.part[k], y.part[k]); \
      return r;                                                                                  \
    }                                                                                            \
  }
#define FERRY_DETAIL_INLINE(name) FERRY_DETAIL_UNARY(name, detail::simd::name(x), simd::name(x))
#define FERRY_DETAIL_OF_ANGLE(name) \
  FERRY_DETAIL_UNARY(name, detail::simd::in_loops::name(x), simd::name(x))

/// As in `<cmath>`, and on lanes for each item.
FERRY_DETAIL_UNARY(sqrt, detail::maths::sqrt(x), simd::square_root(x))
FERRY_DETAIL_OF_LANES(rsqrt, simd::inverse_root(x))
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
FERRY_DETAIL_UNARY(cbrt, std::cbrt(x), simd::lane_by_lane<simd::standard_cbrt>(x))
FERRY_DETAIL_UNARY(tgamma, std::tgamma(x), simd::lane_by_lane<simd::standard_tgamma>(x))
FERRY_DETAIL_UNARY(floor, std::floor(x), simd::rounded<simd::rounding::down>(x))
FERRY_DETAIL_UNARY(ceil, std::ceil(x), simd::rounded<simd::rounding::up>(x))
FERRY_DETAIL_UNARY(trunc, std::trunc(x), simd::rounded<simd::rounding::inward>(x))
FERRY_DETAIL_UNARY(round, std::round(x), simd::nearest(x))
FERRY_DETAIL_OF_NUMBER(isnan, std::isnan(x))
FERRY_DETAIL_OF_NUMBER(isinf, std::isinf(x))
FERRY_DETAIL_OF_NUMBER(isfinite, std::isfinite(x))
FERRY_DETAIL_OF_NUMBER(signbit, std::signbit(x))
FERRY_DETAIL_BINARY(pow,
                    detail::simd::is_constant_two(y) ? x* x : detail::simd::in_loops::pow(x, y),
                    simd::is_constant_two(second) ? x* x : simd::pow(x, y))
FERRY_DETAIL_BINARY(atan2, detail::simd::atan2(x, y), simd::atan2(x, y))
FERRY_DETAIL_BINARY(hypot, detail::simd::hypot(x, y), simd::hypot(x, y))
FERRY_DETAIL_BINARY(fmod, std::fmod(x, y), simd::lane_by_lane<simd::standard_fmod>(x, y))
FERRY_DETAIL_BINARY(copysign, std::copysign(x, y), simd::with_sign(x, y))
FERRY_DETAIL_BINARY(fmin, std::fmin(x, y), simd::choose(x == x, simd::no_more_than(x, y), y))
FERRY_DETAIL_BINARY(fmax, std::fmax(x, y), simd::choose(x == x, simd::no_less_than(x, y), y))

#undef FERRY_DETAIL_OF_NUMBER
#undef FERRY_DETAIL_OF_LANES
#undef FERRY_DETAIL_UNARY
#undef FERRY_DETAIL_BINARY
#undef FERRY_DETAIL_INLINE
#undef FERRY_DETAIL_OF_ANGLE

/// `x * y + z`, rounded once.
template <std::floating_point T>
FERRY_FN T fma(T x, std::type_identity_t<T> y, std::type_identity_t<T> z) {
  return std::fma(x, y, z);
}

/// The magnitude, in the same type.
template <detail::number T>
FERRY_FN T abs(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(x);
  } else if constexpr (std::is_signed_v<T>) {
    return x < 0 ? static_cast<T>(-x) : x;
  } else {
    return x;
  }
}

/// The smaller, in the common type. It takes values, so a host constant may be passed on a GPU.
template <detail::number T, detail::number U>
FERRY_FN constexpr auto min(T a, U b) {
  static_assert(detail::compare_safely<T, U>,
                "ferry: min of a signed and an unsigned integer. Cast one of them.");
  using common = std::common_type_t<T, U>;
  return static_cast<common>(b) < static_cast<common>(a) ? static_cast<common>(b)
                                                         : static_cast<common>(a);
}

/// The larger, in the common type.
template <detail::number T, detail::number U>
FERRY_FN constexpr auto max(T a, U b) {
  static_assert(detail::compare_safely<T, U>,
                "ferry: max of a signed and an unsigned integer. Cast one of them.");
  using common = std::common_type_t<T, U>;
  return static_cast<common>(a) < static_cast<common>(b) ? static_cast<common>(b)
                                                         : static_cast<common>(a);
}

/// The value in `[low, high]` that is nearest to `x`.
template <detail::number T, detail::number Low, detail::number High>
FERRY_FN constexpr auto clamp(T x, Low low, High high) {
  return ferry::min(ferry::max(x, low), high);
}

/// On lanes these four give masks.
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
    const real& x = a;
    const real& y = b;
    real r = c;
    FERRY_DETAIL_EACH_LANE(detail::simd::pack_of<real>)
    r.part[k] = ferry::fma(x.part[k], y.part[k], r.part[k]);
    return r;
  }
}

template <detail::simd::on_lanes V>
FERRY_DETAIL_LANE_FN auto abs(const V& x) {
  if constexpr (std::is_floating_point_v<detail::simd::element_t<V>>) {
    if constexpr (detail::simd::is_wide<detail::simd::pack_of<V>>) {
      return detail::simd::magnitude(x);
    } else {
      V r;
      FERRY_DETAIL_EACH_LANE(detail::simd::pack_of<V>) r.part[k] = ferry::abs(x.part[k]);
      return r;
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
