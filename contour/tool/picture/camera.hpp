// Places a surface or lines in front of the camera.
#pragma once

#include <optional>
#include <vector>

#include "io/model/mesh.hpp"
#include "tool/command/options.hpp"
#include "tool/picture/domain.hpp"
#include "tool/picture/render.hpp"

namespace ferry::contour::detail {

/// Corner `k` of a box. The bits of `k` choose the high ends of x, y and z.
point3 corner_of(const box3& box, int k);

/// A parallel view with z up.
class projection {
 public:
  /// Fits the mesh, and the `frame` if there is one, into the `window` of pixels.
  projection(const mesh& surface, const std::optional<box3>& frame, const view_angles& angles,
             const std::array<interval, 2>& window);

  /// `v` in the camera's axes: rightward, downward and away from the camera.
  point3 turned(const point3& v) const;
  point3 in_pixels(const point3& v) const;
  float depth() const { return static_cast<float>(scale_ * size(2) + 1); }

 private:
  void include(const point3& v);
  double size(int k) const { return box_[k].high - box_[k].low; }

  std::array<point3, 3> axes_{};
  box3 box_;
  point3 margin_{};
  double scale_ = 1;
};

/// The view from above a corner or, for lines in a flat `grid`, straight at its plane.
view_angles default_view(const mesh& surface, const domain& grid);

/// Adds the mesh to `view`, and with lines the grid that they lie on. `colours` has a colour for
/// each cell if `by_cell` is set, and otherwise for each point.
void add_to_scene(scene& view, const projection& seen, const mesh& surface, const domain& grid,
                  const std::vector<point3>& colours, bool by_cell);

}  // namespace ferry::contour::detail
