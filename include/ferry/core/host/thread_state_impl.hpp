// Finds the calling thread's state, which all of a process's libraries share.
#pragma once

#include <ferry/core/host/thread_state.hpp>

namespace ferry::detail {

struct thread_state_key {
  static constexpr const char* process_name = "thread state";
  pthread_key_t key{};
  std::uint64_t threads = 0;

  thread_state_key() {
    if (pthread_key_create(&key, nullptr) != 0) throw error("the process has no thread keys left");
  }
};

[[gnu::noinline]] FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED thread_state* find_thread_state() {
  static thread_local thread_state own{};
  auto& [key, threads] = process_wide<thread_state_key>();
  if (void* const shared = pthread_getspecific(key)) return static_cast<thread_state*>(shared);
  own.number = __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
  pthread_setspecific(key, &own);
  return &own;
}

}  // namespace ferry::detail
