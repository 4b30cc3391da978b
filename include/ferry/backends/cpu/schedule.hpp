// How the CPU's threads share out the items, tiles or groups of a launch.
#pragma once

#include <ferry/core/backend/backend.hpp>
#include <ferry/core/host/small_loops.hpp>
#include <ferry/core/simd/hot_loops.hpp>
#include <type_traits>

namespace ferry::detail {

// A private copy of a job cannot be changed by the kernel's stores, so its pointers and sizes stay
// in registers. A job too large for that is used where it is.
inline constexpr std::size_t most_copied_bytes = 1024;
template <class Job>
using loop_copy = std::conditional_t<sizeof(Job) <= most_copied_bytes, const Job, const Job&>;

// A job may have per-thread state, which `enter_thread` sets up in the thread's own copy of it.
template <class Job>
concept enters_threads = requires(Job& job) { job.enter_thread(); };

template <class Job>
[[gnu::always_inline]] inline const Job& for_this_thread(const Job& shared) {
  return shared;
}

template <enters_threads Job>
Job for_this_thread(const Job& shared) {
  Job own = shared;
  own.enter_thread();
  return own;
}

// Threads get equal shares, or with `dynamic` take `chunk` units at a time as they come free. A
// `chunk` of 0 picks a size that is small enough to even out the load, and large enough that taking
// one costs little. Work that is too little to wake the threads for stays on this one, unless a
// chunk is given. If the units' size differs from call to call, `items` counts what they all hold.
inline void share_out(index_t count, bool dynamic, index_t chunk, span_work work,
                      index_t items = 0) {
  constexpr index_t chunks_per_thread = 64;
  if (dynamic && chunk > 0) return parallel_for_dynamic(count, chunk, work);
  parallel_if_worthwhile(count, items > 0 ? items : count, work,
                         dynamic ? ceil_div(count, chunks_per_thread * thread_limit()) : 0);
}

// Calls f(first, last), which is kernel code, on spans that cover [0, count).
template <class F>
void share_out(index_t count, bool dynamic, index_t chunk, const F& f, index_t items = 0) {
  share_out(count, dynamic, chunk, as_span_work(f, true), items);
}

template <class Job>
FERRY_DETAIL_LOOP_INLINE void run_each_item(const Job& shared_job, index_t first, index_t last) {
  loop_copy<Job> job = for_this_thread(shared_job);
  FERRY_DETAIL_ITEM_LOOP
  for (index_t i = first; i < last; ++i) job.on_host(i);
}

template <class Job>
void run_items(const void* job, index_t first, index_t last) {
  run_at_full_width<run_each_item<Job>>(*static_cast<const Job*>(job), first, last);
}

}  // namespace ferry::detail
