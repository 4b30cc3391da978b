// The operating system's pages of memory.
#pragma once

#include <cstddef>
#include <cstdint>

#if !defined(_WIN32)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace ferry::detail {

#if defined(_WIN32)

// Windows' functions are declared here, because <windows.h> would give every user its macros.
namespace windows {
struct region {
  std::uintptr_t before[4];
  std::uint32_t state, after[3];
};
struct memory_status {
  std::uint32_t bytes = sizeof(memory_status), load = 0;
  std::uint64_t physical = 0, others[6] = {};
};
inline constexpr std::uint32_t committed = 0x1000, reserved = 0x2000, released = 0x8000;
inline constexpr std::uint32_t no_access = 1, read_and_write = 4;

void* allocate(void*, std::size_t, std::uint32_t, std::uint32_t) __asm__("VirtualAlloc");
int release(void*, std::size_t, std::uint32_t) __asm__("VirtualFree");
std::size_t query(std::uintptr_t, region*, std::size_t) __asm__("VirtualQuery");
int measure_memory(memory_status*) __asm__("GlobalMemoryStatusEx");
}  // namespace windows

inline std::size_t page_bytes() { return 4096; }

inline std::int64_t host_memory_bytes() {
  windows::memory_status status;
  return windows::measure_memory(&status) != 0 ? static_cast<std::int64_t>(status.physical) : 0;
}

inline void* reserve_pages(std::size_t bytes) {
  return windows::allocate(nullptr, bytes, windows::reserved, windows::no_access);
}
inline bool open_pages(void* first, std::size_t bytes) {
  return bytes == 0 ||
         windows::allocate(first, bytes, windows::committed, windows::read_and_write) != nullptr;
}
inline void release_pages(void* first, std::size_t /*bytes*/) {
  windows::release(first, 0, windows::released);
}

inline bool is_mapped(std::uintptr_t address) {
  windows::region found{};
  return windows::query(address, &found, sizeof(found)) != 0 && found.state == windows::committed;
}

#else

inline std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

// The size of the machine's memory, or 0 if the system does not say.
inline std::int64_t host_memory_bytes() {
  const std::int64_t pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? pages * sysconf(_SC_PAGESIZE) : 0;
}

// Returns pages that nothing may touch until open_pages has opened them, or null.
inline void* reserve_pages(std::size_t bytes) {
  void* const first = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return first != MAP_FAILED ? first : nullptr;
}
inline bool open_pages(void* first, std::size_t bytes) {
  return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0;
}
inline void release_pages(void* first, std::size_t bytes) { munmap(first, bytes); }

inline void* page_around(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(address - address % page_bytes());
}

inline bool is_mapped(std::uintptr_t address) {
  return msync(page_around(address), 1, MS_ASYNC) == 0;
}

#endif

// True if the page around the address is in use now. Only Linux is asked.
inline bool is_resident([[maybe_unused]] std::uintptr_t address) {
#if defined(__linux__)
  unsigned char resident = 0;
  return mincore(page_around(address), 1, &resident) == 0 && (resident & 1) != 0;
#else
  return false;
#endif
}

}  // namespace ferry::detail
