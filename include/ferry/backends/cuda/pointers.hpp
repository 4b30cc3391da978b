// Finds the device that holds another library's CUDA memory.
#pragma once

#include <cuda_runtime.h>

#include <ferry/backends/cuda/value.hpp>
#include <ferry/core/types/errors.hpp>
#include <string>

namespace ferry::detail {

// Returns the current device for a null pointer.
inline cuda_backend device_holding(const void* data) {
  cudaPointerAttributes memory{};
  const cudaError_t status =
      data != nullptr ? cudaPointerGetAttributes(&memory, data) : cudaGetDevice(&memory.device);
  if (status != cudaSuccess) {
    throw backend_unavailable(std::string("cannot find the device of an address: ") +
                              cudaGetErrorString(status));
  }
  return cuda_backend(memory.device);
}

}  // namespace ferry::detail
