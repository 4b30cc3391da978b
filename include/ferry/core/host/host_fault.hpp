// How kernel code that runs on the host reports a fault.
#pragma once

#include <ferry/core/host/thread_state.hpp>
#include <ferry/core/types/errors.hpp>

namespace ferry::detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void raise_host_fault(const char* cause,
                                                                    const void* object) {
  if (const auto handler = this_thread().hooks.on_fault) handler(cause, object);
  throw kernel_fault(cause);
}

// Reports a full list or hash map. The item goes on, and the launch or the next wait throws.
[[gnu::cold, gnu::noinline]] inline void note_host_overflow(const char* cause) {
  const auto handler = this_thread().hooks.on_overflow;
  if (handler == nullptr) throw kernel_fault(cause);
  handler(cause);
}

}  // namespace ferry::detail
