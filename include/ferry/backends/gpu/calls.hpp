// The calls into the runtime that CUDA and HIP spell alike but for the prefix.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ferry/backends/gpu/status.hpp>
#include <ferry/core/types/index.hpp>
#include <string>

namespace ferry::detail::FERRY_DETAIL_GPU {

using stream_handle = FERRY_DETAIL_VENDOR(Stream_t);
using event_handle = FERRY_DETAIL_VENDOR(Event_t);
using pool_handle = FERRY_DETAIL_VENDOR(MemPool_t);

struct device_facts {
  std::string model;
  index_t memory = 0;
  int multiprocessors = 0;
  int lanes = 0;
  index_t group_size = 0;
  std::array<index_t, 3> grid_extents{};
  std::size_t shared_bytes = 0;  // what a kernel may use without opting in
  std::size_t most_shared_bytes = 0;
  bool has_pools = false;
};

struct kernel_facts {
  index_t group_size = 0;  // lower than the device's if the kernel needs many registers
  std::size_t own_shared_bytes = 0;
  std::size_t frame_bytes = 0;  // stack for the kernel and its callees, unless they recurse
};

// Devices

inline status count_devices(int& count) { return FERRY_DETAIL_CALL(GetDeviceCount, &count); }
inline status get_device(int& ordinal) { return FERRY_DETAIL_CALL(GetDevice, &ordinal); }
inline status set_device(int ordinal) { return FERRY_DETAIL_CALL(SetDevice, ordinal); }

// Streams and events

// This stream synchronises with the legacy default stream, where a plain `<<<>>>` launch goes.
inline status create_main_stream(stream_handle& stream) {
  return FERRY_DETAIL_CALL(StreamCreateWithPriority, &stream, FERRY_DETAIL_VENDOR(StreamDefault),
                           0);
}
inline status create_stream(stream_handle& stream, int priority) {
  return FERRY_DETAIL_CALL(StreamCreateWithPriority, &stream,
                           FERRY_DETAIL_VENDOR(StreamNonBlocking), priority);
}
inline status get_priorities(int& least, int& greatest) {
  return FERRY_DETAIL_CALL(DeviceGetStreamPriorityRange, &least, &greatest);
}
inline status destroy_stream(stream_handle stream) {
  return FERRY_DETAIL_CALL(StreamDestroy, stream);
}
inline status wait_for_stream(stream_handle stream) {
  return FERRY_DETAIL_CALL(StreamSynchronize, stream);
}
inline status order_after(stream_handle stream, event_handle event) {
  return FERRY_DETAIL_CALL(StreamWaitEvent, stream, event, 0);
}

inline status create_event(event_handle& event, bool timed) {
  return FERRY_DETAIL_CALL(
      EventCreateWithFlags, &event,
      timed ? FERRY_DETAIL_VENDOR(EventDefault) : FERRY_DETAIL_VENDOR(EventDisableTiming));
}
inline status destroy_event(event_handle event) { return FERRY_DETAIL_CALL(EventDestroy, event); }
inline status record(event_handle event, stream_handle stream) {
  return FERRY_DETAIL_CALL(EventRecord, event, stream);
}
inline status wait_for_event(event_handle event) {
  return FERRY_DETAIL_CALL(EventSynchronize, event);
}
inline status query(event_handle event) { return FERRY_DETAIL_CALL(EventQuery, event); }
inline status get_milliseconds(float& time, event_handle start, event_handle end) {
  return FERRY_DETAIL_CALL(EventElapsedTime, &time, start, end);
}

// Device memory

inline status create_pool(pool_handle& pool, int ordinal) {
  FERRY_DETAIL_VENDOR(MemPoolProps) properties{};
  properties.allocType = FERRY_DETAIL_VENDOR(MemAllocationTypePinned);
  properties.location.type = FERRY_DETAIL_VENDOR(MemLocationTypeDevice);
  properties.location.id = ordinal;
  return FERRY_DETAIL_CALL(MemPoolCreate, &pool, &properties);
}
// By default a pool returns its free memory to the system at every wait.
inline status keep_freed_memory(pool_handle pool) {
  std::uint64_t everything = UINT64_MAX;
  return FERRY_DETAIL_CALL(MemPoolSetAttribute, pool,
                           FERRY_DETAIL_VENDOR(MemPoolAttrReleaseThreshold), &everything);
}
inline status trim_pool(pool_handle pool, std::size_t kept_bytes) {
  return FERRY_DETAIL_CALL(MemPoolTrimTo, pool, kept_bytes);
}
inline status destroy_pool(pool_handle pool) { return FERRY_DETAIL_CALL(MemPoolDestroy, pool); }
inline status allocate_in_order(void*& data, std::size_t bytes, pool_handle pool,
                                stream_handle stream) {
  return FERRY_DETAIL_CALL(MallocFromPoolAsync, &data, bytes, pool, stream);
}
inline status free_in_order(void* data, stream_handle stream) {
  return FERRY_DETAIL_CALL(FreeAsync, data, stream);
}
inline status allocate_now(void*& data, std::size_t bytes) {
  return FERRY_DETAIL_CALL(Malloc, &data, bytes);
}
// Does not wait for the work that uses memory from a pool.
inline status free_now(void* data) { return FERRY_DETAIL_CALL(Free, data); }

// Page-locked host memory

inline status get_device_address(void*& address, void* pinned) {
  return FERRY_DETAIL_CALL(HostGetDevicePointer, &address, pinned, 0);
}
inline status lock_pages(void* data, std::size_t bytes) {
  return FERRY_DETAIL_CALL(HostRegister, data, bytes, FERRY_DETAIL_VENDOR(HostRegisterPortable));
}
inline status unlock_pages(void* data) { return FERRY_DETAIL_CALL(HostUnregister, data); }

// Copies, all of which only queue the work

inline status copy_to_device(void* to, const void* from, std::size_t bytes, stream_handle stream) {
  return FERRY_DETAIL_CALL(MemcpyAsync, to, from, bytes, FERRY_DETAIL_VENDOR(MemcpyHostToDevice),
                           stream);
}
inline status copy_to_host(void* to, const void* from, std::size_t bytes, stream_handle stream) {
  return FERRY_DETAIL_CALL(MemcpyAsync, to, from, bytes, FERRY_DETAIL_VENDOR(MemcpyDeviceToHost),
                           stream);
}
inline status copy_on_device(void* to, const void* from, std::size_t bytes, stream_handle stream) {
  return FERRY_DETAIL_CALL(MemcpyAsync, to, from, bytes, FERRY_DETAIL_VENDOR(MemcpyDeviceToDevice),
                           stream);
}

inline status copy_between_devices(void* to, int to_device, const void* from, int from_device,
                                   std::size_t bytes, stream_handle stream) {
  return FERRY_DETAIL_CALL(MemcpyPeerAsync, to, to_device, from, from_device, bytes, stream);
}

// Kernels

struct launch_shape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
};

