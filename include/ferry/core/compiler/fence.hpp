// A memory fence on the host, in a form that ThreadSanitizer can follow.
#pragma once

#if defined(__SANITIZE_THREAD__)
#define FERRY_DETAIL_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define FERRY_DETAIL_THREAD_SANITIZER
#endif
#endif

namespace ferry::detail {

inline void fence_on_host() {
#if defined(FERRY_DETAIL_THREAD_SANITIZER)
  // The sanitizer ignores fences. Updates of one word order the threads that make them just as
  // well.
  static unsigned word = 0;
  __atomic_fetch_add(&word, 1U, __ATOMIC_SEQ_CST);
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

}  // namespace ferry::detail
