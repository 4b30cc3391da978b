// The index type, and the extents of an array.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/errors.hpp>
#include <ferry/core/types/text.hpp>
#include <string>

namespace ferry {

/// The type of every size and index.
using index_t = std::int64_t;

namespace detail {

inline std::uintptr_t to_uintptr(const void* address) {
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

// The bytes of an array whose shape comes from the user. Throws if it is negative or too large.
template <std::size_t N>
std::size_t checked_bytes(const std::array<index_t, N>& shape, std::size_t element_size) {
  return checked_bytes(shape.data(), N, element_size);
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Divides and rounds up, without overflow.
FERRY_FN constexpr index_t ceil_div(index_t value, index_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

}  // namespace detail
}  // namespace ferry

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/types/index_impl.hpp>
#endif
