// The stand-in under HIP 5's names. With FERRY_DETAIL_HIP_STAND_IN it has a gfx90a's launch limits.
#pragma once

#include <cuda_runtime.h>

#define HIP_VERSION_MAJOR 5
#define __GFX9__ 1

#define hipDeviceGetStreamPriorityRange cudaDeviceGetStreamPriorityRange
#define hipDeviceProp_t cudaDeviceProp
#define hipErrorAssert cudaErrorAssert
#define hipErrorDeinitialized cudaErrorCudartUnloading
#define hipErrorIllegalAddress cudaErrorIllegalAddress
#define hipErrorInsufficientDriver cudaErrorInsufficientDriver
#define hipErrorInvalidConfiguration cudaErrorInvalidConfiguration
#define hipErrorInvalidDevice cudaErrorInvalidDevice
#define hipErrorInvalidDeviceFunction cudaErrorInvalidDeviceFunction
#define hipErrorInvalidSymbol cudaErrorInvalidSymbol
#define hipErrorInvalidValue cudaErrorInvalidValue
#define hipErrorLaunchFailure cudaErrorLaunchFailure
#define hipErrorLaunchOutOfResources cudaErrorLaunchOutOfResources
#define hipErrorLaunchTimeOut cudaErrorLaunchTimeout
#define hipErrorNoBinaryForGpu cudaErrorNoKernelImageForDevice
#define hipErrorNoDevice cudaErrorNoDevice
#define hipErrorNotInitialized cudaErrorInitializationError
#define hipErrorNotReady cudaErrorNotReady
#define hipErrorOutOfMemory cudaErrorMemoryAllocation
#define hipErrorSharedObjectInitFailed cudaErrorUnsupportedPtxVersion
#define hipError_t cudaError_t
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDefault cudaEventDefault
#define hipEventDestroy cudaEventDestroy
#define hipEventDisableTiming cudaEventDisableTiming
#define hipEventElapsedTime cudaEventElapsedTime
#define hipEventQuery cudaEventQuery
#define hipEventRecord cudaEventRecord
#define hipEventSynchronize cudaEventSynchronize
#define hipEvent_t cudaEvent_t
#define hipFree cudaFree
#define hipFreeAsync cudaFreeAsync
#define hipFuncAttributes cudaFuncAttributes
#define hipFuncGetAttributes cudaFuncGetAttributes
#define hipGetDevice cudaGetDevice
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetDeviceProperties cudaGetDeviceProperties
#define hipGetErrorName cudaGetErrorName
#define hipGetErrorString cudaGetErrorString
#define hipGetLastError cudaGetLastError
#define hipHostFree cudaFreeHost
#define hipHostGetDevicePointer cudaHostGetDevicePointer
#define hipHostMalloc cudaHostAlloc
#define hipHostMallocCoherent cudaHostAllocDefault
#define hipHostMallocMapped cudaHostAllocMapped
#define hipHostRegister cudaHostRegister
#define hipHostRegisterPortable cudaHostRegisterPortable
#define hipHostUnregister cudaHostUnregister
#define hipLaunchKernel cudaLaunchKernel
#define hipMalloc cudaMalloc
#define hipMallocFromPoolAsync cudaMallocFromPoolAsync
#define hipMemAllocationTypePinned cudaMemAllocationTypePinned
#define hipMemLocationTypeDevice cudaMemLocationTypeDevice
#define hipMemPoolAttrReleaseThreshold cudaMemPoolAttrReleaseThreshold
#define hipMemPoolCreate cudaMemPoolCreate
#define hipMemPoolDestroy cudaMemPoolDestroy
#define hipMemPoolProps cudaMemPoolProps
#define hipMemPoolSetAttribute cudaMemPoolSetAttribute
#define hipMemPoolTrimTo cudaMemPoolTrimTo
#define hipMemPool_t cudaMemPool_t
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyPeerAsync cudaMemcpyPeerAsync
#define hipMemcpyToSymbolAsync cudaMemcpyToSymbolAsync
#define hipMemoryTypeHost cudaMemoryTypeHost
#define hipSetDevice cudaSetDevice
#define hipStreamCreateWithPriority cudaStreamCreateWithPriority
#define hipStreamDefault cudaStreamDefault
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipStreamPerThread cudaStreamPerThread
#define hipStreamSynchronize cudaStreamSynchronize
#define hipStreamWaitEvent cudaStreamWaitEvent
#define hipStream_t cudaStream_t
#define hipSuccess cudaSuccess

enum hipDeviceAttribute_t { hipDeviceAttributeMemoryPoolsSupported };

inline hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t /*which*/, int device) {
  cudaDeviceProp properties{};
  const hipError_t result = cudaGetDeviceProperties(&properties, device);
  *value = properties.memoryPoolsSupported;
  return result;
}

struct hipPointerAttribute_t {
  cudaMemoryType memoryType;
};

// Unlike CUDA, HIP 5 refuses ordinary host memory.
inline hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* data) {
  cudaPointerAttributes found{};
  const hipError_t result = cudaPointerGetAttributes(&found, data);
  if (result != hipSuccess) return result;
  if (found.type == cudaMemoryTypeUnregistered) return hipErrorInvalidValue;
  attributes->memoryType = found.type;
  return hipSuccess;
}

unsigned __shfl_up(unsigned value, unsigned distance, int width);
unsigned __shfl(unsigned value, int source, int width);

namespace stand_in {
// Waits for the lanes that a GPU would run in step, and returns how many have not ended.
int meet_wavefront();
}  // namespace stand_in
