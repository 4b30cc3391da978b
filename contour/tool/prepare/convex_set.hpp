// Finds the faces of a convex point set, which a file gives as points alone.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// The limit on a convex point set's size, as the search for faces takes up to its fourth power.
inline constexpr count_t max_convex_points = 128;

/// The face lists of polyhedra that fill the hull of the points, and have each as a corner. That is
/// one polyhedron unless some lie inside the hull or a face, and none if they have no volume.
std::vector<std::vector<std::int32_t>> convex_set_parts(const dataset& grid,
                                                        std::span<const std::int32_t> ids);

}  // namespace ferry::contour::detail
