// The errors of the CUDA or HIP runtime, and the exception that each becomes.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/errors.hpp>
#include <string>

// Each vendor gets its own namespace for this folder's code, FERRY_DETAIL_GPU, so that files
// compiled for CUDA and for HIP can be linked into one program.
#if FERRY_DETAIL_HAS_HIP
#include <ferry/backends/hip/dialect.hpp>
#else
#include <ferry/backends/cuda/dialect.hpp>
#endif

namespace ferry::detail::FERRY_DETAIL_GPU {

using error_code = FERRY_DETAIL_VENDOR(Error_t);

// The outcome of one runtime call. The caller must check it, or ignore it with `drop`.
class [[nodiscard]] status {
 public:
  // Clears the thread's last error after a failure, so that the user's own checks do not find it.
  status(error_code code, const char* call) : code_(code), call_(call) {
    if (code != FERRY_DETAIL_VENDOR(Success))
      static_cast<void>(FERRY_DETAIL_VENDOR(GetLastError)());
  }

  bool ok() const { return code_ == FERRY_DETAIL_VENDOR(Success); }
  bool not_ready() const { return code_ == FERRY_DETAIL_VENDOR(ErrorNotReady); }
  bool lacks_memory() const { return code_ == memory_error; }
  bool bad_argument() const { return code_ == FERRY_DETAIL_VENDOR(ErrorInvalidValue); }
  bool bad_launch() const {
    return code_ == FERRY_DETAIL_VENDOR(ErrorInvalidConfiguration) ||
           code_ == FERRY_DETAIL_VENDOR(ErrorLaunchOutOfResources);
  }
  bool lacks_code() const { return is_one_of(code_errors); }
  bool lacks_device() const { return is_one_of(device_errors); }
  // A crash comes from an earlier kernel, and every later call on the device repeats its error.
  bool kernel_crashed() const { return is_one_of(crash_errors); }

  std::string text() const {
    return std::string(FERRY_DETAIL_VENDOR(GetErrorString)(code_)) + " (" +
           FERRY_DETAIL_VENDOR(GetErrorName)(code_) + " from " + call_ + ")";
  }

  void check() const {
    if (!ok()) raise(runtime_name);
  }

  // Ignores the outcome, for clean-up code that can neither report an error nor recover.
  void drop() const {}

  [[noreturn, gnu::cold, gnu::noinline]] void raise(const std::string& subject) const {
    const std::string message = subject + ": " + text();
    if (lacks_memory()) throw out_of_memory(message);
    if (bad_launch()) throw invalid_launch(message);
    if (lacks_device()) throw backend_unavailable(message);
    if (lacks_code()) {
      throw backend_unavailable(message + ". Compile for this GPU, for example with " +
                                architecture_option);
    }
    if (kernel_crashed()) {
      throw kernel_fault(
          message + ". The device is unusable until the process ends. " + crash_finders +
          " can find the cause. If it is a deep recursion, call ferry::set_stack_size");
    }
    throw error(message);
  }

 private:
  template <std::size_t N>
  bool is_one_of(const error_code (&codes)[N]) const {
    for (const error_code code : codes) {
      if (code == code_) return true;
    }
    return false;
  }

  error_code code_;
  const char* call_;
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
