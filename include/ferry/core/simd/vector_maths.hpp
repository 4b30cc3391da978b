// Maths functions that g++ can vectorise without -ffast-math.
//
// The work is done by glibc's vector library, whose routines for different widths round
// differently. So the compiler is told of functions of Ferry's own, one for each width under the
// names that the x86-64 vector ABI gives them, and all of those call the one routine for AVX2. An
// argument then has the same result alone and in any vector.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/simd/instruction_set.hpp>
#include <type_traits>
#include <utility>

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

// Each function is the standard library's, unless an overload below is a better match.
namespace ferry::detail::maths {

#define FERRY_DETAIL_STANDARD(name)    \
  template <class T, class... More>    \
  FERRY_FN T name(T x, More... more) { \
    return std::name(x, more...);      \
  }
FERRY_DETAIL_STANDARD(sqrt)
FERRY_DETAIL_STANDARD(exp)
FERRY_DETAIL_STANDARD(log)
FERRY_DETAIL_STANDARD(sin)
FERRY_DETAIL_STANDARD(cos)
FERRY_DETAIL_STANDARD(exp2)
FERRY_DETAIL_STANDARD(expm1)
FERRY_DETAIL_STANDARD(log2)
FERRY_DETAIL_STANDARD(log1p)
FERRY_DETAIL_STANDARD(tan)
FERRY_DETAIL_STANDARD(asin)
FERRY_DETAIL_STANDARD(acos)
FERRY_DETAIL_STANDARD(atan)
FERRY_DETAIL_STANDARD(sinh)
FERRY_DETAIL_STANDARD(cosh)
FERRY_DETAIL_STANDARD(tanh)
FERRY_DETAIL_STANDARD(asinh)
FERRY_DETAIL_STANDARD(acosh)
FERRY_DETAIL_STANDARD(atanh)
FERRY_DETAIL_STANDARD(erf)
FERRY_DETAIL_STANDARD(erfc)
FERRY_DETAIL_STANDARD(atan2)
FERRY_DETAIL_STANDARD(hypot)
#undef FERRY_DETAIL_STANDARD

#if FERRY_DETAIL_HAS_PLAIN_ROOTS
inline float sqrt(float x) { return static_cast<float>(__builtin_sqrtf32(x)); }
inline double sqrt(double x) { return static_cast<double>(__builtin_sqrtf64(x)); }
#endif

#if FERRY_DETAIL_GCC_WITH_GLIBC && !defined(FERRY_NO_WIDE_LOOPS) && !defined(__code_model_large__)

using float_128 = float __attribute__((vector_size(16)));
using float_256 = float __attribute__((vector_size(32)));
using float_512 = float __attribute__((vector_size(64)));
using double_128 = double __attribute__((vector_size(16)));
using double_256 = double __attribute__((vector_size(32)));
using double_512 = double __attribute__((vector_size(64)));

#define FERRY_DETAIL_AVX __attribute__((target("avx")))

template <class T, class Wide, class Routine>
struct __attribute__((visibility("hidden"))) at_any_width {
  static constexpr std::size_t lanes = sizeof(Wide) / sizeof(T);

  // The other lanes hold a number for which no routine takes its slow path.
  FERRY_DETAIL_AVX static Wide widened(T x) {
    Wide all = Wide{} + Routine::harmless;
    all[0] = x;
    return all;
  }

  template <class Half>
  FERRY_DETAIL_AVX static Wide widened(Half x) {
    Wide all;
    for (std::size_t k = 0; k < lanes; ++k) all[k] = x[k % (lanes / 2)];
    return all;
  }

  template <class Narrow, class... More>
  FERRY_DETAIL_AVX static Narrow through_avx2(Narrow x, More... more) {
    const Wide all = Routine::wide(widened(x), widened(more)...);
    __builtin_memcpy(&x, &all, sizeof(x));
    return x;
  }

  template <class... Same>
  static T of_one(Same... x) {
    return instruction_set_or_refusal() >= avx2_set ? through_avx2(x...) : Routine::plain(x...);
  }

