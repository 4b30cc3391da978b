// A hint for kernels that gather from far apart.
#pragma once

#include <ferry/core/compiler/macros.hpp>

namespace ferry {

/// On the host, starts loading the memory at `address` into the cache. On a GPU it does nothing.
/// It never faults, and changes no result.
FERRY_FN inline void prefetch([[maybe_unused]] const void* address) {
#if !FERRY_DETAIL_DEVICE_PASS
  __builtin_prefetch(address);
  __asm__ __volatile__("");  // or g++ drops calls to a function that does nothing but prefetch
#endif
}

}  // namespace ferry
