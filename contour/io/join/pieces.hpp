// Makes one grid of the pieces that a parallel program wrote.
#pragma once

#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// Unstructured pieces follow each other, and structured ones fill their common extent. A field
/// that some piece lacks is dropped, with a warning.
dataset merge_pieces(grid_kind kind, std::vector<dataset> pieces);

/// Puts `place` in front of all that `piece` has to complain of.
void name_origin(dataset& piece, const std::string& place);

}  // namespace ferry::contour::detail
