// Picks the vendor's headers. The rest of this folder serves CUDA and HIP alike.
#pragma once

#include <ferry/core/compiler/macros.hpp>

// Other code calls this folder's namespace `gpu`, whichever vendor it serves.
#if FERRY_DETAIL_HAS_HIP
#include <ferry/backends/hip/runtime.hpp>
#include <ferry/backends/hip/value.hpp>
#include <ferry/backends/hip/warp.hpp>
#define FERRY_DETAIL_GRID_CONSTANT
namespace ferry::detail {
namespace gpu = on_hip;
}
#else
#include <ferry/backends/cuda/runtime.hpp>
#include <ferry/backends/cuda/value.hpp>
#include <ferry/backends/cuda/warp.hpp>
// __grid_constant__ needs sm_70, and nvcc 12 builds for sm_52 unless it is told otherwise.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define FERRY_DETAIL_GRID_CONSTANT
#else
#define FERRY_DETAIL_GRID_CONSTANT __grid_constant__
#endif
#endif
