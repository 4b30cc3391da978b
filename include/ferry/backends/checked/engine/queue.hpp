// The checked back end's in-order queue. As on a GPU, work may stay in it until something waits.
#pragma once

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ferry/backends/checked/engine/captures.hpp>
#include <ferry/backends/checked/engine/launch_checker.hpp>
#include <ferry/backends/checked/engine/pending_faults.hpp>
#include <mutex>
#include <new>
#include <string>
#include <utility>

namespace ferry::detail::checked {

// One lock guards it all, and whichever thread waits does the work.
class queue {
 public:
  static constexpr const char* process_name = "checked queue";

  // A call from a kernel is a fault. It would also deadlock, as that thread holds the lock.
  FERRY_DETAIL_RARE static queue& instance() {
    if (runner* const running = current_runner()) {
      running->fail({fault::kind::stated,
                     "it calls an algorithm, a launch or a transfer, which a GPU's kernel cannot. "
                     "Write a loop, or call it on the host"});
    }
    return process_wide<queue>();
  }

  FERRY_DETAIL_RARE queue() {
    tasks_.reserve(most_tasks);
    std::atexit([] { process_wide<queue>().finish_at_exit(); });
  }

  FERRY_DETAIL_RARE void* allocate(std::size_t bytes, std::size_t alignment) {
    const std::lock_guard lock(mutex_);
    for (int attempt = 0;; ++attempt) {
      try {
        return memory_.allocate(bytes, alignment);
      } catch (const std::exception&) {
        if (attempt == 1) {
          throw out_of_memory(join({"cannot allocate ", bytes, " bytes on checked"}));
        }
      }
      drain();
      memory_.forget_freed();
    }
  }

  FERRY_DETAIL_RARE void release(void* data, std::size_t bytes) noexcept {
    const std::lock_guard lock(mutex_);
    if (tasks_.empty()) return memory_.release(data);
    add({nullptr, data, nullptr, 0, {}}, bytes);
  }

  FERRY_DETAIL_RARE void upload(void* to, const void* from, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes > most_staged_bytes) drain();
    if (tasks_.empty()) return transfer(to, from, bytes, thread_number());
    host_buffer staged(bytes);
    const void* const source = std::memcpy(staged.data(), from, bytes);
    add({nullptr, to, source, bytes, std::move(staged)}, bytes);
  }

  FERRY_DETAIL_RARE void copy(void* to, const void* from, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    add({nullptr, to, from, bytes, {}}, 0);
  }

  FERRY_DETAIL_RARE void download(void* to, const void* from, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    drain();
    throw_fault();
    transfer(to, from, bytes, thread_number());
    throw_fault();
  }

  FERRY_DETAIL_RARE void wait() {
    const std::lock_guard lock(mutex_);
    drain();
    throw_fault();
  }

  void add_redzone(void* first, std::size_t bytes, std::string_view skipped) {
    const std::lock_guard lock(mutex_);
    allocation& block = *memory_.around(first);
    block.redzones.push_back({block.offset_of(first), bytes, skipped});
  }

  FERRY_DETAIL_RARE void forget_freed() {
    const std::lock_guard lock(mutex_);
    drain();
    memory_.forget_freed();
  }

  // Takes ownership of `work`. Captures are checked now, while what they point at still exists.
  FERRY_DETAIL_RARE void submit(launch* work, const capture_list& captures) noexcept {
    const std::lock_guard lock(mutex_);
    work->captures_host_memory = checked::points_to_host(captures, memory_);
    try {
      growable<argument> arguments;
      work->list_arguments(arguments, nullptr);
      for (const argument& each : arguments) {
        if (work->hides_host_memory != nullptr || each.object == nullptr) continue;
        work->hides_host_memory = hidden_pointer_finder::find(each.object, *each.type, memory_);
      }
    } catch (const std::exception&) {
      exhausted_ = true;
    }
    add({work, nullptr, nullptr, 0, {}}, work->job_bytes);
  }

  FERRY_DETAIL_RARE bool points_to_host(const capture_list& captures) {
    const std::lock_guard lock(mutex_);
    return checked::points_to_host(captures, memory_);
  }

 private:
  // A task is a launch if it has `work`, a copy if it has `from`, and else the release of `to`.
  struct task {
    launch* work;  // deleted when it has run
    void* to;
    const void* from;
    std::size_t bytes;
    host_buffer staged;
    std::uint64_t thread = 0;  // the thread that queued the task
  };

  static constexpr std::size_t most_tasks = 256;
  static constexpr std::size_t most_held_bytes = std::size_t{64} << 20;
  static constexpr std::size_t most_staged_bytes = std::size_t{1} << 20;

  // Never allocates, since the constructor reserved room for `most_tasks`.
  FERRY_DETAIL_RARE void add(task next, std::size_t held_bytes) noexcept {
    tasks_.push_reserved(std::move(next)).thread = thread_number();
    held_bytes_ += held_bytes;
    if (tasks_.size() == most_tasks || held_bytes_ > most_held_bytes) drain();
  }

  // Runs all tasks. As on the CPU, a thread's launches after a fault are skipped, but not copies.
  FERRY_DETAIL_RARE void drain() noexcept {
    for (const task& next : tasks_) {
      try {
        if (next.work != nullptr) {
          if (!faults_.stops_launch_of(next.thread))
            faults_.add(next.thread, launch_checker(*next.work, memory_).check());
        } else if (next.from != nullptr) {
          transfer(next.to, next.from, next.bytes, next.thread);
        } else {
          memory_.release(next.to);
        }
      } catch (const std::exception&) {
        exhausted_ = true;
      }
      delete next.work;
    }
    tasks_.clear();
    held_bytes_ = 0;
  }

  FERRY_DETAIL_RARE void throw_fault() {
    const bool exhausted = std::exchange(exhausted_, false);
    if (const std::string fault = faults_.take(); !fault.empty()) throw kernel_fault(fault);
    if (exhausted) throw out_of_memory("the host has too little memory to check a launch");
  }

  // Copies bytes, of which either end may be host memory. A copy of unset bytes is unset.
  FERRY_DETAIL_RARE void transfer(void* to, const void* from, std::size_t bytes,
                                  std::uint64_t thread) {
    allocation* const target = memory_.around(to);
    const allocation* const source = memory_.around(from);
    for (const void* end : {static_cast<const void*>(to), from}) {
      const char* objection = memory_.objection(end, bytes);
      if (objection == nullptr || memory_.around(end) == nullptr) continue;
      return faults_.add(thread, join({"an array that is copied ", objection}));
    }
    std::memmove(to, from, bytes);
    if (target == nullptr) return;
    const bool all_set = source == nullptr || source->unset.empty();
    target->assign_unset(target->offset_of(to), bytes,
                         all_set ? nullptr : &source->unset[source->offset_of(from)]);
  }

  // Runs what is still queued, or a program that never waits would pass with its kernels unrun.
  FERRY_DETAIL_RARE void finish_at_exit() {
    if (current_runner() != nullptr) return name_fatal_kernel(current_runner()->work.name);
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock.owns_lock()) return;
    drain();
    const std::string fault = faults_.first_not_thrown();
    if (fault.empty()) return;
    std::fprintf(stderr, "ferry: nothing waited for this fault: %s\n", fault.c_str());
  }

  std::mutex mutex_;
  heap memory_;
  growable<task> tasks_;
  std::size_t held_bytes_ = 0;
  pending_faults faults_;
  bool exhausted_ = false;
};

}  // namespace ferry::detail::checked
