// How a kernel on a GPU tells the host about a fault. A trap would lose the cause and leave the
// device unusable until the process ends, so the item writes a record and only its own thread ends.
#pragma once

#include <ferry/core/macros.hpp>

#if FERRY_DETAIL_HAS_CUDA
#include <cuda_runtime.h>
#elif FERRY_DETAIL_HAS_HIP
#include <hip/hip_runtime.h>
#endif

namespace ferry::detail {

// One per device, in host memory that the device can write. It keeps the first fault.
struct fault_record {
  enum : unsigned { empty, being_written, complete };
  static constexpr int longest_cause = 507;

  unsigned state;
  char cause[longest_cause + 1];
};

#if FERRY_DETAIL_HAS_CUDA || FERRY_DETAIL_HAS_HIP
// Each translation unit is a GPU module with its own variables, and the back end sets this one in
// all of them. A kernel parameter would have to be handed down to every function that can fail.
[[maybe_unused]] static FERRY_DETAIL_DEVICE_FN fault_record* module_fault_record = nullptr;

// False if there is nowhere to write: the back end has not been used on this device.
static __device__ inline bool record_device_fault(const char* cause) {
  fault_record* const record = module_fault_record;
  if (record == nullptr) return false;
  volatile unsigned& state = record->state;
  if (state != fault_record::empty) return true;
  if (atomicCAS(&record->state, fault_record::empty, fault_record::being_written) !=
      fault_record::empty) {
    return true;
  }
  int length = 0;
#if defined(__CUDACC__) || FERRY_DETAIL_HIP_COMPILER
#pragma unroll 1
#endif
  for (; length < fault_record::longest_cause && cause[length] != '\0'; ++length) {
    record->cause[length] = cause[length];
  }
  record->cause[length] = '\0';
  __threadfence_system();
  state = fault_record::complete;
  return true;
}
#endif

#if defined(__CUDACC__)
// Barriers and shuffles do not wait for a thread that has exited, so the rest of its group goes on.
[[noreturn]] static __device__ inline void raise_device_fault(const char* cause) {
  if (!record_device_fault(cause)) __trap();
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}
#elif FERRY_DETAIL_HIP_COMPILER && FERRY_DETAIL_DEVICE_PASS
// An AMD GPU cannot end one lane, so this ends the item's wavefront. Barriers do not wait for it.
[[noreturn]] static __device__ inline void raise_device_fault(const char* cause) {
  if (!record_device_fault(cause)) __builtin_trap();
  // The lane that writes the record must have finished before another ends them all.
  __builtin_amdgcn_wave_barrier();
  asm volatile("s_endpgm" ::: "memory");
  __builtin_unreachable();
}
#endif

}  // namespace ferry::detail
