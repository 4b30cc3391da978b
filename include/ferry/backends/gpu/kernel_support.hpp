// Faults and atomics in CUDA and HIP device code.
#pragma once

#include <ferry/backends/gpu/device_fault.hpp>
#include <ferry/core/backend/atomics.hpp>
#include <type_traits>

#if FERRY_DETAIL_DEVICE_PASS
namespace ferry::detail {

[[noreturn]] FERRY_FN inline void raise_fault(const char* cause, const void* /*object*/ = nullptr) {
  raise_device_fault(cause);
}

FERRY_FN inline void note_overflow(const char* cause) {
  if (!record_device_fault(cause)) raise_device_fault(cause);
}

FERRY_FN inline unsigned acquiring_load(const unsigned* target) {
  const unsigned value = *static_cast<const volatile unsigned*>(target);
  __threadfence();
  return value;
}

FERRY_FN inline void releasing_store(unsigned* target, unsigned value) {
  __threadfence();
  *static_cast<volatile unsigned*>(target) = value;
}

template <class T>
FERRY_FN void observe_atomic(const T* /*target*/, bool /*writes*/) {}

FERRY_FN inline void device_fence() { __threadfence(); }

template <class T>
FERRY_FN T relaxed_load(const T* target) {
  return *static_cast<const volatile T*>(target);
}

template <class T>
FERRY_FN void relaxed_store(T* target, T value) {
  *static_cast<volatile T*>(target) = value;
}

template <class T>
FERRY_FN T relaxed_compare_swap(T* target, T expected, T desired) {
  using word = atomic_word<T>;
  return same_bits<T>(atomicCAS(reinterpret_cast<word*>(target), same_bits<word>(expected),
                                same_bits<word>(desired)));
}

template <atomic_op Op, class T>
inline constexpr bool has_atomic_instruction =
    std::is_integral_v<T> || (Op != atomic_op::minimum && Op != atomic_op::maximum);

template <atomic_op Op, class T>
FERRY_FN T atomic_instruction(T* target, T value) {
  using word = atomic_word<T>;
  if constexpr (Op == atomic_op::minimum || Op == atomic_op::maximum) {
    using number = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<word>, word>;
    auto* const place = reinterpret_cast<number*>(target);
    const auto operand = static_cast<number>(value);
#if FERRY_DETAIL_HIP_COMPILER
    // HIP 5 has no atomicMin or atomicMax for signed 64-bit numbers.
    constexpr int scope = __HIP_MEMORY_SCOPE_AGENT;
    return static_cast<T>(Op == atomic_op::minimum
                              ? __hip_atomic_fetch_min(place, operand, __ATOMIC_RELAXED, scope)
                              : __hip_atomic_fetch_max(place, operand, __ATOMIC_RELAXED, scope));
#else
    return static_cast<T>(Op == atomic_op::minimum ? atomicMin(place, operand)
                                                   : atomicMax(place, operand));
#endif
  } else if constexpr (std::is_floating_point_v<T> && Op != atomic_op::exchange) {
    return atomicAdd(target, Op == atomic_op::add ? value : -value);
  } else {
    auto* const place = reinterpret_cast<word*>(target);
    const auto bits = same_bits<word>(value);
    word old = 0;
    if constexpr (Op == atomic_op::add) old = atomicAdd(place, bits);
    if constexpr (Op == atomic_op::subtract) old = atomicAdd(place, word{0} - bits);
    if constexpr (Op == atomic_op::bit_and) old = atomicAnd(place, bits);
    if constexpr (Op == atomic_op::bit_or) old = atomicOr(place, bits);
    if constexpr (Op == atomic_op::bit_xor) old = atomicXor(place, bits);
    if constexpr (Op == atomic_op::exchange) old = atomicExch(place, bits);
    return same_bits<T>(old);
  }
}

}  // namespace ferry::detail
#endif
