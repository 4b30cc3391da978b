// Describes a file for --info.
#pragma once

#include <string>
#include <vector>

#include "io/read/collection.hpp"

namespace ferry::contour::detail {

// For a time series, `grid` is the grid of step `shown`.
std::string info_text(const std::string& source, const dataset& grid,
                      const std::vector<time_step>& steps, count_t shown);
std::string info_json(const dataset& grid, const std::vector<time_step>& steps, count_t shown);

}  // namespace ferry::contour::detail
