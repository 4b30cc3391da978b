// Parallel loops on the host: OpenMP where the program has it, else Ferry's own pool of threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <ferry/core/host/openmp.hpp>
#include <ferry/core/types/index.hpp>

namespace ferry::detail {

// The most threads that a loop gets, with the calling one.
int thread_limit();

void choose_thread_count(int count);

// Cuts [0, count) into equal parts, and runs one on each thread.
void parallel_for_static(index_t count, span_work work);

// Runs [0, count) in chunks, which are handed out in order as threads come free.
void parallel_for_dynamic(index_t count, index_t chunk, span_work work);

// Calls f(task) for each task in [0, count). Tasks are handed out in order as threads come free.
template <class F>
void parallel_tasks(index_t count, const F& f) {
  const auto one = [&f](index_t task, index_t /*next*/) { f(task); };
  parallel_for_dynamic(count, 1, as_span_work(one, false));
}

// A call to memcpy costs more than a short row does. Two copies of a fixed size, which may overlap,
// cover each range of lengths.
inline void copy_few_bytes(std::byte* to, const void* source, std::size_t bytes) {
  const auto* from = static_cast<const std::byte*>(source);
  const auto both_ends = [&](auto size) {
    std::memcpy(to, from, size);
    std::memcpy(to + bytes - size, from + bytes - size, size);
  };
  if (bytes - 16 <= 16) {
    both_ends(std::integral_constant<std::size_t, 16>{});
  } else if (bytes - 8 < 8) {
    both_ends(std::integral_constant<std::size_t, 8>{});
  } else if (bytes - 4 < 4) {
    both_ends(std::integral_constant<std::size_t, 4>{});
  } else if (bytes > 0) {
    std::memcpy(to, from, bytes);
  }
}

// memcpy, on all threads when that pays.
void copy_bytes(void* to, const void* from, std::size_t bytes);

}  // namespace ferry::detail

namespace ferry {

/// The number of threads that share a launch on the CPU. Throws `error` if FERRY_NUM_THREADS
/// decides it and is not a valid count.
inline int cpu_threads() { return detail::thread_limit(); }

/// Sets that number for the whole process, with or without OpenMP. 0 restores the default, which is
/// FERRY_NUM_THREADS, or else OpenMP's number, or else one for each core that the process may use.
/// Throws `error` if `count` is negative or above 4096.
inline void set_cpu_threads(int count) { detail::choose_thread_count(count); }

}  // namespace ferry

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/host/threads_impl.hpp>
#endif
