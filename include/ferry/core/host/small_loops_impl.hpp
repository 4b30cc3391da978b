// Times loops, and runs each on one thread or on all.
#pragma once

#include <cstdint>
#include <ferry/core/host/small_loops.hpp>
#include <ferry/core/system/clock.hpp>

namespace ferry::detail {

// Nanoseconds, within a factor of two. The processor's counter is far cheaper than the system's.
inline std::int64_t rough_time() {
#if defined(__x86_64__) && !FERRY_DETAIL_DEVICE_PASS && !FERRY_DETAIL_SYCL_DEVICE_CODE
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc() / 3);
#else
  return clock_nanoseconds();
#endif
}

// The result is positive, even if the clock is coarse or differs between cores.
inline float time_since(std::int64_t start) {
  const std::int64_t passed = rough_time() - start;
  return passed > 0 ? static_cast<float>(passed) : 1;
}

// A table spares each kernel a variable of its own. A body that is pushed out is timed afresh.
inline loop_costs& costs_of(span_function body) {
  struct entry {
    span_function body = nullptr;
    loop_costs costs;
  };
  static thread_local entry table[256];
  const std::uint64_t home = reinterpret_cast<std::uintptr_t>(body) * 0x9e3779b97f4a7c15 >> 56;
  entry* chosen = &table[home];
  for (std::uint64_t k = 0; k < 8; ++k) {
    entry& next = table[(home + k) % 256];
    if (next.body == body) return next.costs;
    if (next.body != nullptr) continue;
    chosen = &next;
    break;
  }
  *chosen = {body, {}};
  return chosen->costs;
}

inline void run_on_threads(index_t count, index_t chunk, span_work work) {
  chunk > 0 ? parallel_for_dynamic(count, chunk, work) : parallel_for_static(count, work);
}

// Runs [done, count) on the threads, and returns the sum of their times.
[[gnu::noinline]] inline float time_on_threads(index_t done, index_t count, index_t chunk,
                                               span_work work) {
  alignas(cache_line) std::atomic<std::int64_t> busy{1};
  const auto timed = [&busy, done, work](index_t first, index_t last) {
    const span_work own = work;
    const std::int64_t start = rough_time();
    own(done + first, done + last);
    busy.fetch_add(static_cast<std::int64_t>(time_since(start)), std::memory_order_relaxed);
  };
  run_on_threads(count - done, chunk, as_span_work(timed, false));
  return static_cast<float>(busy.load());
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void parallel_if_worthwhile(index_t count, index_t items,
                                                                    span_work work, index_t chunk) {
  const int threads = count > 1 ? thread_limit() : 1;
  if (threads == 1) return work(0, count);
  loop_costs& costs = costs_of(work.call);
  const bool alone = costs.suits_one_thread(items, threads);
  if (!alone && !costs.times_this_run()) return run_on_threads(count, chunk, work);
  const std::int64_t start = rough_time();
  if (!alone) {
    const float busy = time_on_threads(0, count, chunk, work);
    return costs.note_threaded(items, threads, time_since(start), busy);
  }
  // The body may cost more than it did, so a quarter of one thread's share goes first. If that
  // alone outlasts a wake-up, the threads get the rest. Whole vectors keep the rest aligned.
  const index_t quarter = ceil_div(count, index_t{4} * threads);
  const index_t trial = count < 64 ? quarter : ceil_div(quarter, 16) * 16;
  float took = 0;
  float busy = 0;
  const auto try_alone = [&](index_t /*first*/, index_t /*last*/) {
    work.call(work.state, 0, trial);
    took = time_since(start);
    if (took > costs.waking()) {
      busy = time_on_threads(trial, count, chunk, work);
    } else {
      work.call(work.state, trial, count);
      took = time_since(start);
    }
  };
  as_span_work(try_alone, work.is_kernel)(0, count);
  costs.note_alone(items, took, busy);
}

}  // namespace ferry::detail
