// What differs between compilers, each difference under one name.
#pragma once

// Ferry needs GNU attributes and assembly, the Itanium C++ ABI, and libstdc++ or libc++.
#if defined(_MSC_VER)
#error "ferry: MSVC and clang-cl are not supported. On Windows, use 64-bit MinGW-w64 or WSL."
#elif defined(_WIN32) && !defined(_WIN64)
#error "ferry: 32-bit Windows is not supported. Use 64-bit MinGW-w64."
#endif

// On Windows g++ keeps AVX registers on a stack that it has not aligned for them, which can crash.
#if defined(_WIN32) && !defined(__clang__) && !defined(FERRY_NO_WIDE_LOOPS)
#define FERRY_NO_WIDE_LOOPS
#endif

#if defined(__HIP__) && !defined(FERRY_DETAIL_HIP_STAND_IN) && !defined(__ACPP__)
#define FERRY_DETAIL_HIP_COMPILER 1
// Unlike nvcc, clang does not include the runtime's header by itself.
#include <hip/hip_runtime.h>
#else
#define FERRY_DETAIL_HIP_COMPILER 0
#endif

#if defined(__CUDACC__) || FERRY_DETAIL_HIP_COMPILER
/// Marks a function that kernels call. It does not imply `inline`.
#define FERRY_FN __host__ __device__
#define FERRY_DETAIL_DEVICE_FN __device__
#else
#define FERRY_FN
#define FERRY_DETAIL_DEVICE_FN
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define FERRY_DETAIL_DEVICE_PASS 1
#else
#define FERRY_DETAIL_DEVICE_PASS 0
#endif

// The test suite also compiles the CUDA back end with a host compiler, against a stand-in runtime.
#if defined(__CUDACC__) || defined(FERRY_DETAIL_CUDA_STAND_IN)
#define FERRY_DETAIL_HAS_CUDA 1
#else
#define FERRY_DETAIL_HAS_CUDA 0
#endif

#if FERRY_DETAIL_HIP_COMPILER || defined(FERRY_DETAIL_HIP_STAND_IN)
#define FERRY_DETAIL_HAS_HIP 1
#else
#define FERRY_DETAIL_HAS_HIP 0
#endif

#if defined(SYCL_LANGUAGE_VERSION) || defined(__ACPP__)
#define FERRY_DETAIL_HAS_SYCL 1
#else
#define FERRY_DETAIL_HAS_SYCL 0
#endif

// These keep statements only on a SYCL device, or only elsewhere. AdaptiveCpp compiles for both in
// one pass and chooses later, so #if cannot do this.
#if defined(__ACPP__)
#include <sycl/sycl.hpp>
#define FERRY_DETAIL_SYCL_DEVICE_CODE 1
#define FERRY_DETAIL_ON_SYCL_DEVICE(...) __acpp_if_target_device(__VA_ARGS__;)
#define FERRY_DETAIL_OFF_SYCL_DEVICE(...) __acpp_if_target_host(__VA_ARGS__;)
#elif defined(__SYCL_DEVICE_ONLY__)
#define FERRY_DETAIL_SYCL_DEVICE_CODE 1
#define FERRY_DETAIL_ON_SYCL_DEVICE(...) __VA_ARGS__
#define FERRY_DETAIL_OFF_SYCL_DEVICE(...)
#else
#define FERRY_DETAIL_SYCL_DEVICE_CODE 0
#define FERRY_DETAIL_ON_SYCL_DEVICE(...)
#define FERRY_DETAIL_OFF_SYCL_DEVICE(...) __VA_ARGS__
#endif

// Functions whose body depends on the back ends compiled in live in this inline namespace, so that
// files built by a GPU compiler and by the host compiler can be linked into one program.
#if FERRY_DETAIL_HAS_CUDA
#define FERRY_DETAIL_BACKEND_SET with_cuda
#elif FERRY_DETAIL_HAS_HIP
#define FERRY_DETAIL_BACKEND_SET with_hip
#elif FERRY_DETAIL_HAS_SYCL
#define FERRY_DETAIL_BACKEND_SET with_sycl
#else
#define FERRY_DETAIL_BACKEND_SET host_only
#endif

#if defined(FERRY_NO_CHECKED)
#define FERRY_DETAIL_CHECKED_OR_NOT without_checked
#else
#define FERRY_DETAIL_CHECKED_OR_NOT with_checked
#endif

#if defined(__cpp_impl_reflection) && __has_include(<meta>)
#define FERRY_DETAIL_HAS_REFLECTION 1
#else
#define FERRY_DETAIL_HAS_REFLECTION 0
#endif

#define FERRY_DETAIL_PRAGMA(...) _Pragma(#__VA_ARGS__)

