// Runs kernel code under a setjmp, and flushes its append buffers.
#pragma once

#include <ferry/core/host/fault_catcher.hpp>

namespace ferry::detail {

[[gnu::noinline]] FERRY_DETAIL_COMPILED void run_kernel_code(span_function call, const void* state,
                                                             index_t first, index_t last) {
  fault_catcher catcher;
  const hooks_scope scope(
      {fault_catcher::jump_back, nullptr, &catcher, nullptr, false, fault_catcher::note_overflow});
  const auto flush = [&] {
    for (append_buffer& buffer : this_thread().hooks.appending) {
      if (buffer.wanted == nullptr) return;
      if (!buffer.flush()) catcher.overflow = list_is_full;
    }
  };
  try {
    catcher.run(call, state, first, last);
  } catch (...) {
    flush();
    throw;
  }
  flush();
  if (catcher.cause != nullptr) throw kernel_fault(catcher.cause);
  if (catcher.overflow != nullptr) throw overflow_fault(catcher.overflow);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED append_buffer* fault_catcher::buffer_for(index_t* wanted,
                                                                                 void* elements,
                                                                                 index_t capacity,
                                                                                 std::size_t size) {
  for (append_buffer& buffer : this_thread().hooks.appending) {
    if (buffer.wanted == nullptr) {
      auto* const first =
          static_cast<std::byte*>(memory.allocate(append_buffer::bytes, cache_line));
      std::byte* const end = first + append_buffer::bytes / size * size;
      return &(buffer = {wanted, first, end, first, elements, capacity, size});
    }
    if (buffer.wanted != wanted) continue;
    if (buffer.next == buffer.end && !buffer.flush()) overflow = list_is_full;
    return &buffer;
  }
  return nullptr;
}

}  // namespace ferry::detail
