// A library for pool.cpp, built with and without OpenMP.
#include "meeting.hpp"

// Returns how many items ran inside one of OpenMP's regions, or -1 if the threads did not meet.
extern "C" __attribute__((visibility("default"))) int meet() {
  std::atomic<int> in_openmp{0};
  const bool met = all_threads_meet([&](ferry::index_t /*i*/) {
#if defined(_OPENMP)
    in_openmp += omp_in_parallel();
#endif
  });
  return met ? in_openmp.load() : -1;
}