#if defined(__NVCC__)
// nvcc only warns about a host-only call in a kernel, and then drops the call. It gives the same
// warning in a function that no kernel reaches, so the errors cannot be kept to kernels.
#if !defined(FERRY_NO_HOST_CALL_ERRORS)
#pragma nv_diag_error 20011, 20014
#endif
#define FERRY_DETAIL_NVCC_PRAGMA(...) FERRY_DETAIL_PRAGMA(__VA_ARGS__)
#else
#define FERRY_DETAIL_NVCC_PRAGMA(...)
#endif

// Marks a FERRY_FN template that is also instantiated, for the host alone, with host-only types.
#define FERRY_DETAIL_HOST_TYPES_TOO FERRY_DETAIL_NVCC_PRAGMA(nv_exec_check_disable)

// Marks what all of a process's libraries must share, such as the type of an exception.
#define FERRY_DETAIL_EXPORTED __attribute__((visibility("default")))

// Marks what each library keeps to itself. On Windows that is so anyway.
#if defined(_WIN32)
#define FERRY_DETAIL_HIDDEN
#else
#define FERRY_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#endif

// Reflection takes the addresses of objects that are declared and never defined.
#if defined(__clang__)
#define FERRY_DETAIL_UNDEFINED_OBJECTS_BEGIN                               \
  FERRY_DETAIL_PRAGMA(clang diagnostic push)                               \
  FERRY_DETAIL_PRAGMA(clang diagnostic ignored "-Wundefined-var-template") \
  FERRY_DETAIL_PRAGMA(clang diagnostic ignored "-Wundefined-internal")
#define FERRY_DETAIL_UNDEFINED_OBJECTS_END FERRY_DETAIL_PRAGMA(clang diagnostic pop)
#else
#define FERRY_DETAIL_UNDEFINED_OBJECTS_BEGIN
#define FERRY_DETAIL_UNDEFINED_OBJECTS_END
#endif

// Declares a conversion that overload resolution chooses and then rejects. In a brace initialiser
// clang overlooks a deleted one, and nvcc a private one.
#if defined(__NVCC__)
#define FERRY_DETAIL_FORBIDDEN(...) __VA_ARGS__ = delete;
#else
#define FERRY_DETAIL_FORBIDDEN(...) \
 private:                           \
  __VA_ARGS__ { __builtin_unreachable(); }
#endif

// Reflection probes aggregates with too few initialisers and braces on purpose.
#define FERRY_DETAIL_PROBES_BEGIN                                            \
  FERRY_DETAIL_PRAGMA(GCC diagnostic push)                                   \
  FERRY_DETAIL_PRAGMA(GCC diagnostic ignored "-Wmissing-field-initializers") \
  FERRY_DETAIL_PRAGMA(GCC diagnostic ignored "-Wmissing-braces")             \
  FERRY_DETAIL_PRAGMA(GCC diagnostic ignored "-Wconversion")
#define FERRY_DETAIL_PROBES_END FERRY_DETAIL_PRAGMA(GCC diagnostic pop)

// A field list asks for offsets in any class, and names a variable after each field.
#define FERRY_DETAIL_LIST_BEGIN                                    \
  FERRY_DETAIL_NVCC_PRAGMA(nv_diag_suppress 1427)                  \
  FERRY_DETAIL_PRAGMA(GCC diagnostic push)                         \
  FERRY_DETAIL_PRAGMA(GCC diagnostic ignored "-Winvalid-offsetof") \
  FERRY_DETAIL_PRAGMA(GCC diagnostic ignored "-Wshadow")
#define FERRY_DETAIL_LIST_END FERRY_DETAIL_PRAGMA(GCC diagnostic pop)

namespace ferry::detail {

// Whether reflection defines its sample objects. An undefined object of a local type is an error,
// and in clang so is one in an unnamed namespace, but nvcc gives no field names for defined ones.
#if !defined(__NVCC__)
inline constexpr bool defines_sample_objects = true;
#else
inline constexpr bool defines_sample_objects = false;
#endif

// clang instantiates the constexpr constructors that a probe's braces select, and that of a
// vector from a list does not compile for elements that cannot be copied.
#if defined(__clang__)
inline constexpr bool instantiates_within_braces = true;
#else
inline constexpr bool instantiates_within_braces = false;
#endif

// On the host, nvcc wraps a FERRY_FN lambda in a class that is not trivially copyable.
template <class T>
inline constexpr bool is_device_lambda =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_host_device_lambda_closure_type(T) ||
    __nv_is_extended_device_lambda_closure_type(T);
#else
    false;
#endif

}  // namespace ferry::detail
