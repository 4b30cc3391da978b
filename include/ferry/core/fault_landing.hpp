// Turns a fault in kernel code on a CPU thread into an exception. The fault gets here by longjmp,
// because an exception could not leave a user's noexcept function.
#pragma once

#include <csetjmp>
#include <ferry/core/append_buffer.hpp>
#include <ferry/core/errors.hpp>
#include <ferry/core/growable.hpp>
#include <ferry/core/host_memory.hpp>
#include <ferry/core/thread_state.hpp>

namespace ferry::detail {

// Memory for a running kernel. It is kept outside, since a fault skips the kernel's destructors.
class lent_memory {
 public:
  void* lend(std::size_t bytes, std::size_t alignment) {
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

// A fault after which all the items have run.
class FERRY_DETAIL_EXPORTED overflow_fault : public kernel_fault {
 public:
  using kernel_fault::kernel_fault;
};

struct fault_landing {
  std::jmp_buf point;
  const char* cause = nullptr;
  const char* overflow = nullptr;
  lent_memory memory;

  static void note_overflow(const char* cause) { this_thread().hooks.landing->overflow = cause; }

  // That list's buffer, with room for an element. Null if other lists have them all.
  append_buffer* make_room(index_t* wanted, void* elements, index_t capacity, std::size_t size);

  [[noreturn]] static void land(const char* cause, const void* /*object*/) {
    fault_landing& self = *this_thread().hooks.landing;
    self.cause = cause;
    std::longjmp(self.point, 1);
  }

  [[gnu::noinline]] void run(span_function call, const void* state, index_t first, index_t last) {
    if (setjmp(point) == 0) call(state, first, last);
  }
};

void run_kernel_code(span_function call, const void* state, index_t first, index_t last);

template <class F>
void run_kernel_code(const F& f) {
  run_kernel_code([](const void* state, index_t, index_t) { (*static_cast<const F*>(state))(); },
                  &f, 0, 0);
}

#if FERRY_DETAIL_DEFINES_COMPILED

[[gnu::noinline]] FERRY_DETAIL_COMPILED void run_kernel_code(span_function call, const void* state,
                                                             index_t first, index_t last) {
  fault_landing landing;
  const hooks_scope scope(
      {fault_landing::land, nullptr, &landing, nullptr, false, fault_landing::note_overflow});
  const auto hand_over = [&] {
    for (append_buffer& buffer : this_thread().hooks.appending) {
      if (buffer.wanted == nullptr) return;
      if (!buffer.hand_over()) landing.overflow = list_is_full;
    }
  };
  try {
    landing.run(call, state, first, last);
  } catch (...) {
    hand_over();
    throw;
  }
  hand_over();
  if (landing.cause != nullptr) throw kernel_fault(landing.cause);
  if (landing.overflow != nullptr) throw overflow_fault(landing.overflow);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED append_buffer* fault_landing::make_room(index_t* wanted,
                                                                                void* elements,
                                                                                index_t capacity,
                                                                                std::size_t size) {
  for (append_buffer& buffer : this_thread().hooks.appending) {
    if (buffer.wanted == nullptr) {
      auto* const first = static_cast<std::byte*>(memory.lend(append_buffer::bytes, cache_line));
      std::byte* const end = first + append_buffer::bytes / size * size;
      return &(buffer = {wanted, first, end, first, elements, capacity, size});
    }
    if (buffer.wanted != wanted) continue;
    if (buffer.next == buffer.end && !buffer.hand_over()) overflow = list_is_full;
    return &buffer;
  }
  return nullptr;
}

#endif  // FERRY_DETAIL_DEFINES_COMPILED

}  // namespace ferry::detail
