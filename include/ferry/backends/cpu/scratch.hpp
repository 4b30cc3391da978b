// Unset host elements that an algorithm needs while it runs.
#pragma once

#include <cstddef>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/types/index.hpp>

namespace ferry::detail {

// Up to 4 KiB lie in the object itself, so that small inputs need no heap allocation.
template <class T>
class host_scratch {
 public:
  explicit host_scratch(index_t count) {
    const std::size_t bytes = checked_bytes(extents<1>{count}, sizeof(T));
    if (bytes > sizeof(nearby_)) heap_ = host_buffer(bytes, alignof(T));
  }

  T* data() { return reinterpret_cast<T*>(heap_.data() != nullptr ? heap_.data() : nearby_); }
  T& operator[](index_t i) { return data()[i]; }

 private:
  host_buffer heap_;
  alignas(cache_line) alignas(T) std::byte nearby_[4096];
};

}  // namespace ferry::detail
