// All of Ferry's use of OpenMP. A program's files may differ in whether they have it: the first one
// that does offers it to the whole process, as it is loaded.
#pragma once

#include <atomic>
#include <ferry/core/host/erased_loop.hpp>
#include <ferry/core/host/process.hpp>

#if defined(_OPENMP)
#include <omp.h>
#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif
#endif

namespace ferry::detail {

struct openmp_calls {
  int (*thread_limit)(int chosen);
  void (*run)(static_schedule work);
};

// Which threads the process's loops run on.
struct thread_choice {
  static constexpr const char* process_name = "thread choice";
  static constexpr int ask_environment = -1;

  std::atomic<const openmp_calls*> openmp{nullptr};  // null if no file has OpenMP
  std::atomic<int> count{ask_environment};           // 0 leaves it to OpenMP or to the pool
};

#if defined(_OPENMP)

// After fork, libgomp would wait for ever for the threads that the forking thread used to lead.
inline thread_local bool has_lost_its_team = false;

#if !defined(KMP_VERSION_MAJOR) && !defined(_WIN32)
inline void note_fork() {
#if __has_include(<sys/single_threaded.h>)
  if (__libc_single_threaded != 0) return;
#endif
  has_lost_its_team = true;
}

inline const int watches_for_fork = pthread_atfork(nullptr, nullptr, note_fork);
#endif

inline int openmp_thread_limit(int chosen) {
  return has_lost_its_team ? 1 : chosen > 0 ? chosen : omp_get_max_threads();
}

// This never calls omp_get_thread_num: in a program with two OpenMP runtimes, the wrong one might
// answer.
inline void openmp_run(static_schedule work) {
  // OpenMP passes a struct to threads by address but scalars by value, so `work` is taken apart.
  const void* const state = work.work.state;
  const span_function call = work.work.call;
  const bool is_kernel = work.work.is_kernel;
  const index_t count = work.count;
  first_failure* const failure = work.failure;
  const int parts = work.parts;
#pragma omp parallel for schedule(static, 1) num_threads(parts) \
    firstprivate(state, call, is_kernel, count, failure, parts)
  for (int part = 0; part < parts; ++part) {
    static_schedule{{state, call, is_kernel}, count, failure, parts}.run(part);
  }
}

// This is made through process_wide, which keeps the library with these functions loaded.
struct linked_openmp {
  static constexpr const char* process_name = "OpenMP";
  openmp_calls calls{openmp_thread_limit, openmp_run};
};

inline const openmp_calls* const offered_openmp = process_wide<thread_choice>().openmp =
    &process_wide<linked_openmp>().calls;

#endif

}  // namespace ferry::detail
