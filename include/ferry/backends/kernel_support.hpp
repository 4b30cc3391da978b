// Picks the faults and atomics of the target that is being compiled. Each target defines
//   raise_fault(cause, object)   ends the calling item, with no destructors run. The launch, or the
//                                next call that waits, throws kernel_fault
//   note_overflow(cause)         the same fault, but this item and all others go on
//   relaxed_load, relaxed_store, relaxed_compare_swap, observe_atomic
//   acquiring_load, releasing_store   of an unsigned that guards other memory
//   device_fence()               orders the item's accesses for the whole device
//   atomic_instruction<Op>, where has_atomic_instruction<Op, T>
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/host/host_fault.hpp>

// Both of a GPU compiler's passes, host and device, must see the variables in this header.
#if FERRY_DETAIL_HAS_CUDA || FERRY_DETAIL_HAS_HIP
#include <ferry/backends/gpu/kernel_support.hpp>
#endif
#if FERRY_DETAIL_SYCL_DEVICE_CODE && !FERRY_DETAIL_DEVICE_PASS
#include <ferry/backends/sycl/kernel_support.hpp>
#elif !FERRY_DETAIL_DEVICE_PASS
#include <ferry/backends/cpu/kernel_support.hpp>
#endif

namespace ferry::detail {

// SYCL cannot end an item, so sycl/kernel_support.hpp has versions of these two that return.
#if !FERRY_DETAIL_SYCL_DEVICE_CODE || FERRY_DETAIL_DEVICE_PASS
template <class T>
[[noreturn]] FERRY_FN T value_after_fault(const char* cause, T /*stand_in*/) {
  raise_fault(cause);
}

template <class T>
[[noreturn]] FERRY_FN T& element_after_fault(const char* cause, const void* object, T* /*other*/,
                                             bool /*self_contained*/) {
  raise_fault(cause, object);
}
#endif

// Applies `Op` to `*target` atomically, and returns the old value.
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
      // The bits are compared, because a NaN never equals itself.
      if (same_bits<atomic_word<T>>(seen) == same_bits<atomic_word<T>>(old)) return old;
      old = seen;
    }
  }
}

}  // namespace ferry::detail

#define FERRY_DETAIL_TEXT(x) #x
#define FERRY_DETAIL_EXPANDED_TEXT(x) FERRY_DETAIL_TEXT(x)

/// In a kernel: raises `ferry::kernel_fault` unless the condition holds. NDEBUG does not remove it.
/// Other items may or may not run, and on a SYCL device the item itself goes on.
#define FERRY_ASSERT(...)                                                                  \
  ((__VA_ARGS__)                                                                           \
       ? void(0)                                                                           \
       : ::ferry::detail::raise_fault("FERRY_ASSERT(" #__VA_ARGS__ ") failed at " __FILE__ \
                                      ":" FERRY_DETAIL_EXPANDED_TEXT(__LINE__)))
