// Numbers from text, whatever the locale of this process or of the one that wrote them.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "io/model/column.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {

/// A complaint about one spot in a text, which the owner of the text can turn into a line number.
struct text_error : input_error {
  text_error(const char* spot, const std::string& cause) : input_error(cause), at(spot) {}
  const char* at;
};

/// There are words enough, but one of them is no number of the right type.
struct bad_number : text_error {
  using text_error::text_error;
};

inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view trimmed(std::string_view text);

/// Removes the next word from `text` and returns it. It is empty at the end.
std::string_view take_word(std::string_view& text);

/// Removes `count` numbers from `text` and returns them. Fortran's may lack the spaces
/// before their signs. If it throws, `text` is as it was.
column take_numbers(std::string_view& text, count_t count, number_type type);

count_t count_words(std::string_view text);

/// The whole of `word` as a number with a decimal point, if it is one.
std::optional<double> to_real(std::string_view word);

/// `word` as a whole number from `low` to `high`. `what` names it in the complaint.
count_t to_count(std::string_view word, std::string_view what, count_t low = 0,
                 count_t high = max_count);

/// Whether a version such as "2.1" is below this one. What is missing counts as 0.
bool is_version_below(std::string_view version, int major, int minor);

/// The number of the line of `text` that holds `offset`, from 1.
count_t line_at(std::string_view text, count_t offset);

}  // namespace ferry::contour::detail
