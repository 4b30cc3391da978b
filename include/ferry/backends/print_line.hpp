// Sends a kernel's printed text to printf, or on a SYCL device to the mailbox.
#pragma once

#include <cstddef>
#include <cstdio>
#include <ferry/backends/sycl/mailbox.hpp>
#include <ferry/core/compiler/macros.hpp>
#include <type_traits>
#include <utility>

namespace ferry::detail {

// How many parts one call of print_line may have. CUDA's printf ignores the arguments after these.
#if defined(__CUDA_ARCH__)
inline constexpr std::size_t most_print_parts = 32;
#else
inline constexpr std::size_t most_print_parts = 512;
#endif

template <class T>
inline constexpr bool is_c_string = std::is_same_v<T, const char*> || std::is_same_v<T, char*>;

template <class Part>
constexpr const char* printf_conversion() {
  if (is_c_string<Part>) return "%s";
  if (std::is_same_v<Part, char>) return "%c";
  if (std::is_same_v<Part, float>) return "%.7g";
  if (std::is_same_v<Part, double>) return "%.15g";
  if (std::is_pointer_v<Part>) return "%p";
  return std::is_signed_v<Part> ? "%lld" : "%llu";
}

// A printf format that has each part's conversion, one after the other.
template <class... Part>
struct printf_format {
  char text[sizeof...(Part) * sizeof("%.15g")] = {};
  std::size_t length = 0;

  constexpr printf_format() {
    const char* const conversions[] = {printf_conversion<Part>()...};
    for (const char* at : conversions) {
      while (*at != '\0') text[length++] = *at++;
    }
  }
};

// The call of printf itself has to name a constant array of char. That is the only place where
// clang looks for the %s of a HIP kernel, and without one it sends a string's address as its text.
template <char... Letter, class... Part>
FERRY_FN void print_with_format(Part... parts) {
  static constexpr char format[] = {Letter..., '\0'};
  FERRY_DETAIL_ON_SYCL_DEVICE(on_sycl::post_print(+format, parts...);)
  FERRY_DETAIL_OFF_SYCL_DEVICE(printf(format, parts...);)
}

template <std::size_t... At, class... Part>
FERRY_FN void print_spelling_format(std::index_sequence<At...>, Part... parts) {
  constexpr printf_format<Part...> format;
  print_with_format<format.text[At]...>(parts...);
}

// Writes the parts with nothing between them, and nothing from another item. Each is a C string,
// char, float, double, const void*, long long or unsigned long long.
template <class... Part>
FERRY_FN void print_line(Part... parts) {
  print_spelling_format(std::make_index_sequence<printf_format<Part...>().length>(), parts...);
}

}  // namespace ferry::detail
