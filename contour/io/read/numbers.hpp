// Numbers from text, whatever the locale of this process or of the one that wrote them.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "io/model/column.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {

/// An error at one spot in a text, which the owner of the text can turn into a line number.
struct text_error : input_error {
  text_error(const char* spot, const std::string& cause) : input_error(cause), at(spot) {}
  const char* at;
};

/// The error when the text has enough words, but one of them is not a number of the right type.
struct bad_number : text_error {
  using text_error::text_error;
};

inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view trimmed(std::string_view text);

/// Removes the next word from `text` and returns it. The word is empty at the end of the text.
std::string_view take_word(std::string_view& text);

/// Removes `count` numbers from `text` and returns them. Numbers that Fortran wrote may lack the
/// spaces before their signs. If the function throws, `text` is unchanged.
column take_numbers(std::string_view& text, count_t count, number_type type);

count_t count_words(std::string_view text);

/// The whole of `word` as a number with a decimal point, if it is one.
std::optional<double> to_real(std::string_view word);

/// `word` as a whole number from `low` to `high`. `what` names it in the error message.
count_t to_count(std::string_view word, std::string_view what, count_t low = 0,
                 count_t high = max_count);

/// Whether a version such as "2.1" is below this one. What is missing counts as 0.
bool is_version_below(std::string_view version, int major, int minor);

/// The number of the line of `text` that holds `offset`, from 1.
count_t line_at(std::string_view text, count_t offset);

}  // namespace ferry::contour::detail
