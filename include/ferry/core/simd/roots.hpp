// Lets g++ on x86-64 vectorise square roots without -fno-math-errno.
#pragma once

#include <cmath>
#include <ferry/core/compiler/macros.hpp>

#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__) && defined(__GLIBC__) && \
    !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_GCC_WITH_GLIBC 1
#else
#define FERRY_DETAIL_GCC_WITH_GLIBC 0
#endif

// A square root that may set errno is not vectorised. These two builtins are the same instructions
// under names that users do not call, so declaring them const changes no other code.
#if FERRY_DETAIL_GCC_WITH_GLIBC && defined(__OPTIMIZE__) && !defined(__NO_MATH_ERRNO__) && \
    !defined(__NVCC__)
#define FERRY_DETAIL_HAS_PLAIN_ROOTS 1
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
extern "C" [[gnu::const]] decltype(__builtin_sqrtf32) __builtin_sqrtf32;
extern "C" [[gnu::const]] decltype(__builtin_sqrtf64) __builtin_sqrtf64;
#pragma GCC diagnostic pop
#else
#define FERRY_DETAIL_HAS_PLAIN_ROOTS 0
#endif

namespace ferry::detail::maths {

template <class T>
FERRY_FN T sqrt(T x) {
  return std::sqrt(x);
}

#if FERRY_DETAIL_HAS_PLAIN_ROOTS
inline float sqrt(float x) { return static_cast<float>(__builtin_sqrtf32(x)); }
inline double sqrt(double x) { return static_cast<double>(__builtin_sqrtf64(x)); }
#endif

}  // namespace ferry::detail::maths
