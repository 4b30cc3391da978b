// atomic_fence: the order between a kernel's ordinary accesses and its atomics.
#pragma once

#include <ferry/backends/kernel_support.hpp>

namespace ferry {

/// Orders this item's reads and writes around it, for the whole device. To hand data to another
/// item, write it, call this, and update an atomic. The item that sees that update calls this too,
/// and may then use the data.
FERRY_FN inline void atomic_fence() { detail::device_fence(); }

}  // namespace ferry
