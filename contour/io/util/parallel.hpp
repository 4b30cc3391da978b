// Parallel loops on the host whose bodies may throw.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

namespace ferry::contour::detail {

using count_t = std::int64_t;

/// Runs `task(0)` to `task(count - 1)`. If some throw, the first one's exception is passed on, so
/// that a message does not depend on the number of threads.
void for_each_task(count_t count, const std::function<void(count_t)>& task);

/// Runs `work(begin, end)` over chunks that together make up 0 to `count`.
inline void for_each_chunk(count_t count, const std::function<void(count_t, count_t)>& work) {
  constexpr count_t length = 1 << 16;
  for_each_task((count + length - 1) / length,
                [&](count_t i) { work(i * length, std::min(count, (i + 1) * length)); });
}

/// Sets the number of threads for the loops above and for Ferry's CPU back end.
void use_threads(int count);

}  // namespace ferry::contour::detail
