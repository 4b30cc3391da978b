// What each compiler can tell about the padding of a type whose fields are not known.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#if !defined(__NVCC__) && __has_builtin(__builtin_clear_padding)
#define FERRY_DETAIL_CLEARS_PADDING 1
#else
#define FERRY_DETAIL_CLEARS_PADDING 0
#endif

namespace ferry::detail {

// Unlike an unsigned char, a signed one may not be indeterminate in a constant expression.
template <class T>
struct bytes_like {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
  signed char bytes[sizeof(T)];
};

#if defined(__NVCC__)
template <class T>
concept has_fixed_layout = false;
template <class T>
concept survives_as_bytes = false;
#else
// A bit cast is a constant expression only without unions, whose padding depends on their value.
// The bound keeps the compiler's work small.
template <class T>
concept has_fixed_layout = std::is_trivially_copyable_v<T> && sizeof(T) <= 1024 && requires {
  typename std::bool_constant<((void)__builtin_bit_cast(T, bytes_like<T>{}), true)>;
};

// The cast back to bytes is a constant expression only if T has no padding.
template <class T>
concept survives_as_bytes = has_fixed_layout<T> && requires {
  typename std::bool_constant<(
      __builtin_bit_cast(bytes_like<T>, __builtin_bit_cast(T, bytes_like<T>{})).bytes[0] == 0)>;
};
#endif

// False means that T has padding, or that the compiler does not say.
template <class T>
concept has_no_padding =
    std::is_scalar_v<T> || std::has_unique_object_representations_v<T> || survives_as_bytes<T>;

inline constexpr bool can_clear_padding = FERRY_DETAIL_CLEARS_PADDING;

// Zeroes the bytes that are padding whatever the value, if `can_clear_padding`.
template <class T>
void clear_padding([[maybe_unused]] T* object) {
#if FERRY_DETAIL_CLEARS_PADDING
  __builtin_clear_padding(object);
#endif
}

// Returns a mask with 0 for each byte of T's padding and 0xff elsewhere, or null if it is unknown.
template <class T>
const unsigned char* value_mask_of() {
  constexpr bool clears = can_clear_padding && std::is_trivially_copyable_v<T>;
  if constexpr (clears || has_no_padding<T>) {
    struct mask {
      alignas(T) unsigned char bytes[sizeof(T)];
      mask() {
        std::memset(bytes, 0xff, sizeof(T));
        if constexpr (clears) clear_padding(reinterpret_cast<T*>(bytes));
      }
    };
    static const mask known;
    return known.bytes;
  } else {
    return nullptr;
  }
}

}  // namespace ferry::detail
