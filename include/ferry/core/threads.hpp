// Parallel loops on the host: OpenMP where the program has it, else one thread.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <ferry/core/index.hpp>
#include <ferry/core/openmp.hpp>

namespace ferry::detail {

// Runs equal shares of [0, count), one for each thread.
void share_equally(index_t count, span_work work);

// Runs [0, count) in chunks, which are handed out in order as threads come free.
void share_in_chunks(index_t count, index_t chunk, span_work work);

// Calls f(task) for each task in [0, count), likewise.
template <class F>
void parallel_tasks(index_t count, const F& f) {
  const auto one = [&f](index_t task, index_t /*next*/) { f(task); };
  share_in_chunks(count, 1, as_span_work(one, false));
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

#if FERRY_DETAIL_DEFINES_COMPILED

[[gnu::noinline]] FERRY_DETAIL_COMPILED void share_equally(index_t count, span_work work) {
  const int shares = count > 1 ? thread_limit() : 1;
  if (shares == 1) return work(0, count);
  first_failure failure;
  openmp_run({work, count, &failure, shares});
  if (failure.failed) std::rethrow_exception(failure.error);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void share_in_chunks(index_t count, index_t chunk,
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
  share_equally(chunks, as_span_work(take_chunks, false));
}

FERRY_DETAIL_COMPILED void copy_bytes(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t parallel_from = std::size_t{1} << 20;
  const auto copy_share = [=](index_t first, index_t last) {
    std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first,
                static_cast<std::size_t>(last - first));
  };
  if (bytes >= parallel_from) {
    share_equally(static_cast<index_t>(bytes), as_span_work(copy_share, false));
  } else if (bytes > 0) {
    std::memcpy(to, from, bytes);
  }
}

#endif  // FERRY_DETAIL_DEFINES_COMPILED

}  // namespace ferry::detail
