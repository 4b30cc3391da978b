// Lets HIP kernels use the members of libstdc++'s variant and optional that can throw: on the
// device they fault instead. It must come before those headers, so ferry_add_kernels passes it to
// -include.
#pragma once

#if defined(__HIP_DEVICE_COMPILE__)

// NOLINTBEGIN: clang prefers these overloads in device code, and the names are the library's.
namespace std {
template <class... Reason>
[[noreturn]] static __attribute__((device)) void __throw_bad_variant_access(Reason...);
template <class... Nothing>
[[noreturn]] static __attribute__((device)) void __throw_bad_optional_access(Nothing...);
}  // namespace std

#include <ferry/backends/gpu/device_fault.hpp>

template <class... Reason>
__device__ void std::__throw_bad_variant_access(Reason...) {
  ferry::detail::raise_device_fault("a variant does not hold the alternative that was asked for");
}
template <class... Nothing>
__device__ void std::__throw_bad_optional_access(Nothing...) {
  ferry::detail::raise_device_fault("an optional holds no value");
}
// NOLINTEND

#endif
