// The instructions behind lanes, one register at a time, for each instruction set.
//
// A kernel's body has no target of its own, and gets one only by being inlined into its loop. So
// what needs a target is here, in functions that are not `always_inline` and take references. That
// includes comparisons and broadcasts, which g++ would otherwise take apart too early. Assembly
// stands in for <immintrin.h>, which would add half a second to every file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/core/simd/instruction_set.hpp>
#include <ferry/core/simd/numbers.hpp>
#include <utility>

#if defined(__OPTIMIZE__) && !FERRY_DETAIL_DEVICE_PASS && !FERRY_DETAIL_SYCL_DEVICE_CODE
#define FERRY_DETAIL_HAS_REGISTERS 1
#else
#define FERRY_DETAIL_HAS_REGISTERS 0
#endif

// Whether kernel/lanes/vector_calls.hpp can give the compiler vector forms of a function.
#if FERRY_DETAIL_HAS_REGISTERS && FERRY_DETAIL_GCC_WITH_GLIBC && !defined(FERRY_NO_WIDE_LOOPS) && \
    !defined(__code_model_large__)
#define FERRY_DETAIL_HAS_VECTOR_CALLS 1
#else
#define FERRY_DETAIL_HAS_VECTOR_CALLS 0
#endif

// Opens a block whose products and sums clang may fuse with those of other functions, as g++ does.
#if defined(__clang__) && FERRY_DETAIL_HAS_REGISTERS
#define FERRY_DETAIL_MAY_FUSE FERRY_DETAIL_PRAGMA(clang fp contract(fast))
#else
#define FERRY_DETAIL_MAY_FUSE
#endif

// g++ 12 assumes that a gather writes to memory, and then never merges two equal ones.
#if FERRY_DETAIL_HAS_REGISTERS && FERRY_DETAIL_GCC_WITH_GLIBC && __GNUC__ < 13 && !defined(__NVCC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
namespace ferry::detail {
FERRY_DETAIL_AVX512_TARGET void declare_builtins();  // which g++ does when it meets their target
}
extern "C" [[gnu::pure]] decltype(__builtin_ia32_gathersiv16si) __builtin_ia32_gathersiv16si;
extern "C" [[gnu::pure]] decltype(__builtin_ia32_gatherdiv8di) __builtin_ia32_gatherdiv8di;
#pragma GCC diagnostic pop
#endif

