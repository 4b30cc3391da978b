// How CUDA spells its names and its errors, and its limits.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#define FERRY_DETAIL_GPU gpu
// The first macro adds the runtime's prefix to a name. The second calls it, and gives a `status`.
#define FERRY_DETAIL_VENDOR(name) cuda##name
#define FERRY_DETAIL_CALL(name, ...) status(cuda##name(__VA_ARGS__), "cuda" #name)

namespace ferry::detail::gpu {

// The alignment that every allocation routine of the runtime guarantees.
inline constexpr std::size_t natural_alignment = 256;

// CUDA 12.1 raised the limit for Volta and later, but CUDA 12 can still target older GPUs.
inline constexpr std::size_t parameter_limit = CUDART_VERSION >= 13000 ? 32764 : 4096;
inline constexpr std::size_t parameter_alignment = 64;
inline constexpr int slice_bits = 32;

inline constexpr const char* maker_name = "NVIDIA";
inline constexpr const char* runtime_name = "CUDA";
inline constexpr const char* modules_name = "CUDA modules";
inline constexpr const char* architecture_option = "-arch=native";
inline constexpr const char* crash_finders = "The checked back end or compute-sanitizer";

inline constexpr cudaError_t memory_error = cudaErrorMemoryAllocation;
inline constexpr cudaError_t code_errors[] = {
    cudaErrorNoKernelImageForDevice, cudaErrorUnsupportedPtxVersion, cudaErrorInvalidDeviceFunction,
    cudaErrorInvalidSymbol};
inline constexpr cudaError_t device_errors[] = {
    cudaErrorInsufficientDriver,  cudaErrorNoDevice,
    cudaErrorInvalidDevice,       cudaErrorDevicesUnavailable,
    cudaErrorInitializationError, cudaErrorSystemDriverMismatch,
    cudaErrorStubLibrary,         cudaErrorCudartUnloading};
inline constexpr cudaError_t crash_errors[] = {
    cudaErrorIllegalAddress,     cudaErrorLaunchFailure,      cudaErrorAssert,
    cudaErrorIllegalInstruction, cudaErrorMisalignedAddress,  cudaErrorInvalidAddressSpace,
    cudaErrorInvalidPc,          cudaErrorHardwareStackError, cudaErrorLaunchTimeout};

}  // namespace ferry::detail::gpu
