// Spells numbers, and decodes text with libunistring.
#include "io/util/text.hpp"

#include <uniconv.h>
#include <unistr.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {

std::string number_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string as_utf8(std::string_view text, const char* encoding) {
  if (text.empty()) return {};
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> converted(
      u8_conv_from_encoding(encoding, iconveh_question_mark, text.data(), text.size(), nullptr,
                            nullptr, &size),
      std::free);
  if (!converted) fail("cannot decode its text: ", std::strerror(errno));
  return {reinterpret_cast<const char*>(converted.get()), size};
}

char32_t take_character(std::string_view& text) {
  ucs4_t code = 0;
  const int length =
      u8_mbtoucr(&code, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? code : no_character;
}

std::string printable(std::string_view text, std::u32string_view spared, std::size_t longest) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  while (!text.empty() && result.size() < longest) {
    const std::string_view before = text;
    const char32_t code = take_character(text);
    const bool odd = code < 0x20 || (code >= 0x7f && code < 0xa0) || (code | 1U) == no_character;
    for (const unsigned char c : before.substr(0, before.size() - text.size())) {
      if (odd && spared.find(code) == std::u32string_view::npos) {
        result += {'\\', 'x', digits[c >> 4], digits[c & 15]};
      } else {
        result += static_cast<char>(c);
      }
    }
  }
  return text.empty() ? result : result + "...";
}

std::string in_quotes(std::string_view text) { return join('"', printable(text, {}, 79), '"'); }

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

}  // namespace ferry::contour::detail
