#include "tokens.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <string>
#include <utility>

#include "../fault.hpp"

namespace ptx {
namespace {

bool in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '%' || letter == '.';
}

void drop_through(std::string_view& text, std::string_view end) {
  const std::size_t at = text.find(end);
  text.remove_prefix(at == text.npos ? text.size() : at + end.size());
}

std::uint64_t digits(std::string_view text, int base) {
  if (text.ends_with('U')) text.remove_suffix(1);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{} || end != text.end()) fail("unknown number ", text);
  return value;
}

}  // namespace

std::string_view tokens::next() {
  while (!rest_.empty()) {
    if (rest_.front() <= ' ') {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//")) {
      drop_through(rest_, "\n");
    } else if (rest_.starts_with("/*")) {
      drop_through(rest_, "*/");
    } else {
      break;
    }
  }
  std::size_t length = 0;
  while (length < rest_.size()) {
    if (in_word(rest_[length])) {
      ++length;
    } else if (rest_.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  if (length == 0 && !rest_.empty()) length = rest_.front() == '"' ? rest_.find('"', 1) + 1 : 1;
  const std::string_view token = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return std::exchange(current_, token);
}

bool tokens::take(std::string_view token) {
  if (current_ != token) return false;
  next();
  return true;
}

void tokens::expect(std::string_view token) {
  if (!take(token)) fail("unknown syntax: \"", current_, "\" in place of \"", token, '"');
}

bool tokens::at_number() const {
  return current_ == "-" || (!current_.empty() && current_[0] >= '0' && current_[0] <= '9');
}

std::uint64_t tokens::number(std::size_t float_bytes) {
  const bool negative = take("-");
  const std::string_view text = next();
  const int kind = text.size() > 2 && text[0] == '0' ? std::tolower(text[1]) : 0;
  if (kind == 'f' || kind == 'd') {
    return digits(text.substr(2), 16) ^ std::uint64_t{negative} << (kind == 'f' ? 31 : 63);
  }
  if (text.find('.') != text.npos) {
    const double value = std::stod(std::string(text)) * (negative ? -1 : 1);
    return float_bytes == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                            : std::bit_cast<std::uint64_t>(value);
  }
  const std::uint64_t value = kind == 'x'   ? digits(text.substr(2), 16)
                              : kind == 'b' ? digits(text.substr(2), 2)
                                            : digits(text, text.starts_with('0') ? 8 : 10);
  return negative ? 0 - value : value;
}

void tokens::skip_past(std::string_view token) {
  while (!take(token)) {
    if (next().empty()) fail("the PTX ends before a \"", token, '"');
  }
}

void tokens::skip_line() {
  drop_through(rest_, "\n");
  next();
}

// Most of a module is never run, so this does not look at words. nvcc puts no brace in a comment.
std::string_view tokens::skip_braces() {
  const char* const start = current_.data();
  const char* at = rest_.data();
  for (int depth = 1; depth > 0; ++at) {
    at = std::find_if(at, rest_.end(), [](char letter) { return letter == '{' || letter == '}'; });
    if (at == rest_.end()) fail("the PTX ends before a \"}\"");
    depth += *at == '{' ? 1 : -1;
  }
  rest_ = {at, rest_.end()};
  next();
  return {start, at};
}

}  // namespace ptx