  template <std::size_t... K, class Half, class... More>
  [[gnu::noinline]] static Half lane_by_lane(std::index_sequence<K...>, Half x, More... more) {
    const auto lane = [&](std::size_t k) { return of_one(x[k], more[k]...); };
    return Half{lane(K)...};
  }

  template <class Half, class... More>
  static Half of_128(Half x, More... more) {
    if (instruction_set_if_known() >= avx2_set) return through_avx2(x, more...);
    return lane_by_lane(std::make_index_sequence<lanes / 2>{}, x, more...);
  }

  template <class... More>
  FERRY_DETAIL_AVX static Wide slowly(Wide x, More... more) noexcept {
    if (instruction_set_or_refusal() >= avx2_set) {
      __atomic_store_n(&of_256<Wide, More...>, Routine::wide, __ATOMIC_RELAXED);
      return Routine::wide(x, more...);
    }
    for (std::size_t k = 0; k < lanes; ++k) x[k] = Routine::plain(x[k], more[k]...);
    return x;
  }

  // A pointer, so that a loop reaches glibc in one jump, as it would through the linker's table.
  template <class First, class... More>
  static inline Wide (*of_256)(First, More...) noexcept = slowly<More...>;

  template <class Twice>
  FERRY_DETAIL_AVX static Wide half_of(const Twice& x, std::size_t start) {
    Wide half;
    __builtin_memcpy(&half, reinterpret_cast<const char*>(&x) + start, sizeof(half));
    return half;
  }

  template <class Twice, class... More>
  __attribute__((target("avx512f"))) static Twice of_512(Twice x, More... more) {
    const auto each =
        __atomic_load_n(&of_256<Wide, decltype(half_of(more, 0))...>, __ATOMIC_RELAXED);
    const Wide low = each(half_of(x, 0), half_of(more, 0)...);
    const Wide high = each(half_of(x, sizeof(Wide)), half_of(more, sizeof(Wide))...);
    if constexpr (lanes == 4) {
      return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
    } else {
      return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
                                     15);
    }
  }
};

// glibc's sine and cosine can be a last bit beyond 1, of which `acos` would make a NaN.
// A comparison of floats would give the loop a branch.
template <class T>
T within_one(T x) {
  using word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const auto bits = __builtin_bit_cast(word, x);
  constexpr word last_bits = 7;
  const bool near_one = (bits & (~word{0} >> 1 & ~last_bits)) == __builtin_bit_cast(word, T{1});
  return __builtin_bit_cast(T, bits & ~((word{0} - near_one) & last_bits));
}

// A template cannot be given a symbol's name, and a file should compile only what it uses. So the
// template that is used emits a jump under that name.
#define FERRY_DETAIL_EMIT(symbol, target, ...)                                      \
  __asm__ __volatile__(".ifndef " symbol "; .pushsection .text." symbol             \
                       ", \"axG\", @progbits, " symbol ", comdat; .weak " symbol    \
                       "; .hidden " symbol "; .type " symbol ", @function; " symbol \
                       ": jmp " target "; .popsection; .endif" ::__VA_ARGS__)

