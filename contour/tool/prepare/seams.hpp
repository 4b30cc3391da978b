// Connects the cells of neighbouring pieces, each of which has its own copy of the border's points.
#pragma once

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// Points cells at the earliest piece's copy of a point, where position and value are the same.
void join_by_value(dataset& grid, const column& values);

/// The same for a cell field, whose points have no values yet. It aims at the mesh as it was before
/// it was cut: where a piece keeps points at one position apart, so does this, and if the pieces do
/// that all over, they are left unconnected.
void join_by_position(dataset& grid);

}  // namespace ferry::contour::detail
