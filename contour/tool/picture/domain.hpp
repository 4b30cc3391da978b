// What a picture shows of the grid itself.
#pragma once

#include <vector>

#include "io/model/mesh.hpp"
#include "tool/prepare/prepare.hpp"

namespace ferry::contour::detail {

struct domain {
  box3 bounds;

  // Only a grid whose contours are lines has these.
  std::vector<point3> outline;  // the two ends of each edge that only one cell has
  std::vector<point3> faces;    // the three corners of each triangle, unless the grid is flat

  /// The axis across which the grid is flat, or -1.
  int flat_axis() const;
};

domain domain_of(const prepared_input& input);

}  // namespace ferry::contour::detail
