// Connects the cells of neighbouring pieces, each of which has its own copy of the border's points.
#pragma once

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// Makes the cells use the earliest piece's copy of each point, where the copies have the same
/// position and value.
void join_by_value(dataset& grid, const column& values);

/// Like `join_by_value`, for a cell field, whose points have no values yet. The aim is the mesh as
/// it was before it was partitioned. Points that one piece keeps apart at one position stay apart,
/// and if the pieces do that all over, they are left unconnected.
void join_by_position(dataset& grid);

}  // namespace ferry::contour::detail
