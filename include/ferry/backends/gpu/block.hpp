// The barrier and the shared memory of a block, which CUDA and HIP spell alike.
#pragma once

#include <cstddef>
#include <ferry/backends/gpu/device_fault.hpp>
#include <ferry/backends/gpu/status.hpp>

// Hides device built-ins from the host's pass, which compiles FERRY_FN code but never calls it.
#if (defined(__CUDACC__) || FERRY_DETAIL_HIP_COMPILER) && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_ON_DEVICE(...) __builtin_unreachable()
#else
#define FERRY_DETAIL_ON_DEVICE(...) __VA_ARGS__
#endif

namespace ferry::detail::FERRY_DETAIL_GPU {

FERRY_FN inline void block_barrier() { FERRY_DETAIL_ON_DEVICE(__syncthreads()); }

// Warps pass values to each other through this memory. Only kernels that use it pay for it.
inline constexpr std::size_t exchange_bytes = 1024;
FERRY_FN inline std::byte* exchange_memory() {
  FERRY_DETAIL_ON_DEVICE(alignas(16) static __shared__ std::byte memory[exchange_bytes];
                         return memory);
}

// The group's local memory, whose size the launch chooses.
alignas(16) extern __shared__ std::byte launch_shared_memory[];

}  // namespace ferry::detail::FERRY_DETAIL_GPU