// `v` has a letter for each argument.
#define FERRY_DETAIL_EACH_v(T) T
#define FERRY_DETAIL_EACH_vv(T) T, T
#define FERRY_DETAIL_ROUTINE(name, T, c_name, v, n128, n256, n512, usual, finish)              \
  [[gnu::const, gnu::simd("notinbranch")]] T c_name##_in_loops(                                \
      FERRY_DETAIL_EACH_##v(T)) noexcept __asm__("ferry_" #c_name);                            \
  T##_256 c_name##_of_glibc(FERRY_DETAIL_EACH_##v(T##_256)) noexcept __asm__("_ZGVdN" #n256 #v \
                                                                             "_" #c_name);     \
  struct c_name##_routine {                                                                    \
    static constexpr T harmless = usual;                                                       \
    static T plain(auto... x) { return std::name(x...); }                                      \
    static constexpr auto wide = &c_name##_of_glibc;                                           \
    template <class Any>                                                                       \
    [[gnu::used]] static void emit() {                                                         \
      FERRY_DETAIL_EMIT("ferry_" #c_name, "%P0",                                               \
                        "X"(&Any::template of_one<FERRY_DETAIL_EACH_##v(T)>));                 \
      FERRY_DETAIL_EMIT("_ZGVbN" #n128 #v "_ferry_" #c_name, "%P0",                            \
                        "X"(&Any::template of_128<FERRY_DETAIL_EACH_##v(T##_128)>));           \
      FERRY_DETAIL_EMIT("_ZGVcN" #n256 #v "_ferry_" #c_name, "{*|}%0",                         \
                        "m"(Any::template of_256<FERRY_DETAIL_EACH_##v(T##_256)>));            \
      FERRY_DETAIL_EMIT("_ZGVdN" #n256 #v "_ferry_" #c_name, "{*|}%0",                         \
                        "m"(Any::template of_256<FERRY_DETAIL_EACH_##v(T##_256)>));            \
      FERRY_DETAIL_EMIT("_ZGVeN" #n512 #v "_ferry_" #c_name, "%P0",                            \
                        "X"(&Any::template of_512<FERRY_DETAIL_EACH_##v(T##_512)>));           \
    }                                                                                          \
  };                                                                                           \
  template <class... More>                                                                     \
  T name(T x, More... more) {                                                                  \
    (void)&c_name##_routine::emit<                                                             \
        at_any_width<decltype((x + ... + more) + 0), T##_256, c_name##_routine>>;              \
    return finish(c_name##_in_loops(x, more...));                                              \
  }
#define FERRY_DETAIL_ROUTINES(name, v, usual, finish)                       \
  FERRY_DETAIL_ROUTINE(name, float, name##f, v, 4, 8, 16, usual##F, finish) \
  FERRY_DETAIL_ROUTINE(name, double, name, v, 2, 4, 8, usual, finish)

#if __GLIBC_PREREQ(2, 22)
FERRY_DETAIL_ROUTINES(exp, v, 0.5, )
FERRY_DETAIL_ROUTINES(log, v, 0.5, )
FERRY_DETAIL_ROUTINES(sin, v, 0.5, within_one)
FERRY_DETAIL_ROUTINES(cos, v, 0.5, within_one)
#endif

// Three of glibc's vector routines are left out. `cbrt` of a cube and `log10` of a power of ten are
// not exact, and `pow` takes four times as long as the usual one in a loop that is not vectorised.
#if __GLIBC_PREREQ(2, 35)
FERRY_DETAIL_ROUTINES(exp2, v, 0.5, )
FERRY_DETAIL_ROUTINES(expm1, v, 0.5, )
FERRY_DETAIL_ROUTINES(log2, v, 0.5, )
FERRY_DETAIL_ROUTINES(log1p, v, 0.5, )
FERRY_DETAIL_ROUTINES(tan, v, 0.5, )
FERRY_DETAIL_ROUTINES(asin, v, 0.5, )
FERRY_DETAIL_ROUTINES(acos, v, 0.5, )
FERRY_DETAIL_ROUTINES(atan, v, 0.5, )
FERRY_DETAIL_ROUTINES(sinh, v, 0.5, )
FERRY_DETAIL_ROUTINES(cosh, v, 0.5, )
FERRY_DETAIL_ROUTINES(tanh, v, 0.5, )
FERRY_DETAIL_ROUTINES(asinh, v, 0.5, )
FERRY_DETAIL_ROUTINES(acosh, v, 1.5, )
FERRY_DETAIL_ROUTINES(atanh, v, 0.5, )
FERRY_DETAIL_ROUTINES(erf, v, 0.5, )
FERRY_DETAIL_ROUTINES(erfc, v, 0.5, )
FERRY_DETAIL_ROUTINES(atan2, vv, 0.5, )
FERRY_DETAIL_ROUTINES(hypot, vv, 0.5, )
#endif

#endif

}  // namespace ferry::detail::maths
