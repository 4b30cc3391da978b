// The index type, and the extents of an array.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ferry/core/errors.hpp>
#include <ferry/core/macros.hpp>
#include <ferry/core/text.hpp>
#include <string>

namespace ferry {

/// The type of every size and index.
using index_t = std::int64_t;

namespace detail {

inline std::uintptr_t number_of(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

template <int N>
using extents = std::array<index_t, static_cast<std::size_t>(N)>;

template <std::size_t N>
FERRY_FN constexpr index_t element_count(const std::array<index_t, N>& shape) {
  index_t count = 1;
  for (std::size_t d = 0; d < N; ++d) count *= shape[d];
  return count;
}

std::string shape_text(const index_t* shape, std::size_t rank);
std::size_t checked_bytes(const index_t* shape, std::size_t rank, std::size_t element_size);

template <std::size_t N>
std::string shape_text(const std::array<index_t, N>& shape) {
  return shape_text(shape.data(), N);
}

// The bytes of an array whose shape comes from the user.
template <std::size_t N>
std::size_t checked_bytes(const std::array<index_t, N>& shape, std::size_t element_size) {
  return checked_bytes(shape.data(), N, element_size);
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Rounds up, and cannot overflow.
FERRY_FN constexpr index_t ceil_div(index_t value, index_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

#if FERRY_DETAIL_DEFINES_COMPILED

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::string shape_text(const index_t* shape,
                                                               std::size_t rank) {
  std::string text = join({shape[0]});
  for (std::size_t d = 1; d < rank; ++d) text = join({text, " x ", shape[d]});
  return text;
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED std::size_t checked_bytes(const index_t* shape,
                                                                  std::size_t rank,
                                                                  std::size_t element_size) {
  bool empty = false;
  for (std::size_t d = 0; d < rank; ++d) {
    if (shape[d] < 0)
      throw shape_mismatch(join({"negative extent in the shape ", shape_text(shape, rank)}));
    empty = empty || shape[d] == 0;
  }
  auto bytes = static_cast<index_t>(empty ? 0 : element_size);
  for (std::size_t d = 0; d < rank; ++d) {
    if (__builtin_mul_overflow(bytes, shape[d], &bytes)) {
      throw out_of_memory(join({shape_text(shape, rank), " elements of ", element_size,
                                " bytes exceed the address space"}));
    }
  }
  return static_cast<std::size_t>(bytes);
}

#endif

}  // namespace detail
}  // namespace ferry
