// Compiles a loop over packs of items once for each set of vectors, and runs the copy that suits.
#pragma once

#include <ferry/core/simd/hot_loops.hpp>
#include <ferry/core/simd/registers.hpp>

// A loop over packs is not vectorised again. It has no remainder either, so products may be fused.
#if defined(__clang__)
#define FERRY_DETAIL_PACK_LOOP_FN __attribute__((noinline, flatten))
#define FERRY_DETAIL_PACK_LOOP FERRY_DETAIL_PRAGMA(clang loop vectorize(disable) unroll(disable))
#else
#define FERRY_DETAIL_PACK_LOOP_FN __attribute__((noinline, flatten, optimize(FERRY_DETAIL_LEVEL)))
#define FERRY_DETAIL_PACK_LOOP
#endif

namespace ferry::detail::simd {

#define FERRY_DETAIL_PACK_RUNNER(vectors, ...)                                          \
  template <class Loop>                                                                 \
  FERRY_DETAIL_PACK_LOOP_FN __VA_ARGS__ void run_packs(vectors set, const Loop& loop) { \
    loop(set);                                                                          \
  }
#if FERRY_DETAIL_HAS_REGISTERS && defined(__x86_64__)
FERRY_DETAIL_PACK_RUNNER(avx2_vectors, FERRY_DETAIL_AVX2_TARGET)
FERRY_DETAIL_PACK_RUNNER(avx512_vectors, FERRY_DETAIL_AVX512_TARGET)
#elif FERRY_DETAIL_HAS_REGISTERS && defined(__aarch64__)
FERRY_DETAIL_PACK_RUNNER(neon_vectors, )
#endif
#undef FERRY_DETAIL_PACK_RUNNER

template <class Loop>
FERRY_DETAIL_HOT_LOOP void run_packs(no_vectors set, const Loop& loop) {
  loop(set);
}

// Calls f(set) with the widest vectors that this process uses. A file that is built for AVX2 or
// AVX-512 has those alone.
template <class F>
void with_widest_vectors(const F& f) {
  [[maybe_unused]] const int set = chosen_instruction_set();
#if !FERRY_DETAIL_HAS_REGISTERS
  f(no_vectors{});
#elif defined(__aarch64__)
  f(neon_vectors{});
#elif defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
  f(avx512_vectors{});
#elif defined(__AVX2__) && defined(__FMA__) && defined(__BMI2__)
  f(avx2_vectors{});
#else
#if defined(__x86_64__) && !defined(FERRY_NO_WIDE_LOOPS)
  if (set == avx2_set) return f(avx2_vectors{});
  if (set == avx512_set) return f(avx512_vectors{});
#endif
  f(no_vectors{});
#endif
}

}  // namespace ferry::detail::simd
