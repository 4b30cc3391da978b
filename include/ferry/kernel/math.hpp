// Maths functions that compile in kernels on every back end, and keep a float a float.
#pragma once

#include <cmath>
#include <concepts>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/simd/number_maths.hpp>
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

// False where the common type would turn a negative number into a large one.
template <class T, class U>
inline constexpr bool compare_safely =
    std::is_signed_v<std::common_type_t<T, U>> || (std::is_unsigned_v<T> && std::is_unsigned_v<U>);

}  // namespace detail

#define FERRY_DETAIL_UNARY(from, name)                     \
  template <detail::number T>                              \
  FERRY_DETAIL_LANE_FN auto name(T x) {                    \
    return from::name(static_cast<detail::real_of<T>>(x)); \
  }

#define FERRY_DETAIL_BINARY(from, name)                            \
  template <detail::number T, detail::number U>                    \
  FERRY_DETAIL_LANE_FN auto name(T x, U y) {                       \
    using real = detail::real_of<T, U>;                            \
    return from::name(static_cast<real>(x), static_cast<real>(y)); \
  }

/// As in `<cmath>`.
FERRY_DETAIL_UNARY(detail::maths, sqrt)
FERRY_DETAIL_UNARY(std, cbrt)
FERRY_DETAIL_UNARY(detail::maths, exp)
FERRY_DETAIL_UNARY(detail::maths, exp2)
FERRY_DETAIL_UNARY(detail::maths, expm1)
FERRY_DETAIL_UNARY(detail::maths, log)
FERRY_DETAIL_UNARY(detail::maths, log2)
FERRY_DETAIL_UNARY(detail::maths, log10)
FERRY_DETAIL_UNARY(detail::maths, log1p)
FERRY_DETAIL_UNARY(detail::maths, sin)
FERRY_DETAIL_UNARY(detail::maths, cos)
FERRY_DETAIL_UNARY(detail::maths, tan)
FERRY_DETAIL_UNARY(detail::maths, asin)
FERRY_DETAIL_UNARY(detail::maths, acos)
FERRY_DETAIL_UNARY(detail::maths, atan)
FERRY_DETAIL_UNARY(detail::maths, sinh)
FERRY_DETAIL_UNARY(detail::maths, cosh)
FERRY_DETAIL_UNARY(detail::maths, tanh)
FERRY_DETAIL_UNARY(detail::maths, asinh)
FERRY_DETAIL_UNARY(detail::maths, acosh)
FERRY_DETAIL_UNARY(detail::maths, atanh)
FERRY_DETAIL_UNARY(detail::maths, erf)
FERRY_DETAIL_UNARY(detail::maths, erfc)
FERRY_DETAIL_UNARY(std, tgamma)
FERRY_DETAIL_UNARY(std, floor)
FERRY_DETAIL_UNARY(std, ceil)
FERRY_DETAIL_UNARY(std, trunc)
FERRY_DETAIL_UNARY(std, round)
FERRY_DETAIL_UNARY(std, isnan)
FERRY_DETAIL_UNARY(std, isinf)
FERRY_DETAIL_UNARY(std, isfinite)
FERRY_DETAIL_UNARY(std, signbit)
FERRY_DETAIL_BINARY(detail::maths, pow)
FERRY_DETAIL_BINARY(detail::maths, atan2)
FERRY_DETAIL_BINARY(detail::maths, hypot)
FERRY_DETAIL_BINARY(std, fmod)
FERRY_DETAIL_BINARY(std, copysign)
FERRY_DETAIL_BINARY(std, fmin)
FERRY_DETAIL_BINARY(std, fmax)

#undef FERRY_DETAIL_UNARY
#undef FERRY_DETAIL_BINARY

/// `x * y + z`, rounded once.
template <std::floating_point T>
FERRY_FN T fma(T x, std::type_identity_t<T> y, std::type_identity_t<T> z) {
  return std::fma(x, y, z);
}

/// `1 / sqrt(x)`.
template <detail::number T>
FERRY_FN auto rsqrt(T x) {
  return 1 / ferry::sqrt(x);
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

}  // namespace ferry
