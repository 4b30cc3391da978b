// Compiles a loop of items once for each instruction set, and runs the copy that suits.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/loops.hpp>
#include <ferry/core/simd/fusing.hpp>
#include <ferry/core/simd/instruction_set.hpp>

// Only at level 3 does g++ unroll a kernel's short inner loops before it vectorises the items.
// Naming a level would undo -Ofast, and the kernel could then not be inlined.
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__ASSOCIATIVE_MATH__) && \
    !defined(__RECIPROCAL_MATH__) && !__FINITE_MATH_ONLY__
#define FERRY_DETAIL_LEVEL "O3", "vect-cost-model=dynamic"
#else
#define FERRY_DETAIL_LEVEL "tree-vectorize", "vect-cost-model=dynamic"
#endif

// g++ fuses a product and a sum only within a basic block, and vectorising merges blocks. An item
// could then be rounded differently in a vector and in the loop's remainder, and so with another
// number of threads. clang decides for each expression, before it vectorises.
#if defined(FERRY_FUSE_MULTIPLY_ADD)
#define FERRY_DETAIL_VECTORISE FERRY_DETAIL_LEVEL
#else
#define FERRY_DETAIL_VECTORISE FERRY_DETAIL_LEVEL, "fp-contract=off"
#endif

// HOT_LOOP marks the function around a loop of items. The compiler then tests at run time
// whether arrays overlap. `ivdep` and `omp simd` would be false promises: they also let it reorder
// the loads and stores within one item.
//
// UNROLLED_HOT_LOOP is for a loop that unrolls wholly. On x86 g++ leaves the items' chains of
// dependent sums one after another unless it is asked to interleave them.
#if defined(__clang__)
#define FERRY_DETAIL_HOT_LOOP __attribute__((noinline, flatten))
#define FERRY_DETAIL_UNROLLED_HOT_LOOP FERRY_DETAIL_HOT_LOOP
#else
#define FERRY_DETAIL_HOT_LOOP __attribute__((noinline, flatten, optimize(FERRY_DETAIL_VECTORISE)))
#define FERRY_DETAIL_UNROLLED_HOT_LOOP \
  __attribute__((noinline, flatten,    \
                 optimize(FERRY_DETAIL_VECTORISE, "schedule-insns", "sched-pressure")))
#endif

#if FERRY_DETAIL_AVX2_IS_UNSOUND
#define FERRY_DETAIL_HAS_WIDE_LOOPS 0
#elif defined(__x86_64__) && !defined(__AVX2__) && defined(__OPTIMIZE__) &&                      \
    !defined(__OPTIMIZE_SIZE__) && !defined(FERRY_NO_WIDE_LOOPS) && !FERRY_DETAIL_DEVICE_PASS && \
    !FERRY_DETAIL_SYCL_DEVICE_CODE
#define FERRY_DETAIL_HAS_WIDE_LOOPS 1
#else
#define FERRY_DETAIL_HAS_WIDE_LOOPS 0
#endif

namespace ferry::detail {

// Says that the next argument is memory that nothing aliases. Unrolled selects UNROLLED_HOT_LOOP.
template <bool Unrolled>
struct with_own_memory {};

#define FERRY_DETAIL_LOOP_COPIES(name, first, ...)                                            \
  struct name {                                                                               \
    template <auto Loop, class... Argument>                                                   \
    FERRY_DETAIL_HOT_LOOP __VA_ARGS__ static auto run(const Argument&... argument) {          \
      first;                                                                                  \
      return Loop(argument...);                                                               \
    }                                                                                         \
    template <auto Loop, class... Argument>                                                   \
    FERRY_DETAIL_HOT_LOOP __VA_ARGS__ static void run(with_own_memory<false>,                 \
                                                      std::byte* __restrict own,              \
                                                      const Argument&... argument) {          \
      first;                                                                                  \
      Loop(own, argument...);                                                                 \
    }                                                                                         \
    template <auto Loop, class... Argument>                                                   \
    FERRY_DETAIL_UNROLLED_HOT_LOOP __VA_ARGS__ static void run(with_own_memory<true>,         \
                                                               std::byte* __restrict own,     \
                                                               const Argument&... argument) { \
      first;                                                                                  \
      Loop(own, argument...);                                                                 \
    }                                                                                         \
  }

FERRY_DETAIL_LOOP_COPIES(as_compiled, , );
#if FERRY_DETAIL_HAS_WIDE_LOOPS
FERRY_DETAIL_LOOP_COPIES(with_avx2, FERRY_DETAIL_THIS_LOOP_FUSES, FERRY_DETAIL_AVX2_TARGET);
FERRY_DETAIL_LOOP_COPIES(with_avx512, FERRY_DETAIL_THIS_LOOP_FUSES, FERRY_DETAIL_AVX512_TARGET);
#endif
#undef FERRY_DETAIL_LOOP_COPIES

// Calls Loop(argument...), with all that it calls inlined.
template <auto Loop, class... Argument>
auto run_at_full_width(const Argument&... argument) {
  [[maybe_unused]] const int set = chosen_instruction_set();
#if FERRY_DETAIL_HAS_WIDE_LOOPS
  if (set == avx2_set) return with_avx2::run<Loop>(argument...);
  if (set == avx512_set) return with_avx512::run<Loop>(argument...);
#endif
  return as_compiled::run<Loop>(argument...);
}

}  // namespace ferry::detail
