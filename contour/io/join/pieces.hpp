// Makes one grid of the pieces that a parallel program wrote.
#pragma once

#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// Joins pieces into one grid. Unstructured pieces are concatenated, and structured ones fill their
/// common extent. A field that some piece lacks is dropped, with a warning.
dataset merge_pieces(grid_kind kind, std::vector<dataset> pieces);

/// Puts `place` in front of the piece's refusal, its warnings and the faults of its fields.
void prefix_messages(dataset& piece, const std::string& place);

}  // namespace ferry::contour::detail
