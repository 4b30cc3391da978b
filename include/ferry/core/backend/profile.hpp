// FERRY_PROFILE=1: a table at exit, of each kernel's calls and time and of the bytes moved.
#pragma once

#include <cstdlib>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/compiler/compiled.hpp>
#include <string>
#include <string_view>

namespace ferry::detail {

bool profile_is_wanted();

inline bool is_profiling() {
  static const bool wanted = profile_is_wanted();
  return wanted;
}

// Puts the back end's totals in the table.
void add_to_profile(const std::string& backend, const counters& totals);

// Times a launch or a step of an algorithm by waiting before and after. Nested timers do nothing.
class kernel_timer {
 public:
  template <class Backend>
  kernel_timer(const Backend& backend, std::string_view kernel) {
    if (is_profiling()) start(kernel, &backend, wait_for<Backend>);
  }
  kernel_timer(const kernel_timer&) = delete;
  kernel_timer& operator=(const kernel_timer&) = delete;
  ~kernel_timer() {
    if (backend_ != nullptr) leave();
  }

  void stop() {
    if (backend_ != nullptr) record();
  }

  template <class T>
  T stop_after(const T& result) {
    return stop(), result;
  }

 private:
  // Waits for the back end, and returns its name.
  using waiter = std::string (*)(const void* backend);

  template <class Backend>
  FERRY_DETAIL_RARE static std::string wait_for(const void* backend) {
    synchronize(*static_cast<const Backend*>(backend));
    return static_cast<const Backend*>(backend)->name();
  }

  void start(std::string_view kernel, const void* backend, waiter wait);
  void record() const;
  static void leave() noexcept;

  const void* backend_ = nullptr;
  waiter wait_ = nullptr;
  std::string_view kernel_;
  double started_ = 0;
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/backend/profile_impl.hpp>
#endif
