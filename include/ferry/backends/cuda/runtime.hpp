// The runtime calls in which CUDA differs from HIP. The rest are in gpu/calls.hpp.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <ferry/backends/gpu/calls.hpp>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace ferry::detail::gpu {

// Creates no context on the device.
inline status get_facts(device_facts& facts, int ordinal) {
  cudaDeviceProp device{};
  const status result = FERRY_DETAIL_CALL(GetDeviceProperties, &device, ordinal);
  facts = {device.name,
           static_cast<index_t>(device.totalGlobalMem),
           device.multiProcessorCount,
           device.warpSize,
           device.maxThreadsPerBlock,
           {device.maxGridSize[0], device.maxGridSize[1], device.maxGridSize[2]},
           device.sharedMemPerBlock,
           device.sharedMemPerBlockOptin,
           device.memoryPoolsSupported != 0};
  return result;
}

inline bool differs_by_thread(stream_handle stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  if (stream == nullptr) return true;
#endif
  return stream == cudaStreamPerThread;
}

// Page-locked host memory

inline status allocate_pinned(void*& data, std::size_t bytes) {
  return FERRY_DETAIL_CALL(HostAlloc, &data, bytes, cudaHostAllocMapped);
}
inline status free_pinned(void* data) { return FERRY_DETAIL_CALL(FreeHost, data); }
inline status get_is_pinned(bool& pinned, const void* data) {
  cudaPointerAttributes attributes{};
  const status result = FERRY_DETAIL_CALL(PointerGetAttributes, &attributes, data);
  pinned = attributes.type == cudaMemoryTypeHost;
  return result;
}

// Kernels

template <class Kernel>
status allow_shared_bytes(Kernel* kernel, std::size_t bytes) {
  return FERRY_DETAIL_CALL(FuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           static_cast<int>(bytes));
}

inline status get_stack_bytes(std::size_t& bytes) {
  return FERRY_DETAIL_CALL(DeviceGetLimit, &bytes, cudaLimitStackSize);
}
inline status set_stack_bytes(std::size_t bytes) {
  return FERRY_DETAIL_CALL(DeviceSetLimit, cudaLimitStackSize, bytes);
}

// Profiler ranges. Some toolkit packages leave NVTX out. Its calls return no error to check, only a
// depth, which is negative when no profiler is listening.

#if __has_include(<nvtx3/nvToolsExt.h>)
inline void push_range(const char* name) { nvtxRangePushA(name); }
inline void pop_range() { nvtxRangePop(); }
#else
inline void push_range(const char* /*name*/) {}
inline void pop_range() {}
#endif

#undef FERRY_DETAIL_CALL
#undef FERRY_DETAIL_VENDOR

}  // namespace ferry::detail::gpu
