// The compiler's built-in functions and the C functions that libstdc++ calls, for the device.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cwchar>
#include <ferry/backends/gpu/device_fault.hpp>
#include <numeric>
#include <type_traits>
#include <utility>

// NOLINTBEGIN: the names are the compiler's and the library's.
namespace ferry::detail::device_library {

template <std::size_t Step>
FERRY_FN void move_in_steps(char* to, const char* from, std::size_t bytes) {
  const bool forwards =
      reinterpret_cast<std::uintptr_t>(to) < reinterpret_cast<std::uintptr_t>(from);
  for (std::size_t done = 0; done < bytes; done += Step) {
    const std::size_t at = forwards ? done : bytes - Step - done;
    alignas(Step) char piece[Step];
    __builtin_memcpy(piece, __builtin_assume_aligned(from + at, Step), Step);
    __builtin_memcpy(__builtin_assume_aligned(to + at, Step), piece, Step);
  }
}

FERRY_FN inline void* move(void* to, const void* from, std::size_t bytes) {
  const auto bits =
      reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) | bytes;
  if (bits % 4 == 0) {
    move_in_steps<4>(static_cast<char*>(to), static_cast<const char*>(from), bytes);
  } else {
    move_in_steps<1>(static_cast<char*>(to), static_cast<const char*>(from), bytes);
  }
  return to;
}

template <class Char>
FERRY_FN int compare(const Char* a, const Char* b, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

template <class Char>
FERRY_FN Char* find(const Char* text, Char wanted, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (text[i] == wanted) return const_cast<Char*>(text + i);
  }
  return nullptr;
}

template <class Char>
FERRY_FN std::size_t length(const Char* text) {
  std::size_t count = 0;
  while (text[count] != Char()) ++count;
  return count;
}

}  // namespace ferry::detail::device_library

// Bytes and text: copy, sort, ==, <=>, string_view. nvcc has memcpy and memset itself.
extern "C" {
FERRY_FN inline void* __builtin_memmove(void* to, const void* from, std::size_t bytes) noexcept {
  return ferry::detail::device_library::move(to, from, bytes);
}
FERRY_FN inline int __builtin_memcmp(const void* a, const void* b, std::size_t bytes) noexcept {
  return ferry::detail::device_library::compare(static_cast<const unsigned char*>(a),
                                                static_cast<const unsigned char*>(b), bytes);
}
FERRY_FN inline void* __builtin_memchr(const void* text, int wanted, std::size_t bytes) noexcept {
  return ferry::detail::device_library::find(static_cast<const unsigned char*>(text),
                                             static_cast<unsigned char>(wanted), bytes);
}
FERRY_FN inline std::size_t __builtin_strlen(const char* text) noexcept {
  return ferry::detail::device_library::length(text);
}
FERRY_FN inline int wmemcmp(const wchar_t* a, const wchar_t* b, std::size_t count) noexcept {
  return ferry::detail::device_library::compare(a, b, count);
}
FERRY_FN inline std::size_t wcslen(const wchar_t* text) noexcept {
  return ferry::detail::device_library::length(text);
}
// With _FORTIFY_SOURCE, glibc has defined these.
#if !defined(__USE_FORTIFY_LEVEL) || __USE_FORTIFY_LEVEL == 0
FERRY_FN inline wchar_t* wmemcpy(wchar_t* to, const wchar_t* from, std::size_t count) noexcept {
  return static_cast<wchar_t*>(__builtin_memcpy(to, from, count * sizeof(wchar_t)));
}
FERRY_FN inline wchar_t* wmemmove(wchar_t* to, const wchar_t* from, std::size_t count) noexcept {
  return static_cast<wchar_t*>(__builtin_memmove(to, from, count * sizeof(wchar_t)));
}
FERRY_FN inline wchar_t* wmemset(wchar_t* to, wchar_t value, std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) to[i] = value;
  return to;
}
#endif
}

// Bits: <bit>, bitset, gcd. nvcc has clz and popcount for int and long long.
extern "C" {
FERRY_FN inline int __builtin_clzl(unsigned long x) noexcept { return __builtin_clzll(x); }
FERRY_FN inline int __builtin_popcountl(unsigned long x) noexcept {
  return __builtin_popcountll(x);
}
FERRY_FN inline int __builtin_ctz(unsigned x) noexcept { return __builtin_popcount(~x & (x - 1)); }
FERRY_FN inline int __builtin_ctzll(unsigned long long x) noexcept {
  return __builtin_popcountll(~x & (x - 1));
}
FERRY_FN inline int __builtin_ctzl(unsigned long x) noexcept { return __builtin_ctzll(x); }
}

// std::advance, next and prev call this, and so the binary searches do. 0 is always a safe answer.
extern "C" FERRY_FN inline int __builtin_constant_p(...) noexcept { return 0; }

