// Finds the cells of AMR boxes that finer boxes cover.
#pragma once

#include <vector>

#include "io/join/blocks.hpp"

namespace ferry::contour::detail {

/// For each block, a flag for each cell that a finer box of its hierarchy covers, or no flags if
/// none is covered. Adds a warning if a hierarchy has several levels. Throws unless all boxes are
/// images along the axes.
std::vector<std::vector<bool>> covered_cells(const std::vector<block>& blocks,
                                             std::vector<std::string>& warnings);

}  // namespace ferry::contour::detail
