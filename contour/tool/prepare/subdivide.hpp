// Replaces the cells that the kernels do not take by ones that they do.
#pragma once

#include <cstdint>
#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// Splits quadratic and Lagrange cells into linear ones, and makes polyhedra of prisms and convex
/// point sets. Surfaces are split only in a planar grid. Where a quadratic cell lacks a point in
/// the middle of a face or of itself, one is added to the grid, to its point fields and to
/// `values`. Returns the original number of each new cell, or an empty list if no cell had to
/// change. With `steps` above 1, the linear cells are refined.
std::vector<std::int32_t> subdivide(dataset& grid, column& values, const field* degrees, int steps);

}  // namespace ferry::contour::detail