namespace ferry::detail::simd {

enum class rounding { down = 9, up = 10, inward = 11 };  // x86's codes

template <class T, std::size_t Bytes>
struct vector_of {
  // NOLINTBEGIN(modernize-use-using): g++ drops these attributes from an alias
  typedef T type __attribute__((vector_size(Bytes)));
  typedef T unaligned __attribute__((vector_size(Bytes), aligned(alignof(T)), may_alias));
  // NOLINTEND(modernize-use-using)
};

template <class T, std::size_t Bytes>
using vector_t = typename vector_of<T, Bytes>::type;

template <class V>
using lane_of = std::remove_cvref_t<decltype(std::declval<V&>()[0])>;

template <class V>
using lanes_in = std::make_index_sequence<sizeof(V) / sizeof(lane_of<V>)>;

// Hides a value from the optimiser. It then cannot make a second copy of a kernel for full packs,
// whose products it might fuse differently.
template <class T>
FERRY_DETAIL_LANE_FN T hidden(T x) {
#if FERRY_DETAIL_HAS_REGISTERS
  __asm__ __volatile__("" : "+r"(x));
#endif
  return x;
}

// A register is a plain number here: on a GPU, on the checked back end, and without vectors.
struct no_vectors {
  static constexpr std::size_t bytes = 0;
};

#if FERRY_DETAIL_HAS_REGISTERS

// With AVX2 clang packs a comparison's result to carry it past a branch, and unpacks it for each
// use.
#if defined(__clang__)
inline constexpr bool narrows_masks = true;
#else
inline constexpr bool narrows_masks = false;
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
// The 32-bit lanes of a shuffle are spelt out, as nvcc cannot expand a pack there.
#define FERRY_DETAIL_FOUR(k) \
  First + Step *k, First + Step *(k + 1) + Odd, First + Step *(k + 2), First + Step *(k + 3) + Odd

// M is a mask: each lane is 0 or has all bits set.
#define FERRY_DETAIL_COMPARE(LEAF, name, op)                   \
  template <class M, class V>                                  \
  LEAF name(M& r, const V& a, const V& b) {                    \
    r = (M)(a op b);                                           \
    if constexpr (narrows_masks && sizeof(M) == 32) settle(r); \
  }

// What the compilers' vector extensions can say.
#define FERRY_DETAIL_PORTABLE(LEAF)                                                             \
  template <class V, class T>                                                                   \
  LEAF splat(V& r, T x) {                                                                       \
    r = x - V{};                                                                                \
  }                                                                                             \
  template <class V, std::size_t... K>                                                          \
  LEAF count_from(V& r, int first, std::index_sequence<K...>) {                                 \
    r = V{K...} + first;                                                                        \
  }                                                                                             \
  FERRY_DETAIL_COMPARE(LEAF, less, <)                                                           \
  FERRY_DETAIL_COMPARE(LEAF, less_equal, <=)                                                    \
  FERRY_DETAIL_COMPARE(LEAF, equal, ==)                                                         \
  FERRY_DETAIL_COMPARE(LEAF, not_equal, !=)                                                     \
  template <class V>                                                                            \
  LEAF minimum(V& r, const V& a, const V& b) {                                                  \
    r = b < a ? b : a;                                                                          \
  }                                                                                             \
  template <class V>                                                                            \
  LEAF maximum(V& r, const V& a, const V& b) {                                                  \
    r = a < b ? b : a;                                                                          \
  }                                                                                             \
  template <class To, class From>                                                               \
  LEAF convert(To& r, const From& a) {                                                          \
    r = __builtin_convertvector(a, To);                                                         \
  }                                                                                             \
  /* Lane k of `r` is lane First + Step * k of `a` and `b` together, plus Odd if k is odd. */   \
  template <int First, int Step, int Odd = 0, class R, class V>                                 \
  LEAF shuffle(R& r, const V& a, const V& b) {                                                  \
    if constexpr (sizeof(R) == 8) {                                                             \
      r = __builtin_shufflevector(a, b, First, First + Step + Odd);                             \
    } else if constexpr (sizeof(R) == 16) {                                                     \
      r = __builtin_shufflevector(a, b, FERRY_DETAIL_FOUR(0));                                  \
    } else if constexpr (sizeof(R) == 32) {                                                     \
      r = __builtin_shufflevector(a, b, FERRY_DETAIL_FOUR(0), FERRY_DETAIL_FOUR(4));            \
    } else {                                                                                    \
      r = __builtin_shufflevector(a, b, FERRY_DETAIL_FOUR(0), FERRY_DETAIL_FOUR(4),             \
                                  FERRY_DETAIL_FOUR(8), FERRY_DETAIL_FOUR(12));                 \
    }                                                                                           \
  }                                                                                             \
  template <class V, class T, class Index, std::size_t... K>                                    \
  LEAF gather(V& r, const T* data, const Index* index, std::index_sequence<K...>) {             \
    r = V{data[index[K]]...};                                                                   \
  }                                                                                             \
  /* Hides how a value was made, as from -ffast-math, which would merge a sum with the next. */ \
  template <class V>                                                                            \
  LEAF settle(V& r) {                                                                           \
    __asm__("" : FERRY_DETAIL_ANY_VECTOR(r));                                                   \
  }

#if defined(__x86_64__)

#define FERRY_DETAIL_ANY_VECTOR "+v"
// Each has both of the assembler's dialects.
#define FERRY_DETAIL_UNARY(name) __asm__(name " {%1, %0|%0, %1}" : "=v"(r) : "v"(a))
#define FERRY_DETAIL_BINARY(name, r, a, b) \
  __asm__(name " {%2, %1, %0|%0, %1, %2}" : "=v"(r) : "v"(a), "v"(b))
// Picks the instruction for floats or doubles.
#define FERRY_DETAIL_BY_SIZE(single, twice) \
  if constexpr (sizeof(lane_of<V>) == 4) {  \
    single;                                 \
  } else {                                  \
    twice;                                  \
  }
#define FERRY_DETAIL_ROUND(name) \
  __asm__(name " {%2, %1, %0|%0, %1, %2}" : "=v"(r) : "v"(a), "i"(static_cast<int>(How)))
#define FERRY_DETAIL_FUSED(name) \
  __asm__(name " {%3, %2, %0|%0, %2, %3}" : "=v"(r) : "0"(a), "v"(b), "v"(c))
#define FERRY_DETAIL_GATHER(name, scale)                                             \
  __asm__ __volatile__(name " {%1, (%2,%3," scale "), %0|%0, [%2+%3*" scale "], %1}" \
                       : "+&x"(found), "+&x"(left)                                   \
                       : "r"(data), "x"(indices)                                     \
                       : "memory")
#define FERRY_DETAIL_EXTREME(LEAF, name, stem)                      \
  template <class V>                                                \
  LEAF name(V& r, const V& a, const V& b) {                         \
    if constexpr (std::is_integral_v<lane_of<V>>) {                 \
      portable::name(r, a, b);                                      \
    } else                                                          \
      FERRY_DETAIL_BY_SIZE(FERRY_DETAIL_BINARY(stem "ps", r, b, a), \
                           FERRY_DETAIL_BINARY(stem "pd", r, b, a)) \
  }

// What AVX2 and AVX-512 have in common. g++ 12 converts between sizes in 128-bit pieces by itself.
#define FERRY_DETAIL_X86(LEAF, round_stem, estimate)                                               \
  FERRY_DETAIL_EXTREME(LEAF, minimum, "vmin")                                                      \
  FERRY_DETAIL_EXTREME(LEAF, maximum, "vmax")                                                      \
  template <class V>                                                                               \
  LEAF root(V& r, const V& a) {                                                                    \
    FERRY_DETAIL_BY_SIZE(FERRY_DETAIL_UNARY("vsqrtps"), FERRY_DETAIL_UNARY("vsqrtpd"))             \
  }                                                                                                \
  template <class V>                                                                               \
  LEAF estimate_inverse_root(V& r, const V& a) {                                                   \
    FERRY_DETAIL_UNARY(estimate);                                                                  \
  }                                                                                                \
  template <rounding How, class V>                                                                 \
  LEAF round(V& r, const V& a) {                                                                   \
    FERRY_DETAIL_BY_SIZE(FERRY_DETAIL_ROUND(round_stem "ps"), FERRY_DETAIL_ROUND(round_stem "pd")) \
  }                                                                                                \
  template <class V>                                                                               \
  LEAF fused(V& r, const V& a, const V& b, const V& c) {                                           \
    FERRY_DETAIL_BY_SIZE(FERRY_DETAIL_FUSED("vfmadd213ps"), FERRY_DETAIL_FUSED("vfmadd213pd"))     \
  }                                                                                                \
  template <class To, class From>                                                                  \
  LEAF convert(To& r, const From& a) {                                                             \
    using to = lane_of<To>;                                                                        \
    using from = lane_of<From>;                                                                    \
    if constexpr (std::is_same_v<from, float> && std::is_same_v<to, double>) {                     \
      FERRY_DETAIL_UNARY("vcvtps2pd");                                                             \
    } else if constexpr (std::is_same_v<from, double> && std::is_same_v<to, float>) {              \
      FERRY_DETAIL_UNARY("vcvtpd2ps");                                                             \
    } else if constexpr (std::is_same_v<from, int> && std::is_same_v<to, double>) {                \
      FERRY_DETAIL_UNARY("vcvtdq2pd");                                                             \
    } else if constexpr (std::is_same_v<from, double> && std::is_same_v<to, int>) {                \
      FERRY_DETAIL_UNARY("vcvttpd2dq");                                                            \
    } else if constexpr (std::is_same_v<from, int> && sizeof(to) == 8) {                           \
      FERRY_DETAIL_UNARY("vpmovsxdq");                                                             \
    } else if constexpr (std::is_same_v<from, unsigned> && sizeof(to) == 8 &&                      \
                         std::is_integral_v<to>) {                                                 \
      FERRY_DETAIL_UNARY("vpmovzxdq");                                                             \
    } else {                                                                                       \
      portable::convert(r, a);                                                                     \
    }                                                                                              \
  }                                                                                                \
  template <class V>                                                                               \
  LEAF high_product(V& r, const V& a, const V& b) {                                                \
    using wide = vector_t<std::uint64_t, sizeof(V)>;                                               \
    wide even;                                                                                     \
    wide odd;                                                                                      \
    FERRY_DETAIL_BINARY("vpmuludq", even, a, b);                                                   \
    FERRY_DETAIL_BINARY("vpmuludq", odd, (wide)a >> 32, (wide)b >> 32);                            \
    shuffle<0, 1, sizeof(V) / 4>(r, (V)(even >> 32), (V)odd);                                      \
  }

#define FERRY_DETAIL_LEAF FERRY_DETAIL_AVX2_TARGET FERRY_FN static void
struct avx2_portable {
  using portable = avx2_portable;
  FERRY_DETAIL_PORTABLE(FERRY_DETAIL_LEAF)
};

struct avx2_vectors : avx2_portable {
  static constexpr std::size_t bytes = 32;
  static constexpr int estimate_bits = 11;
  static constexpr bool converts_long_integers = false;

