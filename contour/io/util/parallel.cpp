// Host loops on the threads of Ferry's CPU back end.
#include "io/util/parallel.hpp"

#include <atomic>
#include <exception>
#include <ferry/ferry.hpp>
#include <mutex>

namespace ferry::contour::detail {

void for_each_task(count_t count, const std::function<void(count_t)>& task) {
  if (count <= 0) return;
  if (count == 1) return task(0);
  std::atomic<count_t> first_failed = count;
  std::exception_ptr failure;
  std::mutex mutex;
  const auto run = [&](count_t i) {
    if (i > first_failed) return;
    try {
      task(i);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
  };
  launch(cpu_backend{}, run, with_settings(count, {.group_size = 1, .dynamic = true}));
  if (failure) std::rethrow_exception(failure);
}

void use_threads(int count) { set_cpu_threads(count); }

}  // namespace ferry::contour::detail
