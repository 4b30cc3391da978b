// Brings the ways in which files mark ghosts into one form.
#pragma once

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// Afterwards `ghost_marks` tells of every ghost that `vtkGhostType` or `vtkGhostLevels` marks,
/// whatever their number types.
void settle_ghosts(dataset& grid);

/// If some of `pieces` have a ghost array, gives the others one that marks nothing.
void share_ghost_arrays(std::vector<dataset>& pieces);

}  // namespace ferry::contour::detail