  FERRY_DETAIL_X86(FERRY_DETAIL_LEAF, "vround", "vrsqrtps")

  template <class V, class M>
  FERRY_DETAIL_LEAF blend(V& r, const M& mask, const V& a, const V& b) {
    r = mask < 0 ? a : b;
  }

  // Sets one bit of `r` for each lane of a mask.
  template <class V>
  FERRY_DETAIL_LEAF mask_bits(unsigned& r, const V& a) {
    FERRY_DETAIL_BY_SIZE(__asm__("vmovmskps {%1, %0|%0, %1}" : "=r"(r) : "x"(a)),
                         __asm__("vmovmskpd {%1, %0|%0, %1}" : "=r"(r) : "x"(a)))
  }

  // The indices are signed, and as wide as the elements. Here and in `load_where`, the lanes
  // outside the mask become 0, and their memory is not touched.
  template <class V, class T, class M>
  FERRY_DETAIL_LEAF gather_where(V& r, const T* data, const M& indices, const M& mask) {
    M left = mask;
    V found{};
    FERRY_DETAIL_BY_SIZE(FERRY_DETAIL_GATHER("vpgatherdd", "4"),
                         FERRY_DETAIL_GATHER("vpgatherqq", "8"))
    r = found;
  }

  template <class V, class T, class M>
  FERRY_DETAIL_LEAF load_where(V& r, const T* data, const M& mask) {
    __asm__ __volatile__("vmaskmovps {(%2), %1, %0|%0, %1, [%2]}"
                         : "=x"(r)
                         : "x"(mask), "r"(data),
                           "m"(*reinterpret_cast<const T(*)[bytes / sizeof(T)]>(data)));
  }

