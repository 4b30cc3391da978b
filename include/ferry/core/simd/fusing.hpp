// Lets the inline maths fuse its products and sums wherever that is one instruction.
#pragma once

#include <cmath>
#include <ferry/core/compiler/macros.hpp>

namespace ferry::detail {

#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__) && defined(__OPTIMIZE__) && \
    !defined(__FP_FAST_FMA) && !FERRY_DETAIL_DEVICE_PASS

// g++ fuses nothing in a loop of items by itself, and inlined code cannot ask which instructions
// its loop has. So a loop with AVX2 promises that this function returns true. The optimiser then
// knows the result in that loop and nowhere else, before it vectorises. No call remains.
[[gnu::const, gnu::noipa]] FERRY_FN inline bool is_in_fusing_loop() noexcept { return true; }
#define FERRY_DETAIL_THIS_LOOP_FUSES \
  if (!::ferry::detail::is_in_fusing_loop()) __builtin_unreachable()

template <class T>
[[gnu::always_inline]] FERRY_FN inline T fuse_if_fast(T a, T b, T c) {
  const bool fuses = is_in_fusing_loop();
  if (!__builtin_constant_p(fuses)) return a * b + c;
  if constexpr (sizeof(T) == 4) {
    return __builtin_fmaf(a, b, c);
  } else {
    return __builtin_fma(a, b, c);
  }
}

#else

#define FERRY_DETAIL_THIS_LOOP_FUSES

template <class T>
[[gnu::always_inline]] FERRY_FN inline T fuse_if_fast(T a, T b, T c) {
#if defined(__FP_FAST_FMA) && defined(__FP_FAST_FMAF)
  return std::fma(a, b, c);
#else
  return a * b + c;  // which clang fuses where it can
#endif
}

#endif

}  // namespace ferry::detail
