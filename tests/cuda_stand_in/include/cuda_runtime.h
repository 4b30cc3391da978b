// A stand-in for the part of the CUDA runtime that the back end uses, for a host compiler.
// stand_in.hpp says what it is strict about.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <stand_in_errors.hpp>
#include <type_traits>
#include <utility>

#define CUDART_VERSION 13000

#define __global__
#define __device__
#define __shared__
#define __launch_bounds__(threads)
// Written after the parameter's type: all threads share one copy, as they do on a device.
#define __grid_constant__ &

#define STAND_IN_ENUMERATOR(name) name,
enum cudaError_t { STAND_IN_ERRORS(STAND_IN_ENUMERATOR) };
#undef STAND_IN_ENUMERATOR

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaMemPool_t = struct CUmemPoolHandle_st*;
#define cudaStreamPerThread (reinterpret_cast<cudaStream_t>(2))

enum : unsigned { cudaStreamDefault, cudaStreamNonBlocking };
enum : unsigned { cudaEventDefault, cudaEventDisableTiming };
enum : unsigned { cudaHostAllocDefault, cudaHostAllocMapped };
enum : unsigned { cudaHostRegisterDefault, cudaHostRegisterPortable };
enum cudaMemcpyKind {
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice };
enum cudaMemAllocationType { cudaMemAllocationTypeInvalid, cudaMemAllocationTypePinned };
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold };
enum cudaLimit { cudaLimitStackSize };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };

struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};

struct cudaDeviceProp {
  char name[256];
  std::size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin;
  int major, multiProcessorCount, warpSize, maxThreadsPerBlock, maxGridSize[3],
      memoryPoolsSupported;
};
struct cudaMemPoolProps {
  cudaMemAllocationType allocType;
  struct {
    cudaMemLocationType type;
    int id;
  } location;
};
struct cudaPointerAttributes {
  cudaMemoryType type;
};
struct cudaFuncAttributes {
  std::size_t sharedSizeBytes;
  int maxThreadsPerBlock;
  std::size_t localSizeBytes;
};

cudaError_t cudaGetLastError();
const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value);
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest);

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t bytes);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
cudaError_t cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream);
cudaError_t cudaFreeAsync(void* data, cudaStream_t stream);
cudaError_t cudaMalloc(void** data, std::size_t bytes);
cudaError_t cudaFree(void* data);

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void* data);
cudaError_t cudaHostGetDevicePointer(void** address, void* data, unsigned flags);
cudaError_t cudaHostRegister(void* data, std::size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void* data);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* data);

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                std::size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream);

// In kernels. Only one thread of one kernel runs at a time.
extern dim3 threadIdx, blockIdx, blockDim, gridDim;
void __syncthreads();
int __syncthreads_count(int always_true);
unsigned __shfl_up_sync(unsigned mask, unsigned value, unsigned distance);
unsigned __shfl_sync(unsigned mask, unsigned value, int source);
unsigned __ballot_sync(unsigned mask, int always_true);
void __syncwarp(unsigned mask);
inline void __threadfence_system() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline unsigned atomicExch(unsigned* target, unsigned value) {
  return std::exchange(*target, value);
}

namespace stand_in {

// Ends the calling thread of a kernel. As on a GPU, no destructor runs.
[[noreturn]] void exit_thread();

using any_kernel = void (*)();
using kernel_caller = void (*)(any_kernel kernel, void* const* parameters);

cudaError_t launch(any_kernel kernel, kernel_caller caller,
                   std::initializer_list<std::size_t> sizes, dim3 grid, dim3 block,
                   void** parameters, std::size_t shared_bytes, cudaStream_t stream);
cudaError_t get_attributes(cudaFuncAttributes* attributes);
cudaError_t allow_shared_bytes(any_kernel kernel, int bytes);

template <class Indices, class... Parameters>
struct caller;
template <std::size_t... I, class... Parameters>
struct caller<std::index_sequence<I...>, Parameters...> {
  static void call(any_kernel kernel, void* const* parameters) {
    reinterpret_cast<void (*)(Parameters...)>(kernel)(
        *static_cast<std::remove_reference_t<Parameters>*>(parameters[I])...);
  }
};

}  // namespace stand_in

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                             void** parameters, std::size_t shared_bytes, cudaStream_t stream) {
  using caller = stand_in::caller<std::index_sequence_for<Parameters...>, Parameters...>;
  return stand_in::launch(reinterpret_cast<stand_in::any_kernel>(kernel), caller::call,
                          {sizeof(Parameters)...}, grid, block, parameters, shared_bytes, stream);
}

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* /*kernel*/) {
  return stand_in::get_attributes(attributes);
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute /*attribute*/, int value) {
  return stand_in::allow_shared_bytes(reinterpret_cast<stand_in::any_kernel>(kernel), value);
}
