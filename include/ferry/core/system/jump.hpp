// setjmp and longjmp, made to act alike on every system: a jump is quick and unwinds nothing.
#pragma once

#include <csetjmp>

// Marks the place to which FERRY_DETAIL_JUMP returns. A signal handler must not make that jump.
#if defined(__APPLE__)
// There setjmp makes system calls to save the state of the signals, which would slow each launch.
#define FERRY_DETAIL_SET_JUMP(point) _setjmp(point)
#define FERRY_DETAIL_JUMP(point) _longjmp(point, 1)
#else
#define FERRY_DETAIL_SET_JUMP(point) setjmp(point)
#define FERRY_DETAIL_JUMP(point) ::ferry::detail::jump_from_anywhere(point)
#endif

namespace ferry::detail {

// Returns to a plain setjmp, from a signal handler too.
[[noreturn]] inline void jump_from_anywhere(std::jmp_buf& point) {
#if defined(_WIN32)
  // Windows unwinds up to the frame that the first word names, and fails on a crashed stack.
  __builtin_memset(&point, 0, sizeof(void*));
#endif
  std::longjmp(point, 1);
}

}  // namespace ferry::detail
