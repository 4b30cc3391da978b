// Puts messages together. A chain of std::string additions would be inlined and optimised at each
// place, in every file that includes Ferry.
#pragma once

#include <cstdio>
#include <ferry/core/compiler/compiled.hpp>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

// Text or an integer.
class text_piece {
 public:
  [[gnu::noinline]] text_piece(const char* text) : text_(text) {}
  text_piece(std::string_view text) : text_(text) {}
  [[gnu::noinline]] text_piece(const std::string& text) : text_(text.data(), text.size()) {}
  template <class Integer>
    requires std::is_integral_v<Integer>
  text_piece(Integer number)
      : format_(std::is_signed_v<Integer> ? "%lld" : "%llu"),
        number_(static_cast<long long>(number)) {}

  FERRY_DETAIL_RARE void append_to(std::string& text) const {
    char digits[24] = {};
    if (format_ != nullptr) std::snprintf(digits, sizeof(digits), format_, number_);
    text.append(format_ != nullptr ? std::string_view(digits) : text_);
  }

 private:
  std::string_view text_;
  const char* format_ = nullptr;
  long long number_ = 0;
};

using text_pieces = std::initializer_list<text_piece>;

// join({"item ", 41, " of ", name})
[[gnu::cold]] std::string join(text_pieces pieces);

// A launch's arguments are numbered from 1, after the kernel.
inline std::string argument_text(int number) {
  return number == 0 ? join({"the kernel"}) : join({"argument ", number});
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/types/text_impl.hpp>
#endif
