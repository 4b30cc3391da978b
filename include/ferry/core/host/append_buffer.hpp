// Buffers what one CPU thread appends to a list. If each element took the shared counter, the
// threads would spend their time on passing its cache line around.
#pragma once

#include <cstddef>
#include <cstring>
#include <ferry/core/types/index.hpp>

namespace ferry::detail {

inline constexpr const char* const list_is_full =
    "a list is full, and has dropped elements. Its wanted() says how many to reserve";

struct append_buffer {
  static constexpr std::size_t bytes = 16384;

  index_t* wanted = nullptr;  // the list's counter
  std::byte* next;
  std::byte* end;
  std::byte* first;
  void* elements;
  index_t capacity;
  std::size_t element_size;

  // Moves the buffered elements into the list. Returns false if some did not fit.
  bool flush() {
    const auto count = static_cast<index_t>(static_cast<std::size_t>(next - first) / element_size);
    next = first;
    const index_t start = __atomic_fetch_add(wanted, count, __ATOMIC_RELAXED);
    const index_t fitting = count < capacity - start ? count : capacity - start;
    if (fitting > 0) {
      std::memcpy(
          static_cast<std::byte*>(elements) + static_cast<std::size_t>(start) * element_size, first,
          static_cast<std::size_t>(fitting) * element_size);
    }
    return fitting == count || count == 0;
  }
};

}  // namespace ferry::detail
