// The registry behind process_wide.
//
// A static variable will not do: hidden visibility, a version script or RTLD_LOCAL each give a
// library its own. So each file that uses this leaves an ELF note which points at a slot, and the
// slots of all loaded libraries come to hold the address of one registry.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/host/process.hpp>
#include <ferry/core/types/index.hpp>
#include <mutex>
#include <string>

#if defined(__linux__) && defined(__LP64__) && !FERRY_DETAIL_DEVICE_PASS && \
    !defined(__SYCL_DEVICE_ONLY__)
#define FERRY_DETAIL_SEARCHES_LIBRARIES 1
#include <dlfcn.h>
#else
#define FERRY_DETAIL_SEARCHES_LIBRARIES 0
#endif

namespace ferry::detail {

struct process_registry {
  struct entry {
    const char* name;
    std::size_t bytes;
    void* object;
    entry* next;
  };

  // Libraries share objects only if they agree on this. Raise the first number when a shared class
  // changes. The size of a string tells the standard libraries apart.
  static constexpr std::uint32_t layout = 4 << 8 | sizeof(std::string);

  std::recursive_mutex mutex;  // making one object may need another
  entry* newest = nullptr;
};

#if FERRY_DETAIL_SEARCHES_LIBRARIES

// The start of dl_phdr_info. <link.h> would give every user the three thousand macros of <elf.h>.
struct loaded_library {
  struct segment {
    std::uint32_t type, flags;
    std::uint64_t offset, address, physical_address, file_bytes, bytes, alignment;
  };
  struct note {
    std::uint32_t name_bytes, value_bytes, type;
  };
  static constexpr std::uint32_t segment_of_notes = 4;

  std::uintptr_t base;
  const char* name;
  const segment* segments;
  std::uint16_t segment_count;
};
extern "C" int ferry_for_each_library(int (*f)(loaded_library*, std::size_t, void*),
                                      void* context) __asm__("dl_iterate_phdr");

// These are weak, because before glibc 2.34 only a program that loads libraries links them.
static void* open_library(const char*, int) __attribute__((weakref("dlopen")));
static int find_library(const void*, Dl_info*) __attribute__((weakref("dladdr")));

// Libraries are listed oldest first, so the first slot has the registry if any has.
FERRY_DETAIL_RARE inline int share_registry_with(loaded_library* library, std::size_t /*bytes*/,
                                                 void* registry) {
  using note = loaded_library::note;
  for (int i = 0; i < library->segment_count; ++i) {
    const loaded_library::segment& notes = library->segments[i];
    if (notes.type != loaded_library::segment_of_notes) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    char* at = reinterpret_cast<char*>(library->base + notes.address);
    const std::size_t step = notes.alignment == 8 ? 8 : 4;
    for (const char* const end = at + notes.bytes; at + sizeof(note) <= end;) {
      const note& head = *reinterpret_cast<const note*>(at);
      char* const value = at + round_up(sizeof(note) + head.name_bytes, step);
      if (head.type == process_registry::layout && head.name_bytes == sizeof("Ferry") &&
          std::memcmp(at + sizeof(note), "Ferry", sizeof("Ferry")) == 0) {
        void** const slot = reinterpret_cast<void**>(value + *reinterpret_cast<int*>(value));
        void*& offered = *static_cast<void**>(registry);
        void* held = nullptr;
        __atomic_compare_exchange_n(slot, &held, offered, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE);
        if (held != nullptr) offered = held;
      }
      at = value + round_up(head.value_bytes, step);
    }
  }
  return 0;
}

// Shared objects and queued work point at the code and data of the library that made them, so
// `user`'s library is kept loaded from here on.
FERRY_DETAIL_RARE inline process_registry& find_registry(const void* user) {
  __asm__ __volatile__(
      ".pushsection .bss; .balign 8; .Lferry_slot%=: .zero 8; .popsection;"
      ".pushsection .note.ferry, \"a\", %%note; .balign 4; .long 6, 4, %c0; .asciz \"Ferry\";"
      ".balign 4; .long .Lferry_slot%= - .; .popsection"
      :
      : "i"(process_registry::layout));
  if (Dl_info found;
      open_library != nullptr && find_library != nullptr && find_library(user, &found) != 0) {
    open_library(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
  auto* const fresh = new process_registry;
  void* registry = fresh;
  ferry_for_each_library(share_registry_with, &registry);
  if (registry != fresh) delete fresh;
  return *static_cast<process_registry*>(registry);
}

#else

#if defined(_WIN32)
int find_module(std::uint32_t flags, const void* address, void**) __asm__("GetModuleHandleExA");
#endif

// A DLL is kept loaded, as Ferry's threads run its code. macOS unloads no library that has
// thread-local variables.
FERRY_DETAIL_EXPORTED inline process_registry& find_registry([[maybe_unused]] const void* user) {
#if defined(_WIN32)
  constexpr std::uint32_t pin = 1, from_address = 4;
  void* found = nullptr;
  find_module(pin | from_address, user, &found);
#endif
  static process_registry& only = *new process_registry;
  return only;
}

#endif

[[gnu::noinline]] FERRY_DETAIL_RARE
FERRY_DETAIL_COMPILED void* find_process_wide(const char* name, std::size_t bytes,
                                              void* (*make)()) {
  process_registry& registry = find_registry(name);
  const std::lock_guard lock(registry.mutex);
  for (const auto* known = registry.newest; known != nullptr; known = known->next) {
    if (known->bytes == bytes && std::strcmp(known->name, name) == 0) return known->object;
  }
  void* const object = make();
  registry.newest = new process_registry::entry{name, bytes, object, registry.newest};
  return object;
}

}  // namespace ferry::detail
