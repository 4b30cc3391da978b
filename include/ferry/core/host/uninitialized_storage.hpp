// Uninitialised storage for one object of a user's type, which may be far larger than a stack.
#pragma once

#include <cstddef>
#include <ferry/core/host/host_memory.hpp>
#include <new>

namespace ferry::detail {

// A large object is never copied to the stack. The bound is just above what a GPU takes as a
// kernel's parameter.
template <class T>
inline constexpr bool is_large = sizeof(T) > 32768;

// Neither T's constructor nor its destructor is run. A large T lives on the heap.
template <class T, bool = is_large<T>>
class uninitialized_storage {
 public:
  void* data() { return bytes_; }
  T& operator*() { return *std::launder(reinterpret_cast<T*>(bytes_)); }

 private:
  alignas(T) std::byte bytes_[sizeof(T)];
};

template <class T>
class uninitialized_storage<T, true> {
 public:
  void* data() { return bytes_.data(); }
  T& operator*() { return *static_cast<T*>(data()); }

 private:
  host_buffer bytes_{sizeof(T), alignof(T)};
};

}  // namespace ferry::detail
