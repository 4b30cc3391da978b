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
  std::optional<box3> frame;  // that fills the picture. By default the mesh does
};

/// From above a corner, or for lines in a flat `grid`, straight at that.
view_angles default_view(const mesh& surface, const box3& grid);

/// A parallel view with z up. `colours` has one for each point, or else one for each cell.
scene frame(const mesh& surface, const camera& lens, const std::vector<point3>& colours,
            bool by_cell);

}  // namespace ferry::contour::detail
