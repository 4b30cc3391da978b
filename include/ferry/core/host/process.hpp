// Objects of which a process has one, however many of its libraries hold a copy of Ferry's code.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/compiled.hpp>

namespace ferry::detail {

void* find_process_wide(const char* name, std::size_t bytes, void* (*make)());

// The process's T, made at the first call. It is never destroyed, so static objects may use it at
// exit. `T::process_name` identifies it, as compilers spell the names of types differently.
template <class T>
[[gnu::noinline]] T& process_wide() {
  static void* const object =
      find_process_wide(T::process_name, sizeof(T), []() -> void* { return new T; });
  return *static_cast<T*>(object);
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/host/process_impl.hpp>
#endif
