// Times the phases of a run.
#pragma once

#include <chrono>

namespace ferry::contour::detail {

class stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(clock::now() - start_).count(); }

 private:
  using clock = std::chrono::steady_clock;
  clock::time_point start_ = clock::now();
};

}  // namespace ferry::contour::detail
