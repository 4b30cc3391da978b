// What happens when a signal ends the process.
#pragma once

#include <atomic>
#include <string>

namespace ferry::contour::detail {

/// Makes such signals remove unfinished files first, and makes `crash_notice` work.
void handle_fatal_signals();

/// Notes a file to remove, until the result is set to null. `path` must last so long.
std::atomic<const char*>& note_unfinished(const char* path);

/// While one lives, a crash in its thread prints `message` and exits with status 1. It is for a
/// library that does not check its input.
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
