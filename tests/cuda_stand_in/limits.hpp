// The limits on a launch: an H100's, or a gfx90a's.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace stand_in::limits {

inline constexpr int threads = 1024;
inline constexpr std::size_t stack_bytes = 512 << 10;
inline constexpr dim3 block{1024, 1024, 64};
inline constexpr dim3 grid{2147483647, 65535, 65535};
#if defined(FERRY_DETAIL_HIP_STAND_IN)
inline constexpr int lanes = 64;
inline constexpr std::uint64_t threads_along_axis = UINT32_MAX;
inline constexpr std::size_t parameter_bytes = 4096;
inline constexpr std::size_t shared_bytes = 64 << 10;
inline constexpr std::size_t most_shared_bytes = shared_bytes;
#else
inline constexpr int lanes = 32;
inline constexpr std::uint64_t threads_along_axis = UINT64_MAX;
inline constexpr std::size_t parameter_bytes = 32764;
inline constexpr std::size_t shared_bytes = 48 << 10;
inline constexpr std::size_t most_shared_bytes = 227 << 10;
#endif

inline bool allow(dim3 blocks, dim3 size) {
  const auto along = [&](unsigned dim3::* axis) {
    return blocks.*axis - 1 < grid.*axis && size.*axis - 1 < block.*axis &&
           std::uint64_t{blocks.*axis} * size.*axis <= threads_along_axis;
  };
  return along(&dim3::x) && along(&dim3::y) && along(&dim3::z) &&
         size.x * size.y * size.z <= threads;
}

}  // namespace stand_in::limits
