// Makes libstdc++'s constexpr functions right in nvcc's device code.
//
// With --expt-relaxed-constexpr, nvcc compiles them for the device without checking what they call.
// A call to a host function then goes to a null pointer, and the optimiser deletes the code around
// it, with no diagnostic. cmake/ferry-check-cuda.cmake refuses a file with such a call. The headers
// in library/ give the device the functions that the library is known to call. nvcc binds them when
// it has read the whole source file, so the order of includes does not matter, and the host's pass
// never sees them.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <version>

#if defined(__NVCC__) && defined(__GLIBCXX__)

#include <ferry/backends/gpu/device_fault.hpp>

#if _GLIBCXX_RELEASE > 15 && !defined(FERRY_DETAIL_CALLS_CHECKED) && \
    !defined(FERRY_UNTESTED_LIBRARY)
#error \
    "ferry: this libstdc++ is newer than 15, and nvcc may silently drop calls in it. Build with ferry_add_kernels or ferry-check-cuda.cmake, which find such calls, or define FERRY_UNTESTED_LIBRARY to go on."
#endif

#if FERRY_DETAIL_DEVICE_PASS

namespace ferry::detail::device_library {

// Forces functions into the device code: nvcc compiles an inline function only if another names it.
// Nothing calls `name`, and as a template it may be in many files of a program.
template <auto... Function>
struct keep {
  static __device__ void name() { ((void)Function, ...); }
};

}  // namespace ferry::detail::device_library

#pragma nv_diagnostic push
// These headers declare host functions again, for the device too.
#pragma nv_diag_suppress 20040
// Host code before this file may have used a template that is specialised here.
#pragma nv_diag_suppress 845
#include <ferry/backends/cuda/library/builtins.hpp>
#include <ferry/backends/cuda/library/complex.hpp>
#include <ferry/backends/cuda/library/exceptions.hpp>
#include <ferry/backends/cuda/library/members.hpp>
#include <ferry/backends/cuda/library/visit.hpp>
#pragma nv_diagnostic pop

#endif
#endif
