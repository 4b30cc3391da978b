// The runtime calls in which HIP differs from CUDA. The rest are in gpu/calls.hpp.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ferry/backends/gpu/calls.hpp>

namespace ferry::detail::on_hip {

inline status get_facts(device_facts& facts, int ordinal) {
  hipDeviceProp_t device{};
  const status result = FERRY_DETAIL_CALL(GetDeviceProperties, &device, ordinal);
  if (!result.ok()) return result;
  // Limits the blocks so that the threads along an axis fit 32 bits, whatever the block's size.
  const auto blocks = [&](int axis) {
    return std::min<index_t>(device.maxGridSize[axis],
                             index_t{UINT32_MAX} / device.maxThreadsPerBlock);
  };
  // A runtime that does not know this attribute has no pools.
  int pools = 0;
  FERRY_DETAIL_CALL(DeviceGetAttribute, &pools, hipDeviceAttributeMemoryPoolsSupported, ordinal)
      .drop();
  facts = {device.name,
           static_cast<index_t>(device.totalGlobalMem),
           device.multiProcessorCount,
           device.warpSize,
           device.maxThreadsPerBlock,
           {blocks(0), blocks(1), blocks(2)},
           device.sharedMemPerBlock,
           device.sharedMemPerBlock,
           pools != 0};
  return result;
}

inline bool differs_by_thread(stream_handle stream) {
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
  if (stream == nullptr) return true;
#endif
  return stream == hipStreamPerThread;
}

// Page-locked host memory

// The memory is coherent, so that the host sees a fault record while its kernel still runs.
inline status allocate_pinned(void*& data, std::size_t bytes) {
  return FERRY_DETAIL_CALL(HostMalloc, &data, bytes, hipHostMallocMapped | hipHostMallocCoherent);
}
inline status free_pinned(void* data) { return FERRY_DETAIL_CALL(HostFree, data); }
inline status get_is_pinned(bool& pinned, const void* data) {
  hipPointerAttribute_t attributes{};
  const status result = FERRY_DETAIL_CALL(PointerGetAttributes, &attributes, data);
#if HIP_VERSION_MAJOR >= 6
  pinned = result.ok() && attributes.type == hipMemoryTypeHost;
#else
  pinned = result.ok() && attributes.memoryType == hipMemoryTypeHost;
#endif
  // Before HIP 6, asking about ordinary host memory is an error.
  return result.bad_argument() ? status(hipSuccess, "hipPointerGetAttributes") : result;
}

// Kernels

// A kernel may use all of the device's shared memory without asking.
template <class Kernel>
status allow_shared_bytes(Kernel* /*kernel*/, std::size_t /*bytes*/) {
  return {hipSuccess, "allow_shared_bytes"};
}

#if HIP_VERSION_MAJOR >= 6
inline status get_stack_bytes(std::size_t& bytes) {
  return FERRY_DETAIL_CALL(DeviceGetLimit, &bytes, hipLimitStackSize);
}
inline status set_stack_bytes(std::size_t bytes) {
  return FERRY_DETAIL_CALL(DeviceSetLimit, hipLimitStackSize, bytes);
}
#else
// Before HIP 6, the compiler fixes the stack's size.
inline status get_stack_bytes(std::size_t& /*bytes*/) { return {hipSuccess, "get_stack_bytes"}; }
inline status set_stack_bytes(std::size_t /*bytes*/) { return {hipSuccess, "set_stack_bytes"}; }
#endif

// Profilers. ROCm's ranges need a library that is not part of the runtime.

inline void push_range(const char* /*name*/) {}
inline void pop_range() {}

#undef FERRY_DETAIL_CALL
#undef FERRY_DETAIL_VENDOR

}  // namespace ferry::detail::on_hip
