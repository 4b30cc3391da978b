// The signal handler, and the lists that it reads.
#include "io/util/signals.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "io/read/collection.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

// A process has at most the steps of a series and their index open at once.
std::array<std::atomic<const char*>, max_members + 2> unfinished{};
thread_local const char* crash_message = nullptr;

void remove_and_end(int signal) {
  for (const char* path : unfinished) {
    if (path != nullptr) unlink(path);
  }
  if (crash_message != nullptr && signal != SIGINT && signal != SIGTERM && signal != SIGHUP) {
    [[maybe_unused]] const ssize_t written =
        write(STDERR_FILENO, crash_message, std::strlen(crash_message));
    _exit(1);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void handle_fatal_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGABRT, SIGSEGV, SIGBUS, SIGFPE}) {
    // A signal that is ignored, or that a sanitizer or a runtime handles, is left alone.
    struct sigaction earlier{};
    if (sigaction(signal, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      std::signal(signal, remove_and_end);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // so that a size limit is an error like a full disk
}

std::atomic<const char*>& note_unfinished(const char* path) {
  static std::atomic<std::size_t> cursor = 0;
  for (std::size_t tried = 0; tried < unfinished.size(); ++tried) {
    std::atomic<const char*>& slot = unfinished[cursor++ % unfinished.size()];
    if (const char* none = nullptr; slot.compare_exchange_strong(none, path)) return slot;
  }
  fail("too many unfinished files");
}

crash_notice::crash_notice(std::string message) : message_(std::move(message)) {
  crash_message = message_.c_str();
}

crash_notice::~crash_notice() { crash_message = nullptr; }

}  // namespace ferry::contour::detail
