// How HIP spells its names and its errors, and its limits.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>

#define FERRY_DETAIL_GPU on_hip
// The first macro adds the runtime's prefix to a name. The second calls it, and gives a `status`.
#define FERRY_DETAIL_VENDOR(name) hip##name
#define FERRY_DETAIL_CALL(name, ...) status(hip##name(__VA_ARGS__), "hip" #name)

namespace ferry::detail::on_hip {

// The alignment that every allocation routine of the runtime guarantees.
inline constexpr std::size_t natural_alignment = 256;

inline constexpr std::size_t parameter_limit = 4096;
inline constexpr std::size_t parameter_alignment = 16;

// AMD counts a launch's threads along each axis in 32 bits, so 2^32 is one too many.
inline constexpr int slice_bits = 31;

inline constexpr const char* maker_name = "AMD";
inline constexpr const char* runtime_name = "HIP";
inline constexpr const char* modules_name = "HIP modules";
inline constexpr const char* architecture_option = "--offload-arch=gfx90a";
inline constexpr const char* crash_finders = "The checked back end";

inline constexpr hipError_t memory_error = hipErrorOutOfMemory;
inline constexpr hipError_t code_errors[] = {hipErrorNoBinaryForGpu, hipErrorSharedObjectInitFailed,
                                             hipErrorInvalidDeviceFunction, hipErrorInvalidSymbol};
inline constexpr hipError_t device_errors[] = {hipErrorInsufficientDriver, hipErrorNoDevice,
                                               hipErrorInvalidDevice, hipErrorNotInitialized,
                                               hipErrorDeinitialized};
inline constexpr hipError_t crash_errors[] = {hipErrorIllegalAddress, hipErrorLaunchFailure,
                                              hipErrorAssert, hipErrorLaunchTimeOut};

}  // namespace ferry::detail::on_hip
