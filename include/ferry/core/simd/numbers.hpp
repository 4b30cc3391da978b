// The operations that the inline maths is written with, on plain numbers. kernel/lanes/ has the
// same ones on lanes, so each function is written once for both.
#pragma once

#include <cmath>
#include <cstdint>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/simd/fusing.hpp>
#include <ferry/core/simd/roots.hpp>
#include <type_traits>

// Marks a function that must become part of its caller's loop, whose instructions it then uses.
#if defined(__OPTIMIZE__)
#define FERRY_DETAIL_LANE_FN [[gnu::always_inline]] FERRY_FN inline
#else
#define FERRY_DETAIL_LANE_FN FERRY_FN inline
#endif

#if defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)
#define FERRY_DETAIL_REORDERS_SUMS 1
#else
#define FERRY_DETAIL_REORDERS_SUMS 0
#endif

/// Marks a function that kernels on lanes call. clang may otherwise keep a long one out of line,
/// where it runs without the kernel's vector instructions.
#define FERRY_INLINE FERRY_DETAIL_LANE_FN

namespace ferry::detail::simd {

template <class T>
concept plain = std::is_arithmetic_v<T>;

// Whether a plain T takes Ferry's own maths functions, or else the standard library's. Reordered
// sums would break Ferry's.
#if FERRY_DETAIL_DEVICE_PASS || FERRY_DETAIL_SYCL_DEVICE_CODE || FERRY_DETAIL_REORDERS_SUMS || \
    __FINITE_MATH_ONLY__
template <class T>
inline constexpr bool has_own_maths = false;
#else
template <class T>
inline constexpr bool has_own_maths = std::is_same_v<T, float> || std::is_same_v<T, double>;
#endif

template <class V>
struct element : std::type_identity<V> {};

// The type of one lane of V, or V itself if it is a number.
template <class V>
using element_t = typename element<V>::type;

template <class V>
inline constexpr bool is_single = sizeof(element_t<V>) == 4;

// The unsigned integer that is as wide as an element of V.
template <class V>
using word_t = std::conditional_t<is_single<V>, std::uint32_t, std::uint64_t>;

template <class To, plain T>
FERRY_DETAIL_LANE_FN To bits_as(T x) {
  return __builtin_bit_cast(To, x);
}

template <class To, plain T>
FERRY_DETAIL_LANE_FN constexpr To cast(T x) {
  return static_cast<To>(x);
}

// Selects with bit operations. With ?: g++ would move arithmetic into a branch, and then vectorise
// the loop only under -fno-trapping-math.
template <plain A, plain B>
FERRY_DETAIL_LANE_FN auto choose(bool first, A a, B b) {
  using common = std::common_type_t<A, B>;
  using word = word_t<common>;
  const word mask = word{0} - word{first};
  return bits_as<common>((bits_as<word>(cast<common>(a)) & mask) |
                         (bits_as<word>(cast<common>(b)) & ~mask));
}

// Whether the code for a rare case has to run. A number always runs it, as a branch would keep its
// loop from being vectorised.
FERRY_DETAIL_LANE_FN constexpr bool may_hold(bool /*condition*/) { return true; }

// These two return `x` if it is a NaN.
template <plain T>
FERRY_DETAIL_LANE_FN T no_more_than(T x, std::type_identity_t<T> limit) {
  return choose(limit < x, limit, x);
}
template <plain T>
FERRY_DETAIL_LANE_FN T no_less_than(T x, std::type_identity_t<T> limit) {
  return choose(x < limit, limit, x);
}

template <plain T>
FERRY_DETAIL_LANE_FN T square_root(T x) {
  return maths::sqrt(x);
}

template <class Word>
struct two_words {
  Word high;
  Word low;
};

FERRY_DETAIL_LANE_FN constexpr two_words<std::uint32_t> wide_product(std::uint32_t a,
                                                                     std::uint32_t b) {
  const std::uint64_t product = std::uint64_t{a} * b;
  return {static_cast<std::uint32_t>(product >> 32), static_cast<std::uint32_t>(product)};
}

// Whether the compiler knows the value, once it has inlined the caller.
template <plain T>
FERRY_DETAIL_LANE_FN bool is_constant([[maybe_unused]] T x) {
#if FERRY_DETAIL_DEVICE_PASS
  return false;
#else
  return __builtin_constant_p(x);
#endif
}

// Whether a power is known to be a square.
template <plain T>
FERRY_DETAIL_LANE_FN bool is_constant_two(T exponent) {
  return is_constant(exponent) && exponent == 2;
}

// a * b + c, fused or not: the maths is accurate either way.
template <class A, class B, class C>
FERRY_DETAIL_LANE_FN auto multiply_add(const A& a, const B& b, const C& c) {
  if constexpr (plain<A> && plain<B> && plain<C>) {
    return fuse_if_fast<decltype(a * b + c)>(a, b, static_cast<decltype(a * b)>(c));
  } else {
    return a * b + c;
  }
}

// The polynomial with these coefficients, from the highest down.
template <class V, class... Lower>
FERRY_DETAIL_LANE_FN V horner(const V& x, element_t<V> highest, Lower... lower) {
  V sum = highest;
  ((sum = multiply_add(sum, x, lower)), ...);
  return sum;
}

// x - n * (the sum of the pieces).
template <class V, class... Piece>
FERRY_DETAIL_LANE_FN V subtract_multiple(const V& x, const V& n, Piece... piece) {
  V rest = x;
  ((rest = multiply_add(n, -piece, rest)), ...);
  return rest;
}

}  // namespace ferry::detail::simd
