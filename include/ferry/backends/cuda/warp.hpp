// CUDA's warp width and shuffle, and the barriers that end a block after a fault. Nothing else in
// the back end fixes the width of a warp at compile time.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <ferry/backends/gpu/block.hpp>

namespace ferry::detail::gpu {

inline constexpr int warp_lanes = 32;

// If only some threads are skipped, the others end at their first barrier.
__device__ inline void begin_block(bool is_skipped) {
  if (is_skipped) end_thread();
}

// A barrier, after which the block ends unless all `size` of its threads have come.
FERRY_FN inline void end_block_unless_whole([[maybe_unused]] int size) {
  FERRY_DETAIL_ON_DEVICE(if (__syncthreads_count(1) != size) end_thread());
}

// Returns the word of the lane `distance` below. All of the first `lanes` lanes must call this.
FERRY_FN inline std::uint32_t word_from_below([[maybe_unused]] std::uint32_t word,
                                              [[maybe_unused]] int distance,
                                              [[maybe_unused]] int lanes) {
  FERRY_DETAIL_ON_DEVICE(
      return __shfl_up_sync(~0U >> (warp_lanes - lanes), word, static_cast<unsigned>(distance)));
}

}  // namespace ferry::detail::gpu
