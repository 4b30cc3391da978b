// What kernel code on the host needs to know about the launch that its thread is running.
#pragma once

#include <pthread.h>
#include <ferry/core/host/append_buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/host/process.hpp>
#include <ferry/core/types/errors.hpp>

// Keeps statements of a FERRY_FN function only where it runs on the host.
#if FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_ON_HOST(...)
#else
#define FERRY_DETAIL_ON_HOST(...) FERRY_DETAIL_OFF_SYCL_DEVICE(__VA_ARGS__)
#endif

namespace ferry::detail {

namespace checked {
class runner;
}
struct fault_catcher;

// The back end that runs the launch sets these, and restores them afterwards.
struct launch_hooks {
  // Reports a fault, and does not return. `object` is the view or container at fault, or null.
  void (*on_fault)(const char* cause, const void* object);
  // Called before each atomic operation. `writes` is false for a load.
  void (*on_atomic)(const void* address, std::size_t bytes, bool writes);
  fault_catcher* catcher;
  checked::runner* runner;
  bool repeating;  // the launch runs once more, to compare the results. `print` is then silent
  // Like on_fault, but it returns and every item goes on.
  void (*on_overflow)(const char* cause) = nullptr;
};

struct hooks_and_buffers : launch_hooks {
  static constexpr int buffers = 4;
  append_buffer appending[buffers] = {};  // here, where push_back reaches them with one load
};

// Remembers the host memory behind the last few views that view_of gave this thread. A lambda's
// captures cannot be reflected, so this is how such a view is recognised among its bytes.
class host_views {
 public:
  void note(const void* data, std::size_t bytes) {
    recent_[next_++ % capacity] = {reinterpret_cast<std::uintptr_t>(data), bytes};
  }

  bool cover(std::uintptr_t address) const {
    for (const byte_span& view : recent_) {
      if (address - view.first < view.bytes) return true;
    }
    return false;
  }

 private:
  struct byte_span {
    std::uintptr_t first;
    std::size_t bytes;
  };

  static constexpr std::size_t capacity = 64;
  byte_span recent_[capacity];
  std::size_t next_;
};

struct thread_state {
  hooks_and_buffers hooks;
  host_views views;
  unsigned counter;  // which of a hash map's counters this thread tries first
  bool is_timed;     // a kernel_timer is running
  std::uint64_t number;
};

// Each library has its own thread-local variables, and a kernel may span libraries. The first one
// to ask on a thread lends its variable to all.
thread_state* find_thread_state();

inline thread_state& this_thread() {
  static thread_local thread_state* known = nullptr;
  if (known == nullptr) known = find_thread_state();
  return *known;
}

// A number for this thread. It is never 0 and, unlike a thread's id, is never reused.
inline std::uint64_t thread_number() { return this_thread().number; }

// Buffers are in use only if a kernel launches another, and copying them would slow every launch.
class hooks_scope {
 public:
  [[gnu::always_inline]] explicit hooks_scope(const launch_hooks& inner) {
    static_cast<launch_hooks&>(hooks_) = inner;
    for (int k = 0; k < hooks_and_buffers::buffers && hooks_.appending[k].wanted != nullptr; ++k) {
      outer_buffers_[k] = hooks_.appending[k];
      hooks_.appending[k] = {};
    }
  }
  hooks_scope(const hooks_scope&) = delete;
  hooks_scope& operator=(const hooks_scope&) = delete;
  ~hooks_scope() {
    static_cast<launch_hooks&>(hooks_) = outer_;
    for (int k = 0; k < hooks_and_buffers::buffers; ++k) {
      if (hooks_.appending[k].wanted != nullptr) hooks_.appending[k] = {};
      if (outer_buffers_[k].wanted != nullptr) hooks_.appending[k] = outer_buffers_[k];
    }
  }

 private:
  hooks_and_buffers& hooks_ = this_thread().hooks;
  const launch_hooks outer_ = static_cast<const launch_hooks&>(hooks_);
  append_buffer outer_buffers_[hooks_and_buffers::buffers];
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/host/thread_state_impl.hpp>
#endif
