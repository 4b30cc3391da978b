// Hints for innermost loops, for each compiler.
#pragma once

#include <cstdint>
#include <ferry/core/compiler/macros.hpp>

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

/// Before a function that kernels call: keeps it out of line. A kernel on the CPU otherwise inlines
/// all that it calls, which for a large one costs compile time.
#define FERRY_NOINLINE __attribute__((noinline))

// Marks each function between a hot loop and a kernel's code. clang's `flatten` reaches only one
// call deep, so it has to be repeated.
#if defined(__clang__)
#define FERRY_DETAIL_LOOP_INLINE __attribute__((always_inline, flatten))
#else
#define FERRY_DETAIL_LOOP_INLINE
#endif

// With AVX2, older clangs reorder an item's accesses to neighbouring fields wrongly, as the
// differential test shows. ferry_add_kernels turns that optimisation off, and says so.
#if defined(__clang__) && __clang_major__ < 18 && !defined(FERRY_NO_INTERLEAVED_ACCESSES)
#define FERRY_DETAIL_AVX2_IS_UNSOUND 1
#else
#define FERRY_DETAIL_AVX2_IS_UNSOUND 0
#endif

// Goes before each loop over a kernel's items, and stops vectorising where that is unsound.
#if FERRY_DETAIL_AVX2_IS_UNSOUND && defined(__AVX2__)
#define FERRY_DETAIL_ITEM_LOOP FERRY_DETAIL_PRAGMA(clang loop vectorize(disable))
#else
#define FERRY_DETAIL_ITEM_LOOP
#endif

namespace ferry::detail {

// Prefetches what a loop will read soon, as the processor's own prefetcher stops at each page's
// end. The address may lie past the array, so it is computed as a number.
template <std::uintptr_t Bytes = 2048>
void prefetch_ahead(const void* now) {
  __builtin_prefetch(
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(now) + Bytes));
}

}  // namespace ferry::detail
