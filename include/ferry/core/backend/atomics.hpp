// The atomic operations that each back end provides.
#pragma once

#include <cstring>
#include <ferry/core/compiler/macros.hpp>
#include <type_traits>

namespace ferry::detail {

enum class atomic_op { add, subtract, minimum, maximum, bit_and, bit_or, bit_xor, exchange };

// Spelled as CUDA's atomics spell them.
template <class T>
using atomic_word = std::conditional_t<sizeof(T) == 4, unsigned int, unsigned long long>;

template <class To, class From>
FERRY_FN To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

}  // namespace ferry::detail
