// The result of `extract`.
#pragma once

#include <cstdint>
#include <ferry/ferry.hpp>

namespace ferry::contour {

/// Triangles with shared points. `extract` returns the arrays on the back end of its input, and
/// `ferry::to_host` turns them into vectors.
template <class Reals, class Ids>
struct surface {
  Reals points;   ///< x, y and z of each point
  Ids triangles;  ///< three point ids each; the right-hand normal points toward lower values
  Ids edges;      ///< for each point, the grid points `a` (above) and `b` that it lies between
  Reals weights;  ///< for each point, the `w` that gives a field as `f[a] + w * (f[b] - f[a])`
  Ids cells;      ///< for each triangle, the cell that it lies in

  index_t flat_cells = 0;        ///< cells skipped because they have fewer than three dimensions
  index_t non_finite_cells = 0;  ///< cells skipped because they touch a NaN or an infinity
};

}  // namespace ferry::contour
