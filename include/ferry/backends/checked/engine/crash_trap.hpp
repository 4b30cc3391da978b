// Catches the signals with which a kernel would end the program.
#pragma once

#include <cfenv>
#include <cstddef>
#include <cstdio>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/system/crash_signals.hpp>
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
  using handler = crash_listener;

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
    active() = this;
  }
  crash_trap(const crash_trap&) = delete;
  crash_trap& operator=(const crash_trap&) = delete;

  ~crash_trap() { active() = nullptr; }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{64} << 10;

  static crash_trap*& active() {
    static thread_local crash_trap* trap = nullptr;
    return trap;
  }

  FERRY_DETAIL_RARE static void on_signal(int signal, const void* address) {
    const crash_trap* const self = active();
    if (self == nullptr) return;
    // A handler starts with the default rounding mode, and a jump would keep that.
    std::fesetenv(&self->float_settings_);
    self->on_crash_(signal, address);
    name_fatal_kernel(self->kernel_);
  }

  std::string_view kernel_;
  handler on_crash_;
  host_buffer stack_{stack_bytes};
  crash_signals<on_signal> signals_{{stack_.data(), stack_bytes}};
  std::fenv_t float_settings_{};
};

}  // namespace ferry::detail::checked
