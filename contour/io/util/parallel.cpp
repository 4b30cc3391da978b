// Host loops over OpenMP threads.
#include "io/util/parallel.hpp"

#include <atomic>
#include <exception>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace ferry::contour::detail {

void for_each_task(count_t count, const std::function<void(count_t)>& task) {
  if (count == 1) return task(0);
  std::atomic<count_t> first_failed = count;
  std::exception_ptr failure;
  std::mutex mutex;
#ifdef _OPENMP
#pragma omp parallel for schedule(guided)
#endif
  for (count_t i = 0; i < count; ++i) {
    if (i > first_failed) continue;
    try {
      task(i);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void use_threads([[maybe_unused]] int count) {
#ifdef _OPENMP
  omp_set_num_threads(count);
#endif
}

}  // namespace ferry::contour::detail