  template <class V, class T, class M>
  FERRY_DETAIL_LEAF store_where(T* data, const V& a, const M& mask) {
    __asm__ __volatile__("vmaskmovps {%1, %2, (%3)|[%3], %2, %1}"
                         : "+m"(*reinterpret_cast<T(*)[bytes / sizeof(T)]>(data))
                         : "x"(a), "x"(mask), "r"(data));
  }
};
#undef FERRY_DETAIL_LEAF

#define FERRY_DETAIL_LEAF FERRY_DETAIL_AVX512_TARGET FERRY_FN static void
struct avx512_portable {
  using portable = avx512_portable;
  FERRY_DETAIL_PORTABLE(FERRY_DETAIL_LEAF)
};

struct avx512_vectors : avx512_portable {
  static constexpr std::size_t bytes = 64;
  static constexpr int estimate_bits = 14;
  static constexpr bool converts_long_integers = true;

  FERRY_DETAIL_X86(FERRY_DETAIL_LEAF, "vrndscale", "vrsqrt14ps")

  template <class V, class M>
  FERRY_DETAIL_LEAF blend(V& r, const M& mask, const V& a, const V& b) {
    r = mask ? a : b;
  }

  template <class V>
  FERRY_DETAIL_LEAF mask_bits(unsigned& r, const V& a) {
    FERRY_DETAIL_BY_SIZE(__asm__("vpmovd2m {%1, %0|%0, %1}" : "=k"(r) : "v"(a)),
                         __asm__("vpmovq2m {%1, %0|%0, %1}" : "=k"(r) : "v"(a)))
  }

