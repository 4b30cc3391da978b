// Divides a loop, or a large copy, among the threads.
#pragma once

#include <cstdlib>
#include <ferry/core/host/thread_pool.hpp>
#include <ferry/core/host/threads.hpp>

namespace ferry::detail {

inline constexpr int most_cpu_threads = 4096;

// Returns FERRY_NUM_THREADS, or 0 if it is not set.
[[gnu::noinline]] FERRY_DETAIL_RARE inline int thread_count_in_environment() {
  const char* const text = std::getenv("FERRY_NUM_THREADS");
  if (text == nullptr) return 0;
  char* end = nullptr;
  const long count = std::strtol(text, &end, 10);
  if (*end == '\0' && count >= 0 && count <= most_cpu_threads) return static_cast<int>(count);
  throw error(join({"FERRY_NUM_THREADS is \"", text, "\". It takes 0 to ", most_cpu_threads}));
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED int thread_limit() {
  thread_choice& choice = process_wide<thread_choice>();
  int chosen = choice.count;
  if (chosen == thread_choice::ask_environment) {
    const int asked = thread_count_in_environment();
    if (choice.count.compare_exchange_strong(chosen, asked)) chosen = asked;
  }
  const openmp_calls* const openmp = choice.openmp;
  return openmp != nullptr ? openmp->thread_limit(chosen)
                           : process_wide<thread_pool>().thread_limit(chosen);
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void choose_thread_count(int count) {
  if (count < 0 || count > most_cpu_threads) {
    throw error(join({"set_cpu_threads got ", count, ". It takes 0 to ", most_cpu_threads}));
  }
  process_wide<thread_choice>().count = count > 0 ? count : thread_choice::ask_environment;
  process_wide<thread_pool>().forget_limits();
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void parallel_for_static(index_t count, span_work work) {
  const int parts = count > 1 ? thread_limit() : 1;
  if (parts == 1) return work(0, count);
  first_failure failure;
  const static_schedule schedule{work, count, &failure, parts};
  const openmp_calls* const openmp = process_wide<thread_choice>().openmp;
  openmp != nullptr ? openmp->run(schedule) : process_wide<thread_pool>().run(schedule);
  if (failure.failed) std::rethrow_exception(failure.error);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void parallel_for_dynamic(index_t count, index_t chunk,
                                                                  span_work work) {
  const index_t chunks = ceil_div(count, chunk);
  std::atomic<index_t> next{0};
  const auto take_chunks = [&](index_t /*first*/, index_t /*last*/) {
    std::exception_ptr overflow;
    for (index_t taken = next++; taken < chunks; taken = next++) {
      try {
        work(taken * chunk, taken + 1 == chunks ? count : (taken + 1) * chunk);
      } catch (const overflow_fault&) {
        overflow = std::current_exception();
      } catch (...) {
        next = chunks;
        throw;
      }
    }
    if (overflow) std::rethrow_exception(overflow);
  };
  parallel_for_static(chunks, as_span_work(take_chunks, false));
}

FERRY_DETAIL_COMPILED void copy_bytes(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t parallel_from = std::size_t{1} << 20;
  const auto copy_part = [=](index_t first, index_t last) {
    std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first,
                static_cast<std::size_t>(last - first));
  };
  if (bytes >= parallel_from) {
    parallel_for_static(static_cast<index_t>(bytes), as_span_work(copy_part, false));
  } else if (bytes > 0) {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace ferry::detail
