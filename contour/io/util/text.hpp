// Text for messages and names.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

namespace ferry::contour::detail {

/// The shortest text that reads back as `value`, in any locale.
std::string number_text(double value);

/// `text` in quotes, cut short and with control characters escaped, so it is safe on a terminal.
std::string in_quotes(std::string_view text);

/// Converts `text` from `encoding`. The default takes UTF-8, or else Latin-1.
std::string as_utf8(std::string_view text, const char* encoding = "autodetect_utf8");

inline constexpr char32_t no_character = 0xffff;

/// Removes the first character from `text` and returns it. A byte that is not UTF-8 gives
/// `no_character`.
char32_t take_character(std::string_view& text);

/// `text` with escapes such as \x1b for all that a terminal or XML cannot hold, except the
/// `spared` characters. It is cut short after about `longest` bytes.
std::string printable(std::string_view text, std::u32string_view spared = {},
                      std::size_t longest = std::string::npos);

std::string lower_case(std::string_view text);

template <class Part>
void append_part(std::string& text, const Part& part) {
  if constexpr (std::is_floating_point_v<Part>) {
    text += number_text(part);
  } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
    text += std::to_string(part);
  } else {
    text += part;
  }
}

std::string join(const auto&... parts) {
  std::string text;
  (append_part(text, parts), ...);
  return text;
}

}  // namespace ferry::contour::detail
