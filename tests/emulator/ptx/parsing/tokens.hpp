// Cuts PTX into words and signs.
#pragma once

#include <cstdint>
#include <string_view>

namespace ptx {

// A word keeps its dots, so "ld.global.u32" and "%tid.x" are one token each.
class tokens {
 public:
  explicit tokens(std::string_view text) : rest_(text) { next(); }

  // Empty at the end.
  std::string_view peek() const { return current_; }
  std::string_view next();
  bool take(std::string_view token);
  void expect(std::string_view token);

  bool at_number() const;
  // An integer, or the bits of a float. A decimal fraction gets `float_bytes` bytes.
  std::uint64_t number(std::size_t float_bytes = 8);

  void skip_past(std::string_view token);
  void skip_line();
  // At a "{": passes the matching "}", and returns all of it.
  std::string_view skip_braces();

 private:
  std::string_view current_;
  std::string_view rest_;
};

}  // namespace ptx
