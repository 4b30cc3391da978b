// Catches the signals with which a kernel would end the program.
#pragma once

#include <signal.h>

#include <bit>
#include <cfenv>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <string_view>

#if FERRY_DETAIL_SANITIZES
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*,
                                                                  std::size_t),
                                                         void (*)(const volatile void*));
#endif

namespace ferry::detail::checked {

FERRY_DETAIL_RARE inline void name_fatal_kernel(std::string_view name) {
  std::fprintf(stderr, "ferry: the program ends in kernel %.*s\n", static_cast<int>(name.size()),
               name.data());
}

// Installs signal handlers for one launch. The program's own still get the signals of other
// threads, and are restored afterwards. The queue's lock allows one trap at a time.
class crash_trap {
 public:
  // Stands for a signal when memory is freed under a sanitizer, whose allocator raises none.
  static constexpr int freeing = 0;
  // The handler jumps out of the kernel, or returns if it cannot.
  using handler = void (*)(int signal, const void* address);

  FERRY_DETAIL_RARE crash_trap(std::string_view kernel, handler on_crash)
      : kernel_(kernel), on_crash_(on_crash) {
#if FERRY_DETAIL_SANITIZES
    [[maybe_unused]] static const int hooked = __sanitizer_install_malloc_and_free_hooks(
        [](const volatile void*, std::size_t) {},
        [](const volatile void* address) {
          if (active() != nullptr) active()->on_crash_(freeing, const_cast<const void*>(address));
        });
#endif
    std::fegetenv(&float_settings_);
    // The handler needs a stack of its own, because a kernel may have used up the thread's.
    sigaltstack(nullptr, &earlier_stack_);
    if (has_own_stack()) {
      stack_t own{};
      own.ss_sp = stack_.data();
      own.ss_size = stack_bytes;
      sigaltstack(&own, nullptr);
    }
    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : signals) {
      sigaction(signal, nullptr, &earlier(signal));
      sigaction(signal, &action, nullptr);
    }
    active() = this;
  }
  crash_trap(const crash_trap&) = delete;
  crash_trap& operator=(const crash_trap&) = delete;

  FERRY_DETAIL_RARE ~crash_trap() {
    active() = nullptr;
    for (const int signal : signals) sigaction(signal, &earlier(signal), nullptr);
    if (has_own_stack()) sigaltstack(&earlier_stack_, nullptr);
  }

 private:
  static constexpr int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
  static constexpr std::size_t stack_bytes = std::size_t{64} << 10;

  bool has_own_stack() const { return (earlier_stack_.ss_flags & SS_DISABLE) != 0; }

  static crash_trap*& active() {
    static thread_local crash_trap* trap = nullptr;
    return trap;
  }

  static struct sigaction& earlier(int signal) {
    static struct sigaction actions[NSIG];
    return actions[signal];
  }

  FERRY_DETAIL_RARE static void on_signal(int signal, siginfo_t* info, void* context) {
    if (const crash_trap* const self = active(); self != nullptr && info->si_code != SI_USER) {
      // A handler starts with the default rounding mode, and a jump would keep that.
      std::fesetenv(&self->float_settings_);
      // The processor reports no address if it lies outside the range that memory can have.
      const bool has_address = info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR;
      self->on_crash_(signal, has_address ? info->si_addr : std::bit_cast<void*>(UINTPTR_MAX / 4));
      name_fatal_kernel(self->kernel_);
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

  std::string_view kernel_;
  handler on_crash_;
  host_buffer stack_{stack_bytes};
  stack_t earlier_stack_{};
  std::fenv_t float_settings_{};
};

}  // namespace ferry::detail::checked
