// HIP's wavefronts, and the barriers that end a block after a fault.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>
#include <ferry/backends/gpu/block.hpp>

namespace ferry::detail::on_hip {

// The width differs between the GPUs of one build, so host code asks the device instead. The
// families named here have only wavefronts of 64. A shuffle names its width, which makes 32 right,
// if slower, on any other GPU that has them too.
#if defined(__GFX7__) || defined(__GFX8__) || defined(__GFX9__)
inline constexpr int warp_lanes = 64;
#else
inline constexpr int warp_lanes = 32;
#endif

// end_block_unless_whole is a barrier that ends the block unless all `size` threads reach it.
#if FERRY_DETAIL_HIP_COMPILER
// HIP's counting barrier would read a stale count from a wavefront that has ended.
__device__ inline void begin_block(const fault_flags* faults) {
  block_has_faulted() = 0;
  __syncthreads();
  if (!follows_a_fault(faults)) return;
  block_has_faulted() = 1;
  __threadfence_block();
  end_thread();
}
FERRY_FN inline void end_block_unless_whole(int /*size*/) {
  FERRY_DETAIL_ON_DEVICE(__syncthreads(); if (block_has_faulted() != 0) end_thread());
}
#else
inline void begin_block(const fault_flags* faults) {
  if (follows_a_fault(faults)) end_thread();
}
inline void end_block_unless_whole(int size) {
  if (__syncthreads_count(1) != size) end_thread();
}
#endif

// The device's side of a warp_member. A wavefront's lanes run in step and need no mask.
struct hardware_warp {
  static constexpr int most_lanes = warp_lanes;
  int size;
  int lane;

  FERRY_FN static std::uint32_t word_below([[maybe_unused]] std::uint32_t word,
                                           [[maybe_unused]] int distance) {
    FERRY_DETAIL_ON_DEVICE(return __shfl_up(word, static_cast<unsigned>(distance), warp_lanes));
  }
  FERRY_FN static std::uint32_t word_of([[maybe_unused]] std::uint32_t word,
                                        [[maybe_unused]] int source) {
    FERRY_DETAIL_ON_DEVICE(return __shfl(word, source, warp_lanes));
  }

#if FERRY_DETAIL_HIP_COMPILER
  // This only keeps the compiler from moving accesses across it.
  FERRY_FN static void barrier() {
    FERRY_DETAIL_ON_DEVICE(__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
                           __builtin_amdgcn_wave_barrier();
                           __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"));
  }
  // A fault ends the whole wavefront.
  FERRY_FN static void barrier_unless_faulted() { barrier(); }
#else
  static void barrier() { stand_in::meet_wavefront(); }
  void barrier_unless_faulted() const {
    if (stand_in::meet_wavefront() != size) end_thread();
  }
#endif
};

}  // namespace ferry::detail::on_hip
