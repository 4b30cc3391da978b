// Hears of a crash before it ends the program: by signals, or on Windows by its exceptions.
#pragma once

#include <signal.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <ferry/core/compiler/compiled.hpp>
#include <span>

namespace ferry::detail {

// Is called on the thread that crashed, with SIGSEGV, SIGFPE, SIGILL or SIGABRT. It jumps away, or
// returns to leave the crash to the program's own handlers.
using crash_listener = void (*)(int signal, const void* address);

// The processor reports no address if it lies outside the range that memory can have.
inline const void* unknown_address() { return std::bit_cast<void*>(UINTPTR_MAX / 4); }

#if defined(_WIN32)

namespace windows {
struct exception {
  std::uint32_t code, flags;
  const void *nested, *instruction;
  std::uintptr_t count, writes;
  const void* address;
};
using exception_handler = long (*)(const exception* const*);

void* add_handler(std::uint32_t first, exception_handler) __asm__("AddVectoredExceptionHandler");
std::uint32_t remove_handler(void*) __asm__("RemoveVectoredExceptionHandler");
int restore_stack_guard() __asm__("_resetstkoflw");
}  // namespace windows

template <crash_listener Listener>
class crash_signals {
 public:
  explicit crash_signals(std::span<std::byte> /*stack*/) { earlier_ = ::signal(SIGABRT, on_abort); }
  crash_signals(const crash_signals&) = delete;
  crash_signals& operator=(const crash_signals&) = delete;
  ~crash_signals() {
    ::signal(SIGABRT, earlier_);
    windows::remove_handler(handler_);
    if (has_overflowed_) windows::restore_stack_guard();
    has_overflowed_ = false;
  }

 private:
  static void on_abort(int signal) {
    ::signal(signal, on_abort);  // each signal removes its handler
    Listener(signal, nullptr);
    ::signal(signal, earlier_);
    raise(signal);
  }

  static long on_exception(const windows::exception* const* found) {
    constexpr std::uint32_t bad_access = 0xc0000005, stack_overflow = 0xc00000fd;
    constexpr std::uint32_t zero_divisor = 0xc0000094, large_quotient = 0xc0000095;
    constexpr std::uint32_t bad_instruction = 0xc000001d, breakpoint = 0x80000003;
    const std::uint32_t code = (*found)->code;
    const bool has_address =
        code == bad_access && std::bit_cast<std::intptr_t>((*found)->address) != -1;
    if (code == stack_overflow) has_overflowed_ = true;
    if (code == bad_access || code == stack_overflow)
      Listener(SIGSEGV, has_address ? (*found)->address : unknown_address());
    if (code == zero_divisor || code == large_quotient) Listener(SIGFPE, nullptr);
    if (code == bad_instruction || code == breakpoint) Listener(SIGILL, nullptr);
    return 0;  // the search for a handler goes on
  }

  static inline void (*earlier_)(int) = nullptr;
  static inline bool has_overflowed_ = false;
  void* handler_ = windows::add_handler(1, on_exception);
};

#else

// Installs handlers until it is destroyed, and then restores the program's own. Only one may exist
// at a time. The handlers run on `stack`, because a crash may have used up the thread's.
template <crash_listener Listener>
class crash_signals {
 public:
  FERRY_DETAIL_RARE explicit crash_signals(std::span<std::byte> stack) {
    stack_t earlier_stack{};
    sigaltstack(nullptr, &earlier_stack);
    if ((earlier_stack.ss_flags & SS_DISABLE) != 0) {
      own_stack_.ss_sp = stack.data();
      own_stack_.ss_size = stack.size();
      sigaltstack(&own_stack_, nullptr);
    }
    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : signals) {
      sigaction(signal, nullptr, &earlier(signal));
      sigaction(signal, &action, nullptr);
    }
  }
  crash_signals(const crash_signals&) = delete;
  crash_signals& operator=(const crash_signals&) = delete;

  FERRY_DETAIL_RARE ~crash_signals() {
    for (const int signal : signals) sigaction(signal, &earlier(signal), nullptr);
    // The size stays, because macOS tests it even when the stack is being disabled.
    own_stack_.ss_flags = SS_DISABLE;
    if (own_stack_.ss_sp != nullptr) sigaltstack(&own_stack_, nullptr);
  }

 private:
  static constexpr int signals[6] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

  static struct sigaction& earlier(int signal) {
    static struct sigaction actions[NSIG];
    return actions[signal];
  }

  FERRY_DETAIL_RARE static void on_signal(int signal, siginfo_t* info, void* context) {
    if (info->si_code != SI_USER) {
      const bool has_address = info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR;
      const int kind = signal == SIGBUS ? SIGSEGV : signal == SIGTRAP ? SIGILL : signal;
      Listener(kind, has_address ? info->si_addr : unknown_address());
    }
    const struct sigaction& next = earlier(signal);
    if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN ||
        (next.sa_flags & SA_RESETHAND) != 0) {
      sigaction(signal, &next, nullptr);
      raise(signal);
    } else if ((next.sa_flags & SA_SIGINFO) != 0) {
      next.sa_sigaction(signal, info, context);
    } else {
      next.sa_handler(signal);
    }
  }

  stack_t own_stack_{};
};

#endif

}  // namespace ferry::detail
