// Printing from a kernel.
#pragma once

#include <cstddef>
#include <ferry/backends/print_line.hpp>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

template <class T>
inline constexpr bool is_printable =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>;

template <class T>
FERRY_FN constexpr auto printf_argument(T value) {
  if constexpr (std::is_enum_v<T>) {
    return printf_argument(+static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    return static_cast<const char*>(value ? "true" : "false");
  } else if constexpr (is_c_string<T> || std::is_same_v<T, char> || std::is_same_v<T, float>) {
    return value;
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<double>(value);
  } else if constexpr (std::is_pointer_v<T>) {
    return static_cast<const void*>(value);
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<long long>(value);
  } else if constexpr (std::is_unsigned_v<T>) {
    return static_cast<unsigned long long>(value);
  } else {
    return 0LL;
  }
}

// These are not constexpr, so a bad format stops the compiler at a name that says what is wrong.
void ferry_print_needs_one_argument_for_each_pair_of_braces();
void ferry_print_takes_only_empty_braces_or_doubled_ones();
void ferry_print_format_is_too_long();

// A format, cut at its braces while compiling. A function's argument is not a constant, so it
// cannot be printf's format: the pieces are printed as strings, in turn with the values.
template <class... Args>
struct print_format {
  static constexpr std::size_t capacity = 256;
  char text[capacity + 1] = {};  // the pieces, each ended by a zero
  unsigned char starts[sizeof...(Args) + 1] = {};

  consteval print_format(const char* format) {
    text[capacity] = 1;  // clang 14 writes invalid IR for such an object if an array ends in zeros
    std::size_t length = 0;
    std::size_t used = 0;
    for (const char* at = format; *at != '\0'; ++at) {
      if (length + 1 == capacity) ferry_print_format_is_too_long();
      if (at[0] == '{' && at[1] == '}') {
        if (used == sizeof...(Args)) ferry_print_needs_one_argument_for_each_pair_of_braces();
        starts[++used] = static_cast<unsigned char>(++length);
        ++at;
        continue;
      }
      if (*at == '{' || *at == '}') {
        if (at[1] != at[0]) ferry_print_takes_only_empty_braces_or_doubled_ones();
        ++at;
      }
      text[length++] = *at;
    }
    if (used != sizeof...(Args)) ferry_print_needs_one_argument_for_each_pair_of_braces();
  }
};

template <std::size_t At, class First, class... Rest>
FERRY_FN auto print_value([[maybe_unused]] First first, [[maybe_unused]] Rest... rest) {
  if constexpr (At == 0) {
    return printf_argument(first);
  } else {
    return print_value<At - 1>(rest...);
  }
}

// The even parts of a line are the format's pieces, and the odd ones its values.
template <std::size_t At, class... Args>
FERRY_FN auto print_part([[maybe_unused]] const print_format<Args...>& format,
                         [[maybe_unused]] Args... args) {
  if constexpr (At % 2 == 0) {
    return format.text + format.starts[At / 2];
  } else {
    return print_value<At / 2>(args...);
  }
}

template <std::size_t First, std::size_t... Step, class... Args>
FERRY_FN void print_parts(std::index_sequence<Step...>, const print_format<Args...>& format,
                          Args... args) {
  print_line(print_part<First + Step>(format, args...)...);
}

// Prints in as few calls as the device allows, because one call keeps a line whole among items.
template <std::size_t First, class... Args>
FERRY_FN void print_from(const print_format<Args...>& format, Args... args) {
  constexpr std::size_t left = 2 * sizeof...(Args) + 1 - First;
  constexpr std::size_t count = left < most_print_parts ? left : most_print_parts;
  print_parts<First>(std::make_index_sequence<count>(), format, args...);
  if constexpr (count < left) print_from<First + count>(format, args...);
}

}  // namespace detail

/// Writes to standard output, with each `{}` replaced by the next argument: a number, `bool`,
/// `char`, enum, C string or pointer. A GPU's output appears when the host next waits.
template <class... Args>
FERRY_FN void print(const detail::print_format<std::type_identity_t<Args>...>& format,
                    Args... args) {
  static_assert(
      (detail::is_printable<Args> && ...),
      "ferry: print takes numbers, enums, C strings and pointers. Print a struct field by "
      "field.");
  FERRY_DETAIL_ON_HOST(if (detail::this_thread().hooks.repeating) return;)
  detail::print_from<0>(format, args...);
}

}  // namespace ferry
