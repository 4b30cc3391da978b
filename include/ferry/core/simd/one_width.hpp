// Runs a rarely needed loop, which is not worth a copy for each instruction set.
#pragma once

#include <ferry/core/simd/hot_loops.hpp>

namespace ferry::detail {

// Calls Loop(argument...) as run_at_full_width would, but has only the copy for AVX2, whose results
// are those of AVX-512. Returns false, having run nothing, if the process may not use that copy.
template <auto Loop, class... Argument>
bool run_at_usual_width(const Argument&... argument) {
  [[maybe_unused]] const int set = chosen_instruction_set();
#if FERRY_DETAIL_HAS_WIDE_LOOPS
  if (set < avx2_set) return false;
  with_avx2::run<Loop>(argument...);
#else
  as_compiled::run<Loop>(argument...);
#endif
  return true;
}

}  // namespace ferry::detail
