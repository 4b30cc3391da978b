// Chooses the code behind each maths function of a plain number: Ferry's inline function on the
// host, unless vector_maths.hpp has a better one, and the standard library's on a GPU.
#pragma once

#include <cmath>
#include <concepts>
#include <ferry/core/simd/exponentials.hpp>
#include <ferry/core/simd/trigonometry.hpp>
#include <ferry/core/simd/vector_maths.hpp>

namespace ferry::detail::maths {

// Reordered sums would break the inline functions.
#if FERRY_DETAIL_DEVICE_PASS || FERRY_DETAIL_SYCL_DEVICE_CODE || FERRY_DETAIL_REORDERS_SUMS || \
    __FINITE_MATH_ONLY__
template <class T>
inline constexpr bool is_inline = false;
#else
template <class T>
inline constexpr bool is_inline = std::is_same_v<T, float> || std::is_same_v<T, double>;
#endif

// The overloads of vector_maths.hpp are better matches than these.
#define FERRY_DETAIL_INLINE_IF(condition, name, ...) \
  template <class T, class... More>                  \
  FERRY_DETAIL_LANE_FN T name(T x, More... more) {   \
    if constexpr (is_inline<T> && (condition)) {     \
      return __VA_ARGS__;                            \
    } else {                                         \
      return std::name(x, more...);                  \
    }                                                \
  }
#define FERRY_DETAIL_INLINE(name) FERRY_DETAIL_INLINE_IF(true, name, simd::name(x, more...))
#define FERRY_DETAIL_OF_ANGLE(name) \
  FERRY_DETAIL_INLINE_IF(true, name, simd::name##_of(simd::reduce_any(x)))

FERRY_DETAIL_INLINE(exp)
FERRY_DETAIL_INLINE(exp2)
FERRY_DETAIL_INLINE(expm1)
FERRY_DETAIL_INLINE(log)
FERRY_DETAIL_INLINE(log2)
FERRY_DETAIL_INLINE(log10)
FERRY_DETAIL_INLINE(log1p)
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
FERRY_DETAIL_INLINE(atan2)
FERRY_DETAIL_INLINE(hypot)
FERRY_DETAIL_OF_ANGLE(sin)
FERRY_DETAIL_OF_ANGLE(cos)
FERRY_DETAIL_OF_ANGLE(tan)
FERRY_DETAIL_INLINE_IF(true, pow, simd::is_constant_two(more...) ? x* x : simd::pow(x, more...))

#undef FERRY_DETAIL_INLINE_IF
#undef FERRY_DETAIL_INLINE
#undef FERRY_DETAIL_OF_ANGLE

}  // namespace ferry::detail::maths
