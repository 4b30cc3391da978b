// The threads that run parallel loops in a process with no OpenMP.
//
// The pool is never destroyed and its threads are never joined, so a loop may run at any point of
// the process's exit. A loop waits only for parts that have begun, and runs the others itself.
#pragma once

#include <atomic>
#include <ferry/core/compiler/fence.hpp>
#include <ferry/core/host/erased_loop.hpp>
#include <ferry/core/system/clock.hpp>
#include <ferry/core/system/threads.hpp>
#include <new>

namespace ferry::detail {

// One thread of the pool, and the part of a loop that it has been offered.
class pool_worker {
 public:
  // The thread may be asleep, so a fence and `wake` must follow.
  void offer(const static_schedule& work, int part) {
    work_ = work;
    part_ = part;
    stage_.store(offered, std::memory_order_release);
  }

  [[gnu::noinline]] void wake() {
    if (sleepers_ == 0) return;
    pthread_mutex_lock(&mutex_);
    pthread_mutex_unlock(&mutex_);
    pthread_cond_broadcast(&changed_);
  }

  // Runs the offered part on the calling thread, unless another thread has begun it.
  [[gnu::noinline]] void run_if_offered() {
    int expected = offered;
    if (stage_ != offered || !stage_.compare_exchange_strong(expected, running)) return;
    work_.run(part_);
    stage_ = idle;
    wake();
  }

  void wait_until_idle() { wait_for(idle); }

  static void* serve(void* worker) {
    use_all_cores();
    for (auto& self = *static_cast<pool_worker*>(worker);; self.run_if_offered()) {
      self.wait_for(offered);
    }
  }

 private:
  enum : int { idle, offered, running };
  static constexpr std::int64_t spin_nanoseconds = 2'000'000;

  // A thread spins again after each wake-up, even if it came too late for the part, since more
  // loops are likely to follow.
  [[gnu::noinline]] void wait_for(int stage) {
    while (!spin_for(stage)) {
      pthread_mutex_lock(&mutex_);
      ++sleepers_;
      if (stage_ != stage) pthread_cond_wait(&changed_, &mutex_);
      --sleepers_;
      pthread_mutex_unlock(&mutex_);
    }
  }

  // Yields now and then, in case the thread that it waits for needs this core.
  bool spin_for(int stage) const {
    for (std::int64_t end = 0;; sched_yield()) {
      for (int spin = 0; spin < 512; ++spin) {
        if (stage_ == stage) return true;
        pause_briefly();
      }
      const std::int64_t now = clock_nanoseconds();
      if (end == 0) end = now + spin_nanoseconds;
      if (now >= end) return false;
    }
  }

  // All that changes with each loop lies in one cache line. Some processors move lines in pairs.
  alignas(2 * cache_line) std::atomic<int> stage_{idle};
  int part_ = 0;
  static_schedule work_{};

  alignas(2 * cache_line) std::atomic<int> sleepers_{0};
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed_ = PTHREAD_COND_INITIALIZER;

 public:
  pool_worker* next = nullptr;
};

class thread_pool {
 public:
  static constexpr const char* process_name = "thread pool";

  // A forked child has none of the threads, and starts its own.
  FERRY_DETAIL_RARE thread_pool() {
    static thread_pool* only = nullptr;
    only = this;
    call_in_forked_child([] {
      only->first_ = nullptr;
      only->is_busy_ = false;
      only->forget_limits();
    });
  }

  // The threads that a loop gets, with the caller's. A `chosen` count of 0 asks for one on each
  // core.
  int thread_limit(int chosen) {
    int wanted = chosen > 0 ? chosen : cores_.load();
    if (wanted == 0) cores_ = wanted = count_cores();
    const int most = most_threads_;
    return most > 0 && most < wanted ? most : wanted;
  }

  void forget_limits() { cores_ = most_threads_ = 0; }

  // One loop has the workers at a time. A loop inside it, or on another thread, runs its parts
  // itself until they come free.
  void run(const static_schedule& work) {
    const int parts = work.count < work.parts ? static_cast<int>(work.count) : work.parts;
    int part = 0;
    while (part < parts && (is_busy_ || is_busy_.exchange(true))) work.run(part++);
    if (part == parts) return;

    const int own = part++;
    pool_worker** link = &first_;
    for (; part < parts && (*link != nullptr || add_worker(*link, part - own)); ++part) {
      (*link)->offer(work, part);
      link = &(*link)->next;
    }
    const pool_worker* const end = *link;
    fence_on_host();
    for (pool_worker* each = first_; each != end; each = each->next) each->wake();
    work.run(own);
    while (part < parts) work.run(part++);
    for (pool_worker* each = first_; each != end; each = each->next) each->run_if_offered();
    for (pool_worker* each = first_; each != end; each = each->next) each->wait_until_idle();
    is_busy_.store(false, std::memory_order_release);
  }

 private:
  // If the system refuses a thread, later loops make do with the `threads` that there are.
  [[gnu::noinline]] FERRY_DETAIL_RARE bool add_worker(pool_worker*& link, int threads) {
    auto* const added = new (std::nothrow) pool_worker;
    if (added != nullptr && start_thread(serve_, added)) {
      link = added;
      return true;
    }
    delete added;
    most_threads_ = threads;
    return false;
  }

  // The threads run the code of the library that made the pool, which stays loaded.
  void* (*serve_)(void*) = pool_worker::serve;
  pool_worker* first_ = nullptr;
  std::atomic<bool> is_busy_{false};
  std::atomic<int> cores_{0};         // 0 until they have been counted
  std::atomic<int> most_threads_{0};  // 0 until a thread has failed to start
};

}  // namespace ferry::detail
