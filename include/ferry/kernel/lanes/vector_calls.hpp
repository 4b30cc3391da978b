// Lets a loop that g++ vectorises on x86-64 call the maths on lanes. Huge angles and the special
// cases of a power are rare but costly. Code on lanes branches round them, and inline code in a
// loop of items cannot.
//
// The compiler is told of one function for each width, under the names that the x86-64 vector ABI
// gives them. All run the same code, so an argument has the same result alone and in any vector.
#pragma once

#include <cstddef>
#include <ferry/core/simd/hot_loops.hpp>
#include <ferry/kernel/lanes/math.hpp>
#include <utility>

namespace ferry::detail::simd::in_loops {

#if FERRY_DETAIL_HAS_VECTOR_CALLS

// `Same` has a T for each further argument.
template <class Routine, class T, class... Same>
struct FERRY_DETAIL_HIDDEN at_any_width {
  template <std::size_t Bytes, class U = T>
  using of_size = vector_t<U, Bytes>;

  template <class Set, class V>
  FERRY_DETAIL_LANE_FN static auto as_lanes(const V& x) {
    varying<T, pack<Set, sizeof(V) / sizeof(T)>> lanes;
    lanes.part[0] = x;
    return lanes;
  }

  // A loop reaches the routine in one jump, through `entry`. Until the instruction set is known,
  // and if the process may not use this one, that leads to `slowly`.
#define FERRY_DETAIL_WIDTH(bytes, set, caller, target)                                        \
  [[gnu::noinline, gnu::flatten]] target static of_size<bytes> with_##set(                    \
      of_size<bytes> x, of_size<bytes, Same>... more) {                                       \
    return Routine::of(as_lanes<set##_vectors>(x), as_lanes<set##_vectors>(more)...).part[0]; \
  }                                                                                           \
  __attribute__((__target__(caller))) static of_size<bytes> slowly_##bytes(                   \
      of_size<bytes> x, of_size<bytes, Same>... more) {                                       \
    if (instruction_set_or_refusal() >= set##_set)                                            \
      __atomic_store_n(&entry_##bytes, &with_##set, __ATOMIC_RELAXED);                        \
    for (std::size_t k = 0; k < bytes / sizeof(T); ++k) x[k] = of_one(x[k], more[k]...);      \
    return x;                                                                                 \
  }                                                                                           \
  static inline decltype(&with_##set) entry_##bytes = slowly_##bytes;
  FERRY_DETAIL_WIDTH(32, avx2, "avx", FERRY_DETAIL_AVX2_TARGET)
  FERRY_DETAIL_WIDTH(64, avx512, "avx512f", FERRY_DETAIL_AVX512_TARGET)
#undef FERRY_DETAIL_WIDTH

  template <std::size_t... K>
  FERRY_DETAIL_AVX2_TARGET static of_size<32> twice(of_size<16> x, std::index_sequence<K...>) {
    return of_size<32>{x[K]..., x[K]...};
  }

  FERRY_DETAIL_AVX2_TARGET static of_size<16> half_with_avx2(of_size<16> x,
                                                             of_size<16, Same>... more) {
    const lanes_in<of_size<16>> each;
    const of_size<32> both = with_avx2(twice(x, each), twice(more, each)...);
    __builtin_memcpy(&x, &both, sizeof(x));
    return x;
  }

  FERRY_DETAIL_HOT_LOOP static of_size<16> with_baseline(of_size<16> x, of_size<16, Same>... more) {
    T results[16 / sizeof(T)];
    FERRY_DETAIL_UNROLL(1)
    for (std::size_t k = 0; k < 16 / sizeof(T); ++k) results[k] = Routine::of(x[k], more[k]...);
    __builtin_memcpy(&x, results, sizeof(x));
    return x;
  }

  static of_size<16> of_half(of_size<16> x, of_size<16, Same>... more) {
    return instruction_set_or_refusal() >= avx2_set ? half_with_avx2(x, more...)
                                                    : with_baseline(x, more...);
  }

  [[gnu::noinline]] static T of_one(T x, Same... more) {
    return of_half(x - of_size<16>{}, (more - of_size<16>{})...)[0];
  }
};

// A template cannot be given a symbol's name, and a file should compile only what it uses. So the
// template that is used emits a jump under that name.
#define FERRY_DETAIL_EMIT(symbol, target, ...)                                      \
  __asm__ __volatile__(".ifndef " symbol "; .pushsection .text." symbol             \
                       ", \"axG\", @progbits, " symbol ", comdat; .weak " symbol    \
                       "; .hidden " symbol "; .type " symbol ", @function; " symbol \
                       ": jmp " target "; .popsection; .endif" ::__VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
// `mark` is the ABI's name for the parameters.
#define FERRY_DETAIL_ROUTINE(name, c_name, n16, n32, n64, mark, T, parameters)                  \
  [[gnu::const, gnu::simd("notinbranch")]] T c_name##_of_any_width parameters noexcept __asm__( \
      "ferry_" #c_name);                                                                        \
  struct c_name##_routine {                                                                     \
    template <class... V>                                                                       \
    FERRY_DETAIL_LANE_FN static auto of(const V&... x) {                                        \
      return simd::name(x...);                                                                  \
    }                                                                                           \
    template <class Any>                                                                        \
    [[gnu::used]] static void emit() {                                                          \
      FERRY_DETAIL_EMIT("ferry_" #c_name, "%P0", "X"(&Any::of_one));                            \
      FERRY_DETAIL_EMIT("_ZGVbN" #n16 mark "_ferry_" #c_name, "%P0", "X"(&Any::of_half));       \
      FERRY_DETAIL_EMIT("_ZGVcN" #n32 mark "_ferry_" #c_name, "{*|}%0", "m"(Any::entry_32));    \
      FERRY_DETAIL_EMIT("_ZGVdN" #n32 mark "_ferry_" #c_name, "{*|}%0", "m"(Any::entry_32));    \
      FERRY_DETAIL_EMIT("_ZGVeN" #n64 mark "_ferry_" #c_name, "{*|}%0", "m"(Any::entry_64));    \
    }                                                                                           \
  };                                                                                            \
  template <std::same_as<T>... Same>                                                            \
  T name(Same... x) {                                                                           \
    (void)&c_name##_routine::emit<at_any_width<c_name##_routine, Same...>>;                     \
    return c_name##_of_any_width(x...);                                                         \
  }
#define FERRY_DETAIL_OF_ANGLE(name)                                  \
  FERRY_DETAIL_ROUTINE(name, name##f, 4, 8, 16, "v", float, (float)) \
  FERRY_DETAIL_ROUTINE(name, name, 2, 4, 8, "v", double, (double))
// NOLINTEND(bugprone-macro-parentheses)

FERRY_DETAIL_OF_ANGLE(sin)
FERRY_DETAIL_OF_ANGLE(cos)
FERRY_DETAIL_OF_ANGLE(tan)
FERRY_DETAIL_ROUTINE(pow, powf, 4, 8, 16, "vv", float, (float, float))
FERRY_DETAIL_ROUTINE(pow, pow, 2, 4, 8, "vv", double, (double, double))

#undef FERRY_DETAIL_OF_ANGLE
#undef FERRY_DETAIL_ROUTINE
#undef FERRY_DETAIL_EMIT

#else

using simd::cos;
using simd::pow;
using simd::sin;
using simd::tan;

#endif

}  // namespace ferry::detail::simd::in_loops
