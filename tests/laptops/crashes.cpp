// On Windows, the checked back end names a kernel's crash and the program goes on. It also shows
// that Ferry compiles after <windows.h>, with its macros.
// clang-format off
#include <windows.h>
// clang-format on

#include <csignal>
#include <ferry/ferry.hpp>
#include <string>

#include "../scenarios/expect.hpp"

enum class crash { null_pointer, overrun, division, trap, abort, recursion };

int depth_of(const volatile int* outer) {
  const volatile int depth = *outer + 1;
  return depth < 0 ? 0 : depth_of(&depth) + depth;
}

FERRY_KERNEL(misbehave, ferry::index_t, auto& out, crash how) {
  volatile int* volatile place = how == crash::null_pointer ? nullptr : out.data();
  if (how == crash::trap) __builtin_trap();
  if (how == crash::abort) std::abort();
  if (how == crash::recursion) *place = depth_of(place);
  if (how == crash::division) *place = 7 / *place;
  for (int k = 0; k < 1 << 20; ++k) place[k] = 1;
}

bool reports(crash how, const char* words) {
  const ferry::checked_backend checked;
  try {
    ferry::launch(misbehave, 1, ferry::zeros<int>(checked, 4), how);
    ferry::synchronize(checked);
  } catch (const ferry::kernel_fault& fault) {
    return std::string(fault.what()).find(words) != std::string::npos;
  }
  return false;
}

int main() {
  for (int round = 0; round < 2; ++round) {
    EXPECT(reports(crash::null_pointer, "a null pointer"));
    EXPECT(reports(crash::overrun, "runs past the end"));
    EXPECT(reports(crash::division, "divides an integer by zero"));
    EXPECT(reports(crash::trap, "trap"));
    EXPECT(reports(crash::abort, "it aborts"));
    EXPECT(reports(crash::recursion, "overflows the stack"));
  }
  EXPECT(std::signal(SIGABRT, SIG_DFL) == SIG_DFL);

  MEMORYSTATUSEX status{};
  status.dwLength = sizeof(status);
  GlobalMemoryStatusEx(&status);
  EXPECT(ferry::info(ferry::cpu_backend{}).memory_bytes == ferry::index_t(status.ullTotalPhys));
  EXPECT(ferry::detail::is_mapped(ferry::detail::to_uintptr(&status)));
  EXPECT(!ferry::detail::is_mapped(4096));
}