namespace ferry::detail::device_library {

// The const wmemchr, under its linker symbol.
extern "C" __device__ inline const wchar_t* _Z7wmemchrPKwwm(const wchar_t* text, wchar_t wanted,
                                                            std::size_t count) {
  return find(text, wanted, count);
}
template struct keep<_Z7wmemchrPKwwm>;

// A type-generic built-in has one linker symbol for all types, its name without the prefix, so no
// function can replace it. ferry-check-cuda.cmake refuses a call, which otherwise is a fault.
#if !defined(FERRY_DETAIL_CALLS_CHECKED)
#define FERRY_DETAIL_MISSING(name, advice)                                      \
  extern "C" __device__ inline int name(...) {                                  \
    raise_device_fault("nvcc has no __builtin_" #name " on the device" advice); \
  }                                                                             \
  template struct keep<name>;
#define FERRY_DETAIL_REPLACED(name) \
  FERRY_DETAIL_MISSING(name, ". Include Ferry before the code that calls <bit>, gcd or lcm")
FERRY_DETAIL_REPLACED(mul_overflow)
FERRY_DETAIL_REPLACED(ctzg)
FERRY_DETAIL_REPLACED(popcountg)
FERRY_DETAIL_MISSING(isgreater, )
FERRY_DETAIL_MISSING(isgreaterequal, )
FERRY_DETAIL_MISSING(isless, )
FERRY_DETAIL_MISSING(islessequal, )
FERRY_DETAIL_MISSING(islessgreater, )
FERRY_DETAIL_MISSING(isunordered, )
FERRY_DETAIL_MISSING(isnormal, )
FERRY_DETAIL_MISSING(fpclassify, )
#undef FERRY_DETAIL_REPLACED
#undef FERRY_DETAIL_MISSING
#endif

// std::sort needs __builtin_clzg, and only for 64 bits.
extern "C" __device__ inline int clzg(unsigned long x, int bits) {
  if (bits != 64) raise_device_fault("include Ferry before the code that calls <bit>");
  return __clzll(static_cast<long long>(x));
}
template struct keep<clzg>;

}  // namespace ferry::detail::device_library

// Overloads of the library functions that call those built-ins. Code after this header finds them a
// better match. From libstdc++ 15 on, <bit> and gcd need them too.
namespace std {

#if _GLIBCXX_RELEASE >= 15
#define FERRY_DETAIL_BITS(T)                                                                   \
  constexpr int popcount(T x) noexcept {                                                       \
    return sizeof(T) <= 4 ? __builtin_popcount(unsigned(x)) : __builtin_popcountll(x);         \
  }                                                                                            \
  constexpr int bit_width(T x) noexcept { return x == 0 ? 0 : 64 - __builtin_clzll(x); }       \
  constexpr int countl_zero(T x) noexcept { return 8 * int(sizeof(T)) - bit_width(x); }        \
  constexpr int countl_one(T x) noexcept { return countl_zero((T)~x); }                        \
  constexpr int countr_zero(T x) noexcept { return popcount((T)(~x & (x - 1))); }              \
  constexpr int countr_one(T x) noexcept { return countr_zero((T)~x); }                        \
  constexpr bool has_single_bit(T x) noexcept { return popcount(x) == 1; }                     \
  constexpr T bit_floor(T x) noexcept { return (T)(x == 0 ? 0 : 1ULL << (bit_width(x) - 1)); } \
  constexpr T bit_ceil(T x) noexcept { return (T)(x <= 1 ? 1 : 1ULL << bit_width((T)(x - 1))); }
FERRY_DETAIL_BITS(unsigned char)
FERRY_DETAIL_BITS(unsigned short)
FERRY_DETAIL_BITS(unsigned)
FERRY_DETAIL_BITS(unsigned long)
FERRY_DETAIL_BITS(unsigned long long)
#undef FERRY_DETAIL_BITS

template <integral M, integral N>
constexpr common_type_t<M, N> gcd(M m, N n) noexcept {
  using size = make_unsigned_t<common_type_t<M, N>>;
  size a = m > 0 ? size(m) : size(0) - size(m);
  for (size b = n > 0 ? size(n) : size(0) - size(n); b != 0;) a = std::exchange(b, size(a % b));
  return static_cast<common_type_t<M, N>>(a);
}
#endif

template <integral M, integral N>
constexpr common_type_t<M, N> lcm(M m, N n) noexcept {
  using result = common_type_t<M, N>;
  if (m == 0 || n == 0) return 0;
  const auto size = [](auto x) {
    return static_cast<result>(x > 0 ? result(x) : result(0) - result(x));
  };
  return static_cast<result>(size(m) / std::gcd(m, n) * size(n));
}

}  // namespace std
// NOLINTEND