  // Unlike assembly, the builtins let the compiler merge two equal gathers.
  template <class V, class T, class M, class... Mask>
  FERRY_DETAIL_LEAF gather_where(V& r, const T* data, const M& indices, const Mask&... mask) {
    using words = vector_t<std::conditional_t<sizeof(T) == 4, int, long long>, bytes>;
    unsigned bits = ~0U;
    (mask_bits(bits, mask), ...);
    if constexpr (sizeof(T) == 4) {
      r = (V)__builtin_ia32_gathersiv16si(words{}, data, (words)indices,
                                          static_cast<std::uint16_t>(bits), 4);
    } else {
      r = (V)__builtin_ia32_gatherdiv8di(words{}, data, (words)indices,
                                         static_cast<std::uint8_t>(bits), 8);
    }
  }

  // Both move 32-bit words, as a mask of 64-bit lanes is also one of those.
  template <class V, class T, class M>
  FERRY_DETAIL_LEAF load_where(V& r, const T* data, const M& mask) {
    unsigned words;
    mask_bits(words, (vector_t<int, bytes>)mask);
    __asm__ __volatile__("vmovups {(%2), %0%{%1%}%{z%}|%0%{%1%}%{z%}, [%2]}"
                         : "=v"(r)
                         : "Yk"(words), "r"(data),
                           "m"(*reinterpret_cast<const T(*)[bytes / sizeof(T)]>(data)));
  }

  template <class V, class T, class M>
  FERRY_DETAIL_LEAF store_where(T* data, const V& a, const M& mask) {
    unsigned words;
    mask_bits(words, (vector_t<int, bytes>)mask);
    __asm__ __volatile__("vmovups {%1, (%3)%{%2%}|[%3]%{%2%}, %1}"
                         : "+m"(*reinterpret_cast<T(*)[bytes / sizeof(T)]>(data))
                         : "v"(a), "Yk"(words), "r"(data));
  }
};
#undef FERRY_DETAIL_LEAF

#undef FERRY_DETAIL_UNARY
#undef FERRY_DETAIL_BINARY
#undef FERRY_DETAIL_BY_SIZE
#undef FERRY_DETAIL_ROUND
#undef FERRY_DETAIL_FUSED
#undef FERRY_DETAIL_GATHER
#undef FERRY_DETAIL_EXTREME
#undef FERRY_DETAIL_X86

#elif defined(__aarch64__)

#define FERRY_DETAIL_ANY_VECTOR "+w"
#define FERRY_DETAIL_LEAF FERRY_DETAIL_LANE_FN static void
#define FERRY_DETAIL_UNARY(name)                      \
  if constexpr (sizeof(lane_of<V>) == 4) {            \
    __asm__(name " %0.4s, %1.4s" : "=w"(r) : "w"(a)); \
  } else {                                            \
    __asm__(name " %0.2d, %1.2d" : "=w"(r) : "w"(a)); \
  }

struct neon_vectors {
  static constexpr std::size_t bytes = 16;
  static constexpr int estimate_bits = 0;  // too few to be worth refining
  static constexpr bool converts_long_integers = true;

