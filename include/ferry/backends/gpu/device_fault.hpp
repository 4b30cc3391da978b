// How a kernel on a GPU tells the host about a fault. A trap would lose the cause and leave the
// device unusable until the process ends, so the item writes a record and only its own thread ends.
// The rest of its group ends at the next barrier, and the launches queued behind it do nothing.
#pragma once

#include <ferry/core/compiler/macros.hpp>

#if FERRY_DETAIL_HAS_CUDA
#include <cuda_runtime.h>
#elif FERRY_DETAIL_HAS_HIP
#include <hip/hip_runtime.h>
#endif

namespace ferry::detail {

// Keeps a device's first fault. It lies in host memory that the device can write.
struct fault_record {
  static constexpr int longest_cause = 507;

  unsigned is_raised;
  char cause[longest_cause + 1];  // complete once the device's kernels have finished
};

// A device's fault flags. They lie in its own memory, which kernels read faster.
struct fault_flags {
  unsigned stop;  // each thread reads this first, and does nothing if it is set
  unsigned is_raised;
};

struct fault_addresses {
  fault_record* record;
  fault_flags* flags;
};

#if FERRY_DETAIL_HAS_CUDA || FERRY_DETAIL_HAS_HIP
// Each translation unit is a GPU module with its own variables, and the back end sets this one in
// all of them. A kernel parameter would have to be handed down to every function that can fail.
[[maybe_unused]] static FERRY_DETAIL_DEVICE_FN fault_addresses module_fault_addresses{};

// Each kernel asks this before it does anything else. It must stay plain C++: nvcc emits no
// read-only loads after inline assembly.
__device__ inline bool follows_a_fault(const fault_flags* flags) { return flags->stop != 0; }

// Returns false if there is no record, because the back end has not been used on this device.
static __device__ inline bool record_device_fault(const char* cause) {
  const auto [record, flags] = module_fault_addresses;
  if (record == nullptr) return false;
  if (*static_cast<volatile unsigned*>(&flags->is_raised) != 0) return true;
  // The host must know of the fault before any work is skipped.
  *static_cast<volatile unsigned*>(&record->is_raised) = 1;
  __threadfence_system();
  if (atomicExch(&flags->is_raised, 1U) != 0) return true;
  int length = 0;
#if defined(__CUDACC__) || FERRY_DETAIL_HIP_COMPILER
#pragma unroll 1
#endif
  for (; length < fault_record::longest_cause && cause[length] != '\0'; ++length) {
    record->cause[length] = cause[length];
  }
  record->cause[length] = '\0';
  return true;
}

// Records a fault, and also stops the threads that have yet to start.
static __device__ inline bool stop_device(const char* cause) {
  if (!record_device_fault(cause)) return false;
  *static_cast<volatile unsigned*>(&module_fault_addresses.flags->stop) = 1;
  return true;
}
#endif

#if defined(__CUDACC__) || FERRY_DETAIL_HIP_COMPILER
// This flag is set in the block of an item that faults. Only a kernel that can fault has it, so the
// size of a kernel's shared memory also tells the host whether it can.
__device__ inline unsigned& block_has_faulted() {
  static __shared__ unsigned flag;
  return flag;
}

// Barriers and shuffles do not wait for a thread that has ended. An AMD GPU cannot end one lane, so
// there this ends the wavefront, once the lane that writes the record has finished.
[[noreturn]] __device__ inline void end_thread() {
#if defined(__CUDACC__)
  asm volatile("exit;");
#elif FERRY_DETAIL_DEVICE_PASS
  __builtin_amdgcn_wave_barrier();
  asm volatile("s_endpgm" ::: "memory");
#endif
  __builtin_unreachable();
}

[[noreturn]] static __device__ inline void raise_device_fault(const char* cause) {
#if defined(__CUDACC__)
  if (!stop_device(cause)) __trap();
#else
  if (!stop_device(cause)) __builtin_trap();
#endif
  atomicExch(&block_has_faulted(), 1U);
  __threadfence_block();
  end_thread();
}
#elif FERRY_DETAIL_HAS_CUDA || FERRY_DETAIL_HAS_HIP
[[noreturn]] inline void end_thread() { stand_in::exit_thread(); }
#endif

}  // namespace ferry::detail