// HIP takes a kernel's untyped address. CUDA and the tests' stand-in runtimes take its type too.
template <class Kernel>
auto* kernel_address(Kernel* kernel) {
#if FERRY_DETAIL_HAS_HIP && !defined(FERRY_DETAIL_HIP_STAND_IN)
  return reinterpret_cast<const void*>(kernel);
#else
  return kernel;
#endif
}

template <class Kernel, class... Parameters>
status start_kernel(Kernel* kernel, const launch_shape& shape, stream_handle stream,
                    const Parameters&... parameters) {
  void* addresses[] = {const_cast<void*>(static_cast<const void*>(&parameters))...};
  return FERRY_DETAIL_CALL(LaunchKernel, kernel_address(kernel), shape.grid, shape.block, addresses,
                           shape.shared_bytes, stream);
}

template <class Kernel>
status get_facts(kernel_facts& facts, Kernel* kernel) {
  FERRY_DETAIL_VENDOR(FuncAttributes) attributes{};
  const status result = FERRY_DETAIL_CALL(FuncGetAttributes, &attributes, kernel_address(kernel));
  facts = {attributes.maxThreadsPerBlock, attributes.sharedSizeBytes, attributes.localSizeBytes};
  return result;
}

// Always inlined, so that a shared library calls the copy of the runtime that knows its variables.
[[gnu::always_inline]] inline status copy_to_variable(const void* variable, const void* from,
                                                      std::size_t bytes, stream_handle stream) {
  return FERRY_DETAIL_CALL(MemcpyToSymbolAsync, variable, from, bytes, 0,
                           FERRY_DETAIL_VENDOR(MemcpyHostToDevice), stream);
}

}  // namespace ferry::detail::FERRY_DETAIL_GPU
