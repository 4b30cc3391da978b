// The vector instructions that this process's kernels use on the CPU.
#pragma once

#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/errors.hpp>
#include <string_view>

// Compile a function for one of the wider sets.
#define FERRY_DETAIL_AVX2_TARGET __attribute__((target("avx2,fma,bmi,bmi2")))
#define FERRY_DETAIL_AVX512_TARGET \
  __attribute__((target("avx2,fma,bmi,bmi2,avx512vl,avx512bw,avx512dq")))

namespace ferry {
namespace detail {

enum instruction_set : int { unknown_set, refused_set, baseline_set, avx2_set, avx512_set };

inline constexpr const char* instruction_set_names[] = {"", "", "baseline", "avx2", "avx512"};

// Each library of a process may cache its own answer, as all come to the same one.
FERRY_DETAIL_HIDDEN inline int known_instruction_set = unknown_set;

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

}  // namespace detail

/// "baseline", "avx2" or "avx512": the widest that the processor has, or the one that the
/// environment variable `FERRY_INSTRUCTION_SET` names. Throws `backend_unavailable` if the
/// processor lacks that one.
inline std::string_view cpu_instruction_set() {
  return detail::instruction_set_names[detail::chosen_instruction_set()];
}

}  // namespace ferry

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/simd/instruction_set_impl.hpp>
#endif
