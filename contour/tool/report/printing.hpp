// Numbers and ranges as the tool prints them.
#pragma once

#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/model/mesh.hpp"
#include "io/util/json.hpp"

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

/// The ends of all ranges in one list, or null if all are empty.
json json_ranges(std::span<const interval> ranges);

}  // namespace ferry::contour::detail
