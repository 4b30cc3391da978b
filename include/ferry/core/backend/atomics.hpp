// The atomic operations that each back end provides.
#pragma once

#include <cstring>
#include <ferry/core/compiler/macros.hpp>
#include <type_traits>

namespace ferry::detail {

enum class atomic_op { add, subtract, minimum, maximum, bit_and, bit_or, bit_xor, exchange };

// The unsigned integer of T's size, as the type that CUDA's atomic functions take.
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
