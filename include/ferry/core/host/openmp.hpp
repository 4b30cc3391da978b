// All of Ferry's use of OpenMP. A program's files may differ in whether they have it: those that do
// define these functions, and the others use them if the program has any that does.
#pragma once

#include <ferry/core/host/erased_loop.hpp>

#if defined(_OPENMP)
#include <omp.h>
#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif
#endif

namespace ferry::detail {

#if defined(_OPENMP)

// After fork, libgomp would wait for ever for the threads that the forking thread used to lead.
inline thread_local bool has_lost_its_team = false;

#if !defined(KMP_VERSION_MAJOR)
inline void note_fork() {
#if __has_include(<sys/single_threaded.h>)
  if (__libc_single_threaded != 0) return;
#endif
  has_lost_its_team = true;
}

inline const int watches_for_fork = pthread_atfork(nullptr, nullptr, note_fork);
#endif

[[gnu::used]] inline int openmp_thread_limit() {
  return has_lost_its_team ? 1 : omp_get_max_threads();
}

// This never calls omp_get_thread_num: in a program with two OpenMP runtimes, the wrong one might
// answer.
[[gnu::used]] inline void openmp_run(static_schedule work) {
  // OpenMP passes a struct to threads by address but scalars by value, so `work` is taken apart.
  const void* const state = work.work.state;
  const span_function call = work.work.call;
  const bool is_kernel = work.work.is_kernel;
  const index_t count = work.count;
  first_failure* const failure = work.failure;
  const int parts = work.parts;
#pragma omp parallel for schedule(static, 1) \
    firstprivate(state, call, is_kernel, count, failure, parts)
  for (int part = 0; part < parts; ++part) {
    static_schedule{{state, call, is_kernel}, count, failure, parts}.run(part);
  }
}

inline int thread_limit() { return openmp_thread_limit(); }

#else

[[gnu::weak]] int openmp_thread_limit();
[[gnu::weak]] void openmp_run(static_schedule work);

inline int thread_limit() {
  return openmp_thread_limit != nullptr && openmp_run != nullptr ? openmp_thread_limit() : 1;
}

#endif

}  // namespace ferry::detail
