// Turns the exceptions that libstdc++ throws on the host into faults on the device.
#pragma once

#include <cstddef>
#include <ferry/backends/gpu/device_fault.hpp>
#include <stdexcept>

// NOLINTBEGIN: the names are the compiler's and the library's.
namespace std {
FERRY_FN inline void __throw_out_of_range(const char* what) {
  ferry::detail::raise_device_fault(what);
}
// The message is fixed, because the device cannot read the arguments of the library's format.
FERRY_FN inline void __throw_out_of_range_fmt(const char*, ...) {
  ferry::detail::raise_device_fault(
      "a position is out of range in at(), substr() or the like of a standard container");
}
FERRY_FN inline void __throw_length_error(const char* what) {
  ferry::detail::raise_device_fault(what);
}
FERRY_FN inline void __throw_logic_error(const char* what) {
  ferry::detail::raise_device_fault(what);
}
FERRY_FN inline void __throw_invalid_argument(const char* what) {
  ferry::detail::raise_device_fault(what);
}
FERRY_FN inline void __throw_overflow_error(const char* what) {
  ferry::detail::raise_device_fault(what);
}
// _GLIBCXX_ASSERTIONS calls this. From version 15 it is the default without optimisation.
[[gnu::noreturn]] FERRY_FN inline void __glibcxx_assert_fail(const char*, int, const char*,
                                                             const char* condition) noexcept {
  ferry::detail::raise_device_fault(condition ? condition : "the standard library is misused");
}
}  // namespace std

namespace ferry::detail::device_library {

// The library's headers define these for the host, so they cannot be defined again. A device
// function under the same linker symbol takes the calls.
extern "C" {
__device__ inline void _ZSt27__throw_bad_optional_accessv() {
  raise_device_fault("an optional holds no value");
}
__device__ inline void _ZSt26__throw_bad_variant_accessj(unsigned) {
  raise_device_fault("a variant does not hold the alternative that was asked for");
}
__device__ inline void _ZSt26__throw_bad_variant_accessb(bool) {
  _ZSt26__throw_bad_variant_accessj(0);
}
__device__ inline void _ZSt26__throw_bad_variant_accessPKc(const char* what) {
  raise_device_fault(what);
}
// A failed assertion calls this in a constant expression, and so never at run time.
__device__ inline void _ZSt21__glibcxx_assert_failv() {}
}

// nvcc turns a `throw` in a constexpr function into calls, of which these come first. So the item
// ends before the exception is made.
extern "C" {
__device__ inline void* __throw_setup(const void*, std::size_t, unsigned) {
  raise_device_fault("a constexpr function throws an exception");
}
__device__ inline void* __throw_setup_dtor(const void* type, std::size_t, unsigned,
                                           void (*)(void*)) {
  return __throw_setup(type, 0, 0);
}
__device__ inline void* __throw_setup_ptr(const void* type, std::size_t, unsigned*) {
  return __throw_setup(type, 0, 0);
}
}

template struct keep<_ZSt27__throw_bad_optional_accessv, _ZSt26__throw_bad_variant_accessj,
                     _ZSt26__throw_bad_variant_accessb, _ZSt26__throw_bad_variant_accessPKc,
                     _ZSt21__glibcxx_assert_failv, __throw_setup, __throw_setup_dtor,
                     __throw_setup_ptr>;

}  // namespace ferry::detail::device_library
// NOLINTEND
