// Relaxed atomic operations on ordinary memory, for each compiler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/core/macros.hpp>
#include <ferry/core/sycl_mailbox.hpp>
#include <ferry/core/thread_state.hpp>
#include <type_traits>

namespace ferry::detail {

enum class atomic_op { add, subtract, minimum, maximum, bit_and, bit_or, bit_xor, exchange };

// Spelled as CUDA's atomics spell them.
template <class T>
using atomic_word = std::conditional_t<sizeof(T) == 4, unsigned int, unsigned long long>;

template <class To, class From>
FERRY_FN To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

#if FERRY_DETAIL_DEVICE_PASS

template <class T>
FERRY_FN void observe_atomic(const T* /*target*/, bool /*writes*/) {}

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
inline constexpr bool has_atomic_instruction = std::is_integral_v<T> || (Op != atomic_op::minimum &&
                                                                         Op != atomic_op::maximum);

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

#elif FERRY_DETAIL_SYCL_DEVICE_CODE

template <class T>
void observe_atomic([[maybe_unused]] const T* target, [[maybe_unused]] bool writes) {
  FERRY_DETAIL_ON_HOST(if (const auto hook = this_thread().hooks.on_atomic)
                           hook(target, sizeof(T), writes);)
}

// sycl::atomic_ref takes no enum, and would compare floats by value.
template <class T>
on_sycl::atomic<atomic_word<T>> atomic_bits(const T* target) {
  return on_sycl::atomic<atomic_word<T>>(
      *reinterpret_cast<atomic_word<T>*>(const_cast<T*>(target)));
}

template <class T>
T relaxed_load(const T* target) {
  return same_bits<T>(atomic_bits(target).load());
}

template <class T>
void relaxed_store(T* target, T value) {
  atomic_bits(target).store(same_bits<atomic_word<T>>(value));
}

template <class T>
T relaxed_compare_swap(T* target, T expected, T desired) {
  auto seen = same_bits<atomic_word<T>>(expected);
  atomic_bits(target).compare_exchange_strong(seen, same_bits<atomic_word<T>>(desired));
  return same_bits<T>(seen);
}

// On a CPU, AdaptiveCpp 24.06's fetch_min and fetch_max return the new value instead of the old.
#if defined(__ACPP__)
inline constexpr bool has_fetch_min = false;
#else
inline constexpr bool has_fetch_min = true;
#endif

template <atomic_op Op, class T>
inline constexpr bool has_atomic_instruction = (has_fetch_min && std::is_integral_v<T>) ||
                                               (Op != atomic_op::minimum &&
                                                Op != atomic_op::maximum);

template <atomic_op Op, class T>
T atomic_instruction(T* target, T value) {
  if constexpr (Op == atomic_op::exchange) {
    return same_bits<T>(atomic_bits(target).exchange(same_bits<atomic_word<T>>(value)));
  } else {
    const on_sycl::atomic<T> place(*target);
    if constexpr (Op == atomic_op::add) return place.fetch_add(value);
    if constexpr (Op == atomic_op::subtract) return place.fetch_sub(value);
    if constexpr (Op == atomic_op::minimum) return place.fetch_min(value);
    if constexpr (Op == atomic_op::maximum) return place.fetch_max(value);
    if constexpr (Op == atomic_op::bit_and) return place.fetch_and(value);
    if constexpr (Op == atomic_op::bit_or) return place.fetch_or(value);
    if constexpr (Op == atomic_op::bit_xor) return place.fetch_xor(value);
  }
}

#else

template <class T>
FERRY_FN void observe_atomic(const T* target, bool writes) {
  if (const auto hook = this_thread().hooks.on_atomic) [[unlikely]] {
    hook(target, sizeof(T), writes);
  }
}

template <class T>
FERRY_FN T relaxed_load(const T* target) {
  T value;
  __atomic_load(target, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
FERRY_FN void relaxed_store(T* target, T value) {
  __atomic_store(target, &value, __ATOMIC_RELAXED);
}

template <class T>
FERRY_FN T relaxed_compare_swap(T* target, T expected, T desired) {
  __atomic_compare_exchange(target, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

template <atomic_op Op, class T>
inline constexpr bool has_atomic_instruction = Op == atomic_op::exchange ||
                                               (std::is_integral_v<T> && Op != atomic_op::minimum &&
                                                Op != atomic_op::maximum);

template <atomic_op Op, class T>
FERRY_FN T atomic_instruction(T* target, T value) {
  constexpr int order = __ATOMIC_RELAXED;
  T old{};
  if constexpr (Op == atomic_op::add) old = __atomic_fetch_add(target, value, order);
  if constexpr (Op == atomic_op::subtract) old = __atomic_fetch_sub(target, value, order);
  if constexpr (Op == atomic_op::bit_and) old = __atomic_fetch_and(target, value, order);
  if constexpr (Op == atomic_op::bit_or) old = __atomic_fetch_or(target, value, order);
  if constexpr (Op == atomic_op::bit_xor) old = __atomic_fetch_xor(target, value, order);
  if constexpr (Op == atomic_op::exchange) __atomic_exchange(target, &value, &old, order);
  return old;
}

#endif

// Returns the old value.
template <atomic_op Op, class T>
FERRY_FN T atomic_update(T* target, T value) {
  observe_atomic(target, true);
  if constexpr (has_atomic_instruction<Op, T>) {
    return atomic_instruction<Op>(target, value);
  } else {
    for (T old = relaxed_load(target);;) {
      T next = value;
      if constexpr (Op == atomic_op::add) {
        next = old + value;
      } else if constexpr (Op == atomic_op::subtract) {
        next = old - value;
      } else if (!(Op == atomic_op::minimum ? value < old : old < value)) {
        return old;
      }
      const T seen = relaxed_compare_swap(target, old, next);
      // Bits, because a NaN never equals itself.
      if (same_bits<atomic_word<T>>(seen) == same_bits<atomic_word<T>>(old)) return old;
      old = seen;
    }
  }
}

}  // namespace ferry::detail
