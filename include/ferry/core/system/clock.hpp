// The system's steady clock. <chrono> would add a tenth of a second to each file.
#pragma once

#include <time.h>

#include <cstdint>

namespace ferry::detail {

inline std::int64_t clock_nanoseconds() {
  timespec now{};
#if defined(__APPLE__)
  clock_gettime(CLOCK_UPTIME_RAW, &now);  // CLOCK_MONOTONIC counts whole microseconds there
#else
  clock_gettime(CLOCK_MONOTONIC, &now);
#endif
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

}  // namespace ferry::detail
