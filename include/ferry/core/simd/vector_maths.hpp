// Lets g++ on x86-64 vectorise roots and trigonometry without -ffast-math. A huge angle needs a
// branch, which a vector routine can take and inline code cannot.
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

namespace ferry::detail::maths {

template <class T>
FERRY_FN T sqrt(T x) {
  return std::sqrt(x);
}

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

  template <class Narrow>
  FERRY_DETAIL_AVX static Narrow through_avx2(Narrow x) {
    Wide all;
    for (std::size_t k = 0; k < lanes; ++k) {
      if constexpr (std::is_same_v<Narrow, T>) {
        all[k] = k == 0 ? x : T{1};  // for 1 no routine takes its slow path
      } else {
        all[k] = x[k % (lanes / 2)];
      }
    }
    all = Routine::wide(all);
    __builtin_memcpy(&x, &all, sizeof(x));
    return x;
  }

  static T of_one(T x) {
    return instruction_set_or_refusal() >= avx2_set ? through_avx2(x) : Routine::plain(x);
  }

  template <class Half, std::size_t... K>
  [[gnu::noinline]] static Half lane_by_lane(Half x, std::index_sequence<K...>) {
    return Half{of_one(x[K])...};
  }

  template <class Half>
  static Half of_128(Half x) {
    if (instruction_set_if_known() >= avx2_set) return through_avx2(x);
    return lane_by_lane(x, std::make_index_sequence<lanes / 2>{});
  }

  FERRY_DETAIL_AVX static Wide slowly(Wide x) noexcept {
    if (instruction_set_or_refusal() >= avx2_set) {
      __atomic_store_n(&of_256, Routine::wide, __ATOMIC_RELAXED);
      return Routine::wide(x);
    }
    for (std::size_t k = 0; k < lanes; ++k) x[k] = Routine::plain(x[k]);
    return x;
  }

  // A pointer, so that a loop reaches glibc in one jump, as it would through the linker's table.
  static inline Wide (*of_256)(Wide) noexcept = slowly;

  template <class Twice>
  __attribute__((target("avx512f"))) static Twice of_512(Twice x) {
    const auto each = __atomic_load_n(&of_256, __ATOMIC_RELAXED);
    if constexpr (lanes == 4) {
      return __builtin_shufflevector(each(__builtin_shufflevector(x, x, 0, 1, 2, 3)),
                                     each(__builtin_shufflevector(x, x, 4, 5, 6, 7)), 0, 1, 2, 3, 4,
                                     5, 6, 7);
    } else {
      return __builtin_shufflevector(
          each(__builtin_shufflevector(x, x, 0, 1, 2, 3, 4, 5, 6, 7)),
          each(__builtin_shufflevector(x, x, 8, 9, 10, 11, 12, 13, 14, 15)), 0, 1, 2, 3, 4, 5, 6, 7,
          8, 9, 10, 11, 12, 13, 14, 15);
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

#define FERRY_DETAIL_ROUTINE(name, T, c_name, n128, n256, n512, finish)                 \
  [[gnu::const, gnu::simd("notinbranch")]] T c_name##_in_loops(T) noexcept __asm__(     \
      "ferry_" #c_name);                                                                \
  T##_256 c_name##_of_glibc(T##_256) noexcept __asm__("_ZGVdN" #n256 "v_" #c_name);     \
  struct c_name##_routine {                                                             \
    static T plain(T x) { return std::name(x); }                                        \
    static constexpr auto wide = &c_name##_of_glibc;                                    \
    template <class Any>                                                                \
    [[gnu::used]] static void emit() {                                                  \
      FERRY_DETAIL_EMIT("ferry_" #c_name, "%P0", "X"(&Any::of_one));                    \
      FERRY_DETAIL_EMIT("_ZGVbN" #n128 "v_ferry_" #c_name, "%P0",                       \
                        "X"(&Any::template of_128<T##_128>));                           \
      FERRY_DETAIL_EMIT("_ZGVcN" #n256 "v_ferry_" #c_name, "{*|}%0", "m"(Any::of_256)); \
      FERRY_DETAIL_EMIT("_ZGVdN" #n256 "v_ferry_" #c_name, "{*|}%0", "m"(Any::of_256)); \
      FERRY_DETAIL_EMIT("_ZGVeN" #n512 "v_ferry_" #c_name, "%P0",                       \
                        "X"(&Any::template of_512<T##_512>));                           \
    }                                                                                   \
  };                                                                                    \
  template <class Same = T>                                                             \
  T name(T x) {                                                                         \
    (void)&c_name##_routine::emit<at_any_width<Same, T##_256, c_name##_routine>>;       \
    return finish(c_name##_in_loops(x));                                                \
  }
#define FERRY_DETAIL_ROUTINES(name, finish)                    \
  FERRY_DETAIL_ROUTINE(name, float, name##f, 4, 8, 16, finish) \
  FERRY_DETAIL_ROUTINE(name, double, name, 2, 4, 8, finish)

#if __GLIBC_PREREQ(2, 22)
FERRY_DETAIL_ROUTINES(sin, within_one)
FERRY_DETAIL_ROUTINES(cos, within_one)
#endif
#if __GLIBC_PREREQ(2, 35)
FERRY_DETAIL_ROUTINES(tan, )
#endif

#endif

}  // namespace ferry::detail::maths
