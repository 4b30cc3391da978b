// CUDA's warps, and the barriers that end a block after a fault. Nothing else in
// the back end fixes the width of a warp at compile time.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <ferry/backends/gpu/block.hpp>

namespace ferry::detail::gpu {

inline constexpr int warp_lanes = 32;

// nvcc emits no read-only loads in a kernel whose assembly has side effects, so this `exit` claims
// to have none. The endless loop keeps the assembly, and keeps all later code behind it. ptxas sees
// that the loop never runs, and leaves only a comparison and the `exit`.
__device__ inline void end_thread_unless_equal(int found, int wanted) {
#if defined(__NVCC__)
  int never = 0;
  asm("{ .reg .pred p; setp.ne.s32 p, %1, %2; @p exit; mov.s32 %0, 0; }"
      : "=r"(never)
      : "r"(found), "r"(wanted));
  while (never != 0) *reinterpret_cast<volatile int*>(launch_shared_memory) = 0;
#else
  if (found != wanted) end_thread();
#endif
}

// If only some threads are skipped, the others end at their first barrier.
__device__ inline void begin_block(const fault_flags* faults) {
  end_thread_unless_equal(static_cast<int>(faults->stop), 0);
}

// A barrier, after which the block ends unless all `size` of its threads have come.
FERRY_FN inline void end_block_unless_whole([[maybe_unused]] int size) {
  FERRY_DETAIL_ON_DEVICE(end_thread_unless_equal(__syncthreads_count(1), size));
}

// The device's side of a warp_member. A block's last warp may be partial.
struct hardware_warp {
  static constexpr int most_lanes = warp_lanes;
  int size;
  int lane;

  FERRY_FN unsigned mask() const { return ~0U >> (warp_lanes - size); }

  FERRY_FN std::uint32_t word_below([[maybe_unused]] std::uint32_t word,
                                    [[maybe_unused]] int distance) const {
    FERRY_DETAIL_ON_DEVICE(return __shfl_up_sync(mask(), word, static_cast<unsigned>(distance)));
  }
  FERRY_FN std::uint32_t word_of([[maybe_unused]] std::uint32_t word,
                                 [[maybe_unused]] int source) const {
    FERRY_DETAIL_ON_DEVICE(return __shfl_sync(mask(), word, source));
  }

  FERRY_FN void barrier() const { FERRY_DETAIL_ON_DEVICE(__syncwarp(mask())); }
  // A lane that has ended casts no vote.
  FERRY_FN void barrier_unless_faulted() const {
    barrier();
    FERRY_DETAIL_ON_DEVICE(if (__ballot_sync(mask(), 1) != mask()) end_thread());
  }
};

}  // namespace ferry::detail::gpu
