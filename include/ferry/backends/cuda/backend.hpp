// Includes the whole CUDA back end.
#pragma once

#include <ferry/backends/cuda/device_library.hpp>
#include <ferry/backends/gpu/driver.hpp>
#include <ferry/backends/gpu/services.hpp>

// Parsing CUB doubles the time that nvcc takes over a small file. With FERRY_NO_CUB defined, the
// algorithms use their generic versions.
#if defined(__CUDACC__) && !defined(FERRY_NO_CUB)
#include <ferry/backends/cuda/algorithms.hpp>
#endif

#if defined(__CUDACC__)
#include <ferry/backends/cuda/pointers.hpp>
#endif
