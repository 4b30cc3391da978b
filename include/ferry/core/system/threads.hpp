// What the thread pool asks of the operating system. These are the calls beneath std::thread, which
// cannot set the size of a stack, and whose header would slow every compilation.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cstddef>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/compiler/macros.hpp>

namespace ferry::detail {

// The cores that the process may use. On Linux that is the affinity mask of its first thread.
FERRY_DETAIL_RARE inline int count_cores() {
#if defined(__linux__)
  if (cpu_set_t cores; sched_getaffinity(getpid(), sizeof(cores), &cores) == 0) {
    return CPU_COUNT(&cores);
  }
#endif
#if defined(_WIN32)
  const long count = pthread_num_processors_np();
#else
  const long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
  return count > 1 ? static_cast<int>(count) : 1;
}

// Lets this thread run on all those cores, although the thread that started it may be bound to one.
FERRY_DETAIL_RARE inline void use_all_cores() {
#if defined(__linux__)
  if (cpu_set_t cores; sched_getaffinity(getpid(), sizeof(cores), &cores) == 0) {
    sched_setaffinity(0, sizeof(cores), &cores);
  }
#endif
}

// Starts a detached thread, or returns false. Its stack is at least as large as a main thread's
// usually is, where macOS would give it 512 KiB.
FERRY_DETAIL_RARE inline bool start_thread(void* (*body)(void*), void* argument) {
  constexpr std::size_t least_stack = std::size_t{8} << 20;
  pthread_attr_t settings;
  if (pthread_attr_init(&settings) != 0) return false;
  std::size_t stack = 0;
  pthread_attr_getstacksize(&settings, &stack);
  if (stack < least_stack) pthread_attr_setstacksize(&settings, least_stack);
  pthread_attr_setdetachstate(&settings, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  const bool started = pthread_create(&thread, &settings, body, argument) == 0;
  pthread_attr_destroy(&settings);
  return started;
}

inline void call_in_forked_child([[maybe_unused]] void (*f)()) {
#if !defined(_WIN32)
  pthread_atfork(nullptr, nullptr, f);
#endif
}

// Tells the processor that this thread is spinning.
inline void pause_briefly() {
#if FERRY_DETAIL_DEVICE_PASS || FERRY_DETAIL_SYCL_DEVICE_CODE
#elif defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ __volatile__("isb");
#endif
}

}  // namespace ferry::detail
