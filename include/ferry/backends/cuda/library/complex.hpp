// The functions into which nvcc turns the arithmetic of std::complex.
#pragma once

#include <ferry/core/types/complex.hpp>

// NOLINTBEGIN: the names are the compiler's and the library's.
namespace ferry::detail::device_library {

// Only a constexpr function may use these types on the device.
#define FERRY_DETAIL_COMPLEX_OPERATOR(T, name, op)                                           \
  extern "C" constexpr __complex__ T __c99_complex_##T##_##name(__complex__ T a,             \
                                                                __complex__ T b) {           \
    const auto z = complex<T>(__real__ a, __imag__ a) op complex<T>(__real__ b, __imag__ b); \
    return {z.real(), z.imag()};                                                             \
  }
#define FERRY_DETAIL_COMPLEX(T, Other)                                               \
  FERRY_DETAIL_COMPLEX_OPERATOR(T, add, +)                                           \
  FERRY_DETAIL_COMPLEX_OPERATOR(T, subtract, -)                                      \
  FERRY_DETAIL_COMPLEX_OPERATOR(T, multiply, *)                                      \
  FERRY_DETAIL_COMPLEX_OPERATOR(T, divide, /)                                        \
  extern "C" constexpr __complex__ T __c99_##T##_to_c##T(T x) { return {x, 0}; }     \
  extern "C" constexpr __complex__ T __c99_c##Other##_to_c##T(__complex__ Other z) { \
    return {static_cast<T>(__real__ z), static_cast<T>(__imag__ z)};                 \
  }                                                                                  \
  template struct keep<__c99_complex_##T##_add, __c99_complex_##T##_subtract,        \
                       __c99_complex_##T##_multiply, __c99_complex_##T##_divide,     \
                       __c99_##T##_to_c##T, __c99_c##Other##_to_c##T>;
FERRY_DETAIL_COMPLEX(float, double)
FERRY_DETAIL_COMPLEX(double, float)
#undef FERRY_DETAIL_COMPLEX
#undef FERRY_DETAIL_COMPLEX_OPERATOR

}  // namespace ferry::detail::device_library
// NOLINTEND
