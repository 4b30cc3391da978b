// Turns a fault in kernel code on a CPU thread into an exception. The fault gets here by longjmp,
// because an exception could not leave a user's noexcept function.
#pragma once

#include <ferry/core/host/append_buffer.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/core/system/jump.hpp>
#include <ferry/core/types/errors.hpp>

namespace ferry::detail {

// Owns memory for a running kernel, which cannot own any, since a fault skips its destructors.
class kernel_memory {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) {
    return lent_.push_back(host_buffer(bytes, alignment)).data();
  }

  void take_back(const void* data) {
    for (host_buffer& buffer : lent_) {
      if (buffer.data() != data) continue;
      buffer = std::move(lent_.back());
      return lent_.pop_back();
    }
  }

 private:
  growable<host_buffer> lent_;
};

using span_function = void (*)(const void* state, index_t first, index_t last);

// A list or a hash map was full. Unlike other faults, it is thrown after all the items have run.
class FERRY_DETAIL_EXPORTED overflow_fault : public kernel_fault {
 public:
  using kernel_fault::kernel_fault;
};

struct fault_catcher {
  std::jmp_buf point;
  const char* cause = nullptr;
  const char* overflow = nullptr;
  kernel_memory memory;

  static void note_overflow(const char* cause) { this_thread().hooks.catcher->overflow = cause; }

  // Returns the list's buffer, with room for an element, or null if other lists hold all buffers.
  append_buffer* buffer_for(index_t* wanted, void* elements, index_t capacity, std::size_t size);

  [[noreturn]] static void jump_back(const char* cause, const void* /*object*/) {
    fault_catcher& self = *this_thread().hooks.catcher;
    self.cause = cause;
    FERRY_DETAIL_JUMP(self.point);
  }

  [[gnu::noinline]] void run(span_function call, const void* state, index_t first, index_t last) {
    if (FERRY_DETAIL_SET_JUMP(point) == 0) call(state, first, last);
  }
};

void run_kernel_code(span_function call, const void* state, index_t first, index_t last);

template <class F>
void run_kernel_code(const F& f) {
  run_kernel_code([](const void* state, index_t, index_t) { (*static_cast<const F*>(state))(); },
                  &f, 0, 0);
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/host/fault_catcher_impl.hpp>
#endif
