// The vector instructions that this process's kernels use on the CPU.
#pragma once

#include <ferry/core/cold.hpp>
#include <ferry/core/errors.hpp>
#include <ferry/core/macros.hpp>
#include <string_view>

#if FERRY_DETAIL_DEFINES_COMPILED
#include <cstdlib>
#endif

namespace ferry {
namespace detail {

enum instruction_set : int { unknown_set, refused_set, baseline_set, avx2_set, avx512_set };

inline constexpr const char* instruction_set_names[] = {"", "", "baseline", "avx2", "avx512"};

// Each library of a process may have its own, as all come to the same answer.
[[gnu::visibility("hidden")]] inline int known_instruction_set = unknown_set;

int find_instruction_set() noexcept;
[[noreturn]] void refuse_instruction_set();

inline int instruction_set_if_known() {
  return __atomic_load_n(&known_instruction_set, __ATOMIC_RELAXED);
}

inline int instruction_set_or_refusal() noexcept {
  int set = instruction_set_if_known();
  if (set == unknown_set) [[unlikely]] {
    set = find_instruction_set();
    __atomic_store_n(&known_instruction_set, set, __ATOMIC_RELAXED);
  }
  return set;
}

inline int chosen_instruction_set() {
  const int set = instruction_set_or_refusal();
  if (set == refused_set) refuse_instruction_set();
  return set;
}

#if FERRY_DETAIL_DEFINES_COMPILED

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

#endif  // FERRY_DETAIL_DEFINES_COMPILED

}  // namespace detail

/// "baseline", "avx2" or "avx512": the widest that the processor has, or the one that the
/// environment variable `FERRY_INSTRUCTION_SET` names. Throws `backend_unavailable` if the
/// processor lacks that one.
inline std::string_view cpu_instruction_set() {
  return detail::instruction_set_names[detail::chosen_instruction_set()];
}

}  // namespace ferry
