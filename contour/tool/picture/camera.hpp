// Places a surface or lines in front of the camera.
#pragma once

#include <optional>
#include <vector>

#include "io/model/mesh.hpp"
#include "tool/command/options.hpp"
#include "tool/picture/render.hpp"

namespace ferry::contour::detail {

struct camera {
  view_angles angles;
  int width;
  int height;
  int reserved;               // pixels on the right that stay empty
  std::optional<box3> frame;  // a box to fit into the picture, besides the mesh
};

/// The view from above a corner or, for lines in a flat `grid`, straight at its plane.
view_angles default_view(const mesh& surface, const box3& grid);

/// Projects the mesh in a parallel view with z up. `colours` has a colour for each cell if
/// `by_cell` is set, and otherwise for each point.
scene frame(const mesh& surface, const camera& lens, const std::vector<point3>& colours,
            bool by_cell);

}  // namespace ferry::contour::detail
