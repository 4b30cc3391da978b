// Cleans up, and explains a crash, when a signal ends the process.
#pragma once

#include <atomic>
#include <string>

namespace ferry::contour::detail {

/// Installs handlers that remove unfinished files before a fatal signal ends the process.
/// `crash_notice` needs them too.
void handle_fatal_signals();

/// Registers a file for the signal handler to remove. Set the result to null to cancel that, and
/// keep `path` alive until then.
std::atomic<const char*>& note_unfinished(const char* path);

/// While a `crash_notice` lives, a crash in its thread prints `message` and exits with status 1. It
/// guards calls to a library that does not check its input.
class crash_notice {
 public:
  explicit crash_notice(std::string message);
  crash_notice(const crash_notice&) = delete;
  crash_notice& operator=(const crash_notice&) = delete;
  ~crash_notice();

 private:
  std::string message_;
};

}  // namespace ferry::contour::detail
