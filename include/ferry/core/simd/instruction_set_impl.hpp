// Asks the processor and the environment which vector instructions to use.
#pragma once

#include <cstdlib>
#include <ferry/core/simd/instruction_set.hpp>

namespace ferry::detail {

inline int widest_instruction_set() {
#if defined(__x86_64__) && !FERRY_DETAIL_DEVICE_PASS && !FERRY_DETAIL_SYCL_DEVICE_CODE
  __builtin_cpu_init();  // a static object's constructor may launch
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2")) {
    return baseline_set;
  }
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                 __builtin_cpu_supports("avx512dq")
             ? avx512_set
             : avx2_set;
#else
  return baseline_set;
#endif
}

[[gnu::noinline]] FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED int find_instruction_set() noexcept {
  const int widest = widest_instruction_set();
  const char* const pinned = std::getenv("FERRY_INSTRUCTION_SET");
  if (pinned == nullptr || *pinned == '\0') return widest;
  for (int set = baseline_set; set <= widest; ++set) {
    if (std::string_view(pinned) == instruction_set_names[set]) return set;
  }
  return refused_set;
}

[[gnu::noinline]] FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void refuse_instruction_set() {
  const char* const pinned = std::getenv("FERRY_INSTRUCTION_SET");
  const int widest = widest_instruction_set();
  throw backend_unavailable(
      join({"FERRY_INSTRUCTION_SET is \"", pinned != nullptr ? pinned : "",
            "\". This processor has: baseline", widest >= avx2_set ? ", avx2" : "",
            widest >= avx512_set ? ", avx512" : ""}));
}

}  // namespace ferry::detail
