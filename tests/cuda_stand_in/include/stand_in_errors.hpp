// The errors that the stand-in knows by name.
#pragma once

// clang-format off
#define STAND_IN_ERRORS(X)                                                                         \
  X(cudaSuccess) X(cudaErrorInvalidValue) X(cudaErrorMemoryAllocation)                             \
  X(cudaErrorInitializationError) X(cudaErrorCudartUnloading) X(cudaErrorInvalidConfiguration)     \
  X(cudaErrorInvalidSymbol) X(cudaErrorStubLibrary) X(cudaErrorInsufficientDriver)                 \
  X(cudaErrorDevicesUnavailable) X(cudaErrorInvalidDeviceFunction) X(cudaErrorNoDevice)            \
  X(cudaErrorInvalidDevice) X(cudaErrorNoKernelImageForDevice) X(cudaErrorUnsupportedPtxVersion)   \
  X(cudaErrorInvalidResourceHandle) X(cudaErrorNotReady) X(cudaErrorIllegalAddress)                \
  X(cudaErrorLaunchOutOfResources) X(cudaErrorLaunchTimeout) X(cudaErrorAssert)                    \
  X(cudaErrorHostMemoryAlreadyRegistered) X(cudaErrorHostMemoryNotRegistered)                      \
  X(cudaErrorHardwareStackError) X(cudaErrorIllegalInstruction) X(cudaErrorMisalignedAddress)      \
  X(cudaErrorInvalidAddressSpace) X(cudaErrorInvalidPc) X(cudaErrorLaunchFailure)                  \
  X(cudaErrorNotSupported) X(cudaErrorSystemDriverMismatch) X(cudaErrorUnknown)
// clang-format on
