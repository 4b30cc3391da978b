// Hints for innermost loops, for each compiler.
#pragma once

#include <cstdint>
#include <ferry/core/macros.hpp>

// g++ does not unroll by itself below -O3. clang does, and nvcc refuses the pragma.
#if defined(__clang__) || defined(__NVCC__)
#define FERRY_DETAIL_UNROLL(times)
#else
#define FERRY_DETAIL_UNROLL(times) FERRY_DETAIL_PRAGMA(GCC unroll times)
#endif

/// Before a loop in a kernel: unrolls it that many times, or wholly if it is no longer than that.
#if defined(__clang__) || FERRY_DETAIL_DEVICE_PASS
#define FERRY_UNROLL(times) FERRY_DETAIL_PRAGMA(unroll times)
#else
#define FERRY_UNROLL(times) FERRY_DETAIL_UNROLL(times)
#endif

// For each function between a hot loop and a kernel's code. clang's `flatten` reaches one call
// deep, so it has to be passed down.
#if defined(__clang__)
#define FERRY_DETAIL_LOOP_LINK __attribute__((always_inline, flatten))
#else
#define FERRY_DETAIL_LOOP_LINK
#endif

// FERRY_DETAIL_HOT_LOOP for a loop that unrolls wholly. On x86 g++ leaves the items' chains of
// dependent sums one after another unless it is asked to interleave them.
#if defined(__clang__)
#define FERRY_DETAIL_UNROLLED_HOT_LOOP FERRY_DETAIL_HOT_LOOP
#else
#define FERRY_DETAIL_UNROLLED_HOT_LOOP \
  __attribute__((                      \
      noinline, flatten,               \
      optimize("tree-vectorize", "vect-cost-model=dynamic", "schedule-insns", "sched-pressure")))
#endif

// A second copy of a hot loop, for processors with AVX2 in a file that is not built for them. It
// leaves out FMA, so both copies give the same bits.
#if defined(__x86_64__) && !defined(__AVX2__) && defined(__OPTIMIZE__) && \
    !defined(__OPTIMIZE_SIZE__) && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_HAS_WIDE_LOOPS 1
#define FERRY_DETAIL_WIDE_HOT_LOOP FERRY_DETAIL_HOT_LOOP __attribute__((target("avx2")))
#define FERRY_DETAIL_CAN_RUN_WIDE_LOOPS() __builtin_cpu_supports("avx2")
#else
#define FERRY_DETAIL_HAS_WIDE_LOOPS 0
#endif

namespace ferry::detail {

// Asks for what a loop will read soon; the processor's own prefetcher stops at each page's end. The
// address may lie past the array, so it is computed as a number.
inline void prefetch_ahead(const void* now) {
  constexpr std::uintptr_t distance = 2048;
  __builtin_prefetch(
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(now) + distance));
}

}  // namespace ferry::detail
