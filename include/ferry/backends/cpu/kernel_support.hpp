// Faults and atomics in kernel code that runs on the host.
#pragma once

#include <ferry/core/backend/atomics.hpp>
#include <ferry/core/compiler/fence.hpp>
#include <ferry/core/host/host_fault.hpp>
#include <type_traits>

namespace ferry::detail {

[[noreturn]] FERRY_FN inline void raise_fault(const char* cause, const void* object = nullptr) {
  raise_host_fault(cause, object);
}

FERRY_FN inline void note_overflow(const char* cause) { note_host_overflow(cause); }

FERRY_FN inline unsigned acquiring_load(const unsigned* target) {
  return __atomic_load_n(target, __ATOMIC_ACQUIRE);
}

FERRY_FN inline void releasing_store(unsigned* target, unsigned value) {
  __atomic_store(target, &value, __ATOMIC_RELEASE);
}

template <class T>
FERRY_FN void observe_atomic(const T* target, bool writes) {
  if (const auto hook = this_thread().hooks.on_atomic) [[unlikely]] {
    hook(target, sizeof(T), writes);
  }
}

// To the checked back end, a fence is an atomic operation with no target.
FERRY_FN inline void device_fence() {
  observe_atomic<char>(nullptr, false);
  fence_on_host();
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
inline constexpr bool has_atomic_instruction =
    Op == atomic_op::exchange ||
    (std::is_integral_v<T> && Op != atomic_op::minimum && Op != atomic_op::maximum);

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

}  // namespace ferry::detail
