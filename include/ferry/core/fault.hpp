// How running kernel code reports a fault.
#pragma once

#include <ferry/core/device_fault.hpp>
#include <ferry/core/errors.hpp>
#include <ferry/core/macros.hpp>
#include <ferry/core/sycl_mailbox.hpp>
#include <ferry/core/thread_state.hpp>
#include <type_traits>

namespace ferry::detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void raise_host_fault(const char* cause,
                                                                    const void* object) {
  if (const auto handler = this_thread().hooks.on_fault) handler(cause, object);
  throw kernel_fault(cause);
}

#if FERRY_DETAIL_SYCL_DEVICE_CODE

// The linker must not swap these for those of a file that the host compiler built.
inline namespace sycl_faults {

// SYCL has no way to end an item, so there this returns. Ferry's own code must be safe when it
// does: it returns raise_fault(...) itself, or one of the two functions below.
inline void raise_fault(const char* cause, [[maybe_unused]] const void* object = nullptr) {
  FERRY_DETAIL_OFF_SYCL_DEVICE(if (on_sycl::find_mailbox() == nullptr)
                                   raise_host_fault(cause, object);)
  on_sycl::post_fault(cause);
}

template <class T>
T value_after_fault(const char* cause, T stand_in) {
  raise_fault(cause);
  return stand_in;
}

// `other` is an element that exists, or null. A T that is `self_contained` holds no view, so zeros
// that belong to no array can stand in for it. A view gets such zeros to point at.
template <class T>
T& element_after_fault(const char* cause, const void* object, T* other, bool self_contained) {
  raise_fault(cause, object);
  on_sycl::mailbox* const box = on_sycl::find_mailbox();
  if constexpr (sizeof(T) == sizeof(on_sycl::mailbox::spare_view) &&
                requires(T view) { T(view.data(), view.size()); }) {
    if (box != nullptr) {
      auto& view = *reinterpret_cast<std::remove_const_t<T>*>(box->spare_view);
      return view = T(reinterpret_cast<decltype(view.data())>(box->spare), 0);
    }
  }
  const bool fits = box != nullptr && sizeof(T) <= sizeof(on_sycl::mailbox::spare);
  return fits && (self_contained || other == nullptr) ? *reinterpret_cast<T*>(box->spare) : *other;
}

}  // namespace sycl_faults

#else

// Ends the calling item, with no destructors run. The launch, or the next call that waits, throws
// kernel_fault.
[[noreturn]] FERRY_FN inline void raise_fault(const char* cause,
                                              [[maybe_unused]] const void* object = nullptr) {
#if FERRY_DETAIL_DEVICE_PASS
  raise_device_fault(cause);
#else
  raise_host_fault(cause, object);
#endif
}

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
