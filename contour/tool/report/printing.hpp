// Numbers, ranges and JSON values as the tool prints them.
#pragma once

#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/model/mesh.hpp"

namespace ferry::contour::detail {

std::string rounded(double value, int digits = 7);

/// The fewest digits, from `least` up, with which different `values` look different.
int digits_for(std::span<const double> values, int least = 7);

/// A count with its thousands set off, such as "12,345".
std::string grouped(count_t count);

/// A count with its noun, such as "1 cell" or "12,345 cells".
std::string counted(count_t count, std::string_view noun);

/// A range as text, such as "0.5 to 2" or "no finite values".
std::string range_text(const interval& range);

// Each takes and gives JSON text. A number that is not finite, or an empty range, is null.
using json_members = std::vector<std::pair<std::string_view, std::string>>;
std::string json_number(double value);
std::string json_string(std::string_view text);
std::string json_list(const std::vector<std::string>& items);
std::string json_numbers(std::span<const double> values);
std::string json_ranges(std::span<const interval> ranges);
std::string json_object(const json_members& members);

}  // namespace ferry::contour::detail
