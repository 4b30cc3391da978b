// Divides a loop, or a large copy, among the threads.
#pragma once

#include <ferry/core/host/threads.hpp>

namespace ferry::detail {

[[gnu::noinline]] FERRY_DETAIL_COMPILED void parallel_for_static(index_t count, span_work work) {
  const int parts = count > 1 ? thread_limit() : 1;
  if (parts == 1) return work(0, count);
  first_failure failure;
  openmp_run({work, count, &failure, parts});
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
