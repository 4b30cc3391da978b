// Brings the ways in which files mark ghosts into one form.
#pragma once

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// Converts the grid's ghost arrays so that `ghost_marks` reports every ghost that `vtkGhostType`
/// or `vtkGhostLevels` marks, whatever their number types.
void normalize_ghosts(dataset& grid);

/// If some of `pieces` have a ghost array, gives the others one that marks nothing.
void share_ghost_arrays(std::vector<dataset>& pieces);

}  // namespace ferry::contour::detail
