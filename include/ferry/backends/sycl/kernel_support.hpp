// Faults and atomics in SYCL device code.
#pragma once

#include <ferry/backends/sycl/mailbox.hpp>
#include <ferry/core/backend/atomics.hpp>
#include <ferry/core/host/host_fault.hpp>
#include <type_traits>

namespace ferry::detail {

// The namespace keeps the linker from mixing these up with those that the host compiler built.
inline namespace sycl_faults {

// SYCL has no way to end an item, so in a kernel this returns. Ferry's own code must then be safe:
// it returns straight after the call, or uses value_after_fault or element_after_fault.
inline void raise_fault(const char* cause, [[maybe_unused]] const void* object = nullptr) {
  FERRY_DETAIL_OFF_SYCL_DEVICE(if (on_sycl::find_mailbox() == nullptr)
                                   raise_host_fault(cause, object);)
  on_sycl::post_fault(cause);
}

inline void note_overflow(const char* cause) {
  FERRY_DETAIL_OFF_SYCL_DEVICE(
      if (on_sycl::find_mailbox() == nullptr) return note_host_overflow(cause);)
  on_sycl::post_fault(cause);
}

inline unsigned acquiring_load(const unsigned* target) {
  return on_sycl::atomic<unsigned>(*const_cast<unsigned*>(target))
      .load(sycl::memory_order::acquire);
}

inline void releasing_store(unsigned* target, unsigned value) {
  on_sycl::atomic<unsigned>(*target).store(value, sycl::memory_order::release);
}

template <class T>
T value_after_fault(const char* cause, T stand_in) {
  raise_fault(cause);
  return stand_in;
}

// Faults, and returns an element to go on with. `other` is one that exists, or null. A T that is
// `self_contained` holds no view, so the mailbox's spare zeros can stand in. A view points at them.
template <class T>
T& element_after_fault(const char* cause, const void* object, T* other, bool self_contained) {
  raise_fault(cause, object);
  on_sycl::mailbox* const box = on_sycl::find_mailbox();
  if constexpr (sizeof(T) == sizeof(on_sycl::mailbox::spare_view) &&
                requires(T& view) { T(view.data(), view.size()); }) {
    if (box != nullptr) {
      auto& view = *reinterpret_cast<std::remove_const_t<T>*>(box->spare_view);
      return view = T(reinterpret_cast<decltype(view.data())>(box->spare), 0);
    }
  }
  const bool fits = box != nullptr && sizeof(T) <= sizeof(on_sycl::mailbox::spare);
  return fits && (self_contained || other == nullptr) ? *reinterpret_cast<T*>(box->spare) : *other;
}

}  // namespace sycl_faults

template <class T>
void observe_atomic([[maybe_unused]] const T* target, [[maybe_unused]] bool writes) {
  FERRY_DETAIL_ON_HOST(if (const auto hook = this_thread().hooks.on_atomic)
                           hook(target, sizeof(T), writes);)
}

// AdaptiveCpp 24.06 has no sycl::atomic_fence, so the name is looked up through its arguments.
template <class Scope>
void fence_within(Scope scope) {
  if constexpr (requires { atomic_fence(sycl::memory_order::seq_cst, scope); }) {
    atomic_fence(sycl::memory_order::seq_cst, scope);
  } else {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  }
}

inline namespace sycl_faults {
inline void device_fence() {
  observe_atomic<char>(nullptr, false);
  fence_within(sycl::memory_scope::device);
}
}  // namespace sycl_faults

// Atomics work on the bits, since sycl::atomic_ref takes no enum and compares floats by value.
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
inline constexpr bool has_atomic_instruction =
    (has_fetch_min && std::is_integral_v<T>) ||
    (Op != atomic_op::minimum && Op != atomic_op::maximum);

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

}  // namespace ferry::detail
