// The rest of the runtime that CUB, Thrust and hand-written CUDA call, on top of the stand-in's.
// A program that calls anything else does not link.
#include <cstring>
#include <stand_in_errors.hpp>

#include "../../cuda_stand_in/limits.hpp"
#include "../../cuda_stand_in/state.hpp"
#include "registry.hpp"

using namespace stand_in;

namespace {

cudaError_t then_wait(cudaError_t queued) {
  return queued != cudaSuccess ? queued : cudaStreamSynchronize(nullptr);
}

cudaError_t find_bytes(void*& address, const void* symbol, std::size_t offset, std::size_t bytes) {
  const call frame("a call with a symbol");
  if (frame.refused()) return frame.result();
  const std::span<std::byte> variable = emulator::find_variable(symbol);
  if (variable.empty()) return frame.result(cudaErrorInvalidSymbol);
  address = variable.data() + offset;
  return frame.result(offset + bytes <= variable.size() ? cudaSuccess : cudaErrorInvalidValue);
}

}  // namespace

// Errors

const char* cudaGetErrorName(cudaError_t error) {
#define NAME(name) \
  case name:       \
    return #name;
  switch (error) {
    STAND_IN_ERRORS(NAME)
    default:
      return "unrecognized error code";
  }
#undef NAME
}

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaSuccess              ? "no error"
         : error == cudaErrorLaunchFailure ? "an emulated kernel ran into a trap"
         : error == cudaErrorAssert        ? "an emulated kernel failed an assertion"
                                           : "the emulator refused";
}

cudaError_t cudaPeekAtLastError() { return peek_at_last_error(); }

// The device

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp facts;
  if (const cudaError_t error = cudaGetDeviceProperties(&facts, device)) return error;
  const std::pair<cudaDeviceAttr, std::size_t> known[] = {
      {cudaDevAttrComputeCapabilityMajor, facts.major},
      {cudaDevAttrComputeCapabilityMinor, facts.minor},
      {cudaDevAttrMultiProcessorCount, facts.multiProcessorCount},
      {cudaDevAttrMaxGridDimX, limits::grid.x},
      {cudaDevAttrMaxGridDimY, limits::grid.y},
      {cudaDevAttrMaxGridDimZ, limits::grid.z},
      {cudaDevAttrMaxThreadsPerBlock, limits::threads},
      {cudaDevAttrMaxThreadsPerMultiProcessor, 2 * limits::threads},
      {cudaDevAttrMaxSharedMemoryPerBlock, limits::shared_bytes},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, limits::most_shared_bytes},
      {cudaDevAttrMemoryPoolsSupported, 1},
      {cudaDevAttrWarpSize, limits::lanes}};
  for (const auto& [name, answer] : known) {
    if (name == attribute) return *value = static_cast<int>(answer), cudaSuccess;
  }
  violation("unknown attribute " + std::to_string(attribute) + " of a device");
}

cudaError_t cudaDeviceSynchronize() {
  {
    const call frame(__func__);
    if (frame.refused()) return frame.result();
    for (const auto& [handle, each] : state().streams) run_until(each->end());
  }
  return cudaStreamSynchronize(nullptr);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

// Memory

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* result, int /*device*/) {
  static const cudaMemPool_t default_pool = [] {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    cudaMemPool_t pool = nullptr;
    cudaMemPoolCreate(&pool, &properties);
    return pool;
  }();
  *result = default_pool;
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** data, std::size_t bytes, cudaStream_t stream) {
  cudaMemPool_t pool = nullptr;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  return cudaMallocFromPoolAsync(data, bytes, pool, stream);
}

cudaError_t cudaMallocHost(void** data, std::size_t bytes) {
  return cudaHostAlloc(data, bytes, cudaHostAllocDefault);
}

cudaError_t cudaMallocManaged(void** data, std::size_t bytes, unsigned /*flags*/) {
  const call frame(__func__, call::gets_memory);
  if (!frame.refused()) *data = allocate_managed(bytes);
  return frame.result();
}

cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream) {
  const call frame(__func__);
  if (frame.refused() || bytes == 0) return frame.result();
  enqueue(stream_of(stream), [=] {
    if (locked_range_around(data).empty()) check_device_range(data, bytes, 0, true);
    std::memset(data, value, bytes);
  });
  return frame.result();
}

cudaError_t cudaMemset(void* data, int value, std::size_t bytes) {
  return cudaMemsetAsync(data, value, bytes, nullptr);
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return then_wait(cudaMemcpyAsync(to, from, bytes, kind, nullptr));
}

// Variables

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return find_bytes(*address, symbol, 0, 0);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  void* to = nullptr;
  if (const cudaError_t error = find_bytes(to, symbol, offset, bytes)) return error;
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes,
                               std::size_t offset, cudaMemcpyKind kind) {
  return then_wait(cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, nullptr));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes,
                                 std::size_t offset, cudaMemcpyKind kind) {
  void* from = nullptr;
  if (const cudaError_t error = find_bytes(from, symbol, offset, bytes)) return error;
  return cudaMemcpy(to, from, bytes, kind);
}
