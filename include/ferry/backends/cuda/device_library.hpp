// Makes libstdc++'s constexpr functions right in nvcc's device code.
//
// With --expt-relaxed-constexpr, nvcc compiles them for the device without checking what they call.
// A call to a host function then goes to a null pointer, and the optimiser deletes the code around
// it, with no diagnostic. This file gives the device those functions. nvcc binds them when it has
// read the whole source file, so the order of includes does not matter, and the host's pass never
// sees them.
//
// To find one that is missing, compile with `-G -ptx`: each such call has a `.callprototype`.
#pragma once

#include <cstddef>
#include <ferry/core/macros.hpp>

#if defined(__NVCC__) && FERRY_DETAIL_DEVICE_PASS && defined(__GLIBCXX__)

#include <cstdint>
#include <cwchar>
#include <ferry/backends/gpu/device_fault.hpp>
#include <numeric>
#include <type_traits>
#include <utility>
#include <variant>

// NOLINTBEGIN: the names are the compiler's and the library's.
#pragma nv_diagnostic push
// A host function is declared again, for the device too.
#pragma nv_diag_suppress 20040
// Host code before this file has used the table that visit_table replaces.
#pragma nv_diag_suppress 845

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

// advance, next and prev, and so the binary searches, ask this. "No" is always a right answer.
extern "C" FERRY_FN inline int __builtin_constant_p(...) noexcept { return 0; }

// What throws on the host is a fault on the device.
namespace std {
FERRY_FN inline void __throw_out_of_range(const char* what) {
  ferry::detail::raise_device_fault(what);
}
// Its text is a format, for arguments that the device cannot read.
FERRY_FN inline void __throw_out_of_range_fmt(const char*, ...) {
  ferry::detail::raise_device_fault(
      "a position is out of range in at(), substr() or the like of a standard container");
}
FERRY_FN inline void __throw_length_error(const char* what) {
  ferry::detail::raise_device_fault(what);
}
FERRY_FN inline void __throw_logic_error(const char* what) {
  ferry::detail::raise_device_fault(what);
}
// With _GLIBCXX_ASSERTIONS, which from version 15 is the default without optimisation.
[[gnu::noreturn]] FERRY_FN inline void __glibcxx_assert_fail(const char*, int, const char*,
                                                             const char* condition) noexcept {
  ferry::detail::raise_device_fault(condition ? condition : "the standard library is misused");
}
}  // namespace std

namespace ferry::detail::device_library {

// The library's headers define these for the host, so they cannot be defined again. A device
// function under the same linker symbol takes the calls.
extern "C" {
__device__ inline void _ZSt27__throw_bad_optional_accessv() {
  raise_device_fault("an optional holds no value");
}
__device__ inline void _ZSt26__throw_bad_variant_accessb(bool) {
  raise_device_fault("a variant does not hold the alternative that was asked for");
}
__device__ inline void _ZSt26__throw_bad_variant_accessPKc(const char* what) {
  raise_device_fault(what);
}
// __builtin_mul_overflow, in the library's own lcm: see below.
__device__ inline bool mul_overflow(...) {
  raise_device_fault(
      "nvcc has no __builtin_mul_overflow. For std::lcm, include Ferry before the code that calls "
      "it");
}
// The const wmemchr.
__device__ inline const wchar_t* _Z7wmemchrPKwwm(const wchar_t* text, wchar_t wanted,
                                                 std::size_t count) {
  return find(text, wanted, count);
}
}

// nvcc compiles an inline function only if another names it. Nothing calls this one, and as a
// template it may be in many files of a program.
template <class>
__device__ const void* keep_symbols(const wchar_t* text, int which) {
  if (which == 0) _ZSt27__throw_bad_optional_accessv();
  if (which == 1) _ZSt26__throw_bad_variant_accessb(false);
  if (which == 2) _ZSt26__throw_bad_variant_accessPKc("");
  if (which == 3) mul_overflow();
  return _Z7wmemchrPKwwm(text, L' ', which);
}
template __device__ const void* keep_symbols<void>(const wchar_t*, int);

// For several variants, or more than 11 alternatives, the library calls through a table of host
// functions. This takes its place, and reaches the same functions by comparing indices.
template <class Result, class Visitor, class... Variant>
struct visit_table {
  using entry = std::__detail::__variant::_Multi_array<Result (*)(Visitor, Variant...)>;

  // The library's own visits, as for == and assignment, also take a variant with no value.
  static constexpr bool takes_valueless =
      std::is_same_v<Result, std::__detail::__variant::__variant_cookie> ||
      std::is_same_v<Result, std::__detail::__variant::__variant_idx_cookie>;

  template <std::size_t Candidate, std::size_t... Found>
  static constexpr decltype(auto) search(Visitor visitor, Variant... variant) {
    constexpr std::size_t position = sizeof...(Found);
    if constexpr (position == sizeof...(Variant)) {
      return std::__detail::__variant::__gen_vtable_impl<
          entry, std::index_sequence<Found...>>::__visit_invoke(static_cast<Visitor>(visitor),
                                                                static_cast<Variant>(variant)...);
    } else {
      constexpr std::size_t counts[] = {std::variant_size_v<std::remove_reference_t<Variant>>...};
      if constexpr (Candidate == counts[position]) {
        return search<0, Found..., std::variant_npos>(static_cast<Visitor>(visitor),
                                                      static_cast<Variant>(variant)...);
      } else {
        if constexpr (Candidate + 1 < counts[position] || takes_valueless) {
          const std::size_t held[] = {variant.index()...};
          if (held[position] != Candidate) {
            return search<Candidate + 1, Found...>(static_cast<Visitor>(visitor),
                                                   static_cast<Variant>(variant)...);
          }
        }
        return search<0, Found..., Candidate>(static_cast<Visitor>(visitor),
                                              static_cast<Variant>(variant)...);
      }
    }
  }

  // The library asks for a pointer to a function, and calls it.
  struct pointer {
    constexpr pointer operator*() const { return {}; }
    constexpr decltype(auto) operator()(Visitor visitor, Variant... variant) const {
      return search<0>(static_cast<Visitor>(visitor), static_cast<Variant>(variant)...);
    }
  };

  template <class... Index>
  static constexpr pointer _M_access(Index...) {
    return {};
  }
};

}  // namespace ferry::detail::device_library

namespace std {

#if _GLIBCXX_RELEASE >= 12
template <class Result, class Visitor, class... Variant>
struct __detail::__variant::__gen_vtable<Result, Visitor&&, Variant...> {
  static constexpr ferry::detail::device_library::visit_table<Result, Visitor&&, Variant...>
      _S_vtable{};
};
#endif

// The library's lcm calls a builtin that takes any types, which no function can stand in for. The
// constraint makes this one the better match.
template <class M, class N>
requires(is_integral_v<M>&& is_integral_v<N>) constexpr common_type_t<M, N> lcm(M m, N n) noexcept {
  using result = common_type_t<M, N>;
  if (m == 0 || n == 0) return 0;
  const auto size = [](auto x) {
    return static_cast<result>(x > 0 ? result(x) : result(0) - result(x));
  };
  return static_cast<result>(size(m) / std::gcd(m, n) * size(n));
}

}  // namespace std

#pragma nv_diagnostic pop
// NOLINTEND

#endif