  FERRY_DETAIL_PORTABLE(FERRY_DETAIL_LEAF)

  template <class V, class M>
  FERRY_DETAIL_LEAF blend(V& r, const M& mask, const V& a, const V& b) {
    r = (V)(((M)a & mask) | ((M)b & ~mask));
  }
  template <class V>
  FERRY_DETAIL_LEAF root(V& r, const V& a) {
    FERRY_DETAIL_UNARY("fsqrt")
  }

  template <rounding How, class V>
  FERRY_DETAIL_LEAF round(V& r, const V& a) {
    if constexpr (How == rounding::down) {
      FERRY_DETAIL_UNARY("frintm")
    } else if constexpr (How == rounding::up) {
      FERRY_DETAIL_UNARY("frintp")
    } else {
      FERRY_DETAIL_UNARY("frintz")
    }
  }

  template <class V>
  FERRY_DETAIL_LEAF fused(V& r, const V& a, const V& b, const V& c) {
    if constexpr (sizeof(lane_of<V>) == 4) {
      __asm__("fmla %0.4s, %2.4s, %3.4s" : "=w"(r) : "0"(c), "w"(a), "w"(b));
    } else {
      __asm__("fmla %0.2d, %2.2d, %3.2d" : "=w"(r) : "0"(c), "w"(a), "w"(b));
    }
  }

  template <class V>
  FERRY_DETAIL_LEAF high_product(V& r, const V& a, const V& b) {
    V low;
    V high;
    __asm__("umull %0.2d, %1.2s, %2.2s" : "=w"(low) : "w"(a), "w"(b));
    __asm__("umull2 %0.2d, %1.4s, %2.4s" : "=w"(high) : "w"(a), "w"(b));
    shuffle<1, 2>(r, low, high);
  }

  template <class V>
  FERRY_DETAIL_LEAF mask_bits(unsigned& r, const V& mask) {
    if constexpr (sizeof(lane_of<V>) == 4) {
      V sum;
      __asm__("addv %s0, %1.4s" : "=w"(sum) : "w"(mask & V{1, 2, 4, 8}));
      r = static_cast<unsigned>(sum[0]);
    } else {
      r = static_cast<unsigned>((mask[0] & 1) | (mask[1] & 2));
    }
  }

  template <class V, class T, class M>
  FERRY_DETAIL_LEAF load_where(V& r, const T* data, const M& mask) {
    r = V{};
    for (std::size_t k = 0; k < bytes / sizeof(T); ++k) {
      if (mask[k] != 0) r[k] = data[k];
    }
  }

  template <class V, class T, class M>
  FERRY_DETAIL_LEAF store_where(T* data, const V& a, const M& mask) {
    for (std::size_t k = 0; k < bytes / sizeof(T); ++k) {
      if (mask[k] != 0) data[k] = a[k];
    }
  }
};
#undef FERRY_DETAIL_LEAF
#undef FERRY_DETAIL_UNARY

#endif
// NOLINTEND(bugprone-macro-parentheses)

#undef FERRY_DETAIL_ANY_VECTOR
#undef FERRY_DETAIL_COMPARE
#undef FERRY_DETAIL_FOUR
#undef FERRY_DETAIL_PORTABLE

#endif

}  // namespace ferry::detail::simd
