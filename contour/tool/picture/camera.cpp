// Projects in `double` on the host, so that the kernels see small numbers that `float` holds.
#include "tool/picture/camera.hpp"

#include <cmath>
#include <numbers>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

constexpr double degree = std::numbers::pi / 180;

class projection {
 public:
  projection(const mesh& surface, const camera& lens) {
    const double turn = (lens.angles.azimuth + 90) * degree;
    const double tilt = lens.angles.elevation * degree;
    const double sine = std::sin(turn);
    const double cosine = std::cos(turn);
    axes_ = {{{cosine, sine, 0},
              {std::sin(tilt) * sine, -std::sin(tilt) * cosine, -std::cos(tilt)},
              {-std::cos(tilt) * sine, std::cos(tilt) * cosine, -std::sin(tilt)}}};
    for (count_t id = 0; id < surface.point_count(); ++id) include(surface.point(id));
    for (int k = 0; k < 8 && lens.frame; ++k) {
      const auto end = [&](int axis) {
        return (k >> axis & 1) != 0 ? (*lens.frame)[axis].high : (*lens.frame)[axis].low;
      };
      include({end(0), end(1), end(2)});
    }
    const double width = lens.width - lens.reserved;
    scale_ = 0.92 / std::max({size(0) / width, size(1) / lens.height, size(2) * 1e-6, 1e-300});
    margin_ = {(width - scale_ * size(0)) / 2, (lens.height - scale_ * size(1)) / 2, 0};
  }

  /// `v` in the camera's axes: rightward, downward and away from the camera.
  point3 turned(const point3& v) const {
    point3 seen{};
    for (int k = 0; k < 3; ++k)
      seen[k] = axes_[k][0] * v[0] + axes_[k][1] * v[1] + axes_[k][2] * v[2];
    return seen;
  }

  point3 in_pixels(const point3& v) const {
    point3 seen = turned(v);
    for (int k = 0; k < 3; ++k) seen[k] = margin_[k] + scale_ * (seen[k] - box_[k].low);
    return seen;
  }

  float depth() const { return static_cast<float>(scale_ * size(2) + 1); }

 private:
  void include(const point3& v) {
    const point3 seen = turned(v);
    for (int k = 0; k < 3; ++k) {
      if (!(std::abs(seen[k]) < 1e300)) fail("the surface's coordinates are too large to draw");
      box_[k].include(seen[k]);
    }
  }
  double size(int k) const { return box_[k].high - box_[k].low; }

  std::array<point3, 3> axes_{};
  box3 box_;
  point3 margin_{};
  double scale_ = 1;
};

void append(std::vector<float>& out, const point3& v) {
  for (const double part : v) out.push_back(static_cast<float>(part));
}

/// Draws a segment as a band, which overlaps its neighbours so that bends have no gaps.
void add_band(scene& view, const std::array<point3, 2>& ends,
              const std::array<point3, 2>& colours) {
  const double half = std::max(0.6, std::min(view.width, view.height) / 750.0);
  const double length = std::hypot(ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]);
  const double x = length > 0 ? half * (ends[1][0] - ends[0][0]) / length : half;
  const double y = length > 0 ? half * (ends[1][1] - ends[0][1]) / length : 0;
  if (std::ssize(view.points) / 3 > max_count - 4) fail("there are too many segments to draw");
  const auto first = static_cast<std::int32_t>(view.points.size() / 3);
  for (const int end : {0, 1}) {
    for (const double side : {-1, 1}) {
      const point3& at = ends[end];
      append(view.points, {std::max(0.0, at[0] + (end - 0.5) * x - side * y),
                           std::max(0.0, at[1] + (end - 0.5) * y + side * x), at[2]});
      append(view.colours, colours[end]);
    }
  }
  for (const int k : {0, 1, 2, 2, 1, 3}) view.triangles.push_back(first + k);
}

}  // namespace

view_angles default_view(const mesh& surface, const box3& grid) {
  const auto size = [&](int axis) { return grid[axis].high - grid[axis].low; };
  const double thin = 1e-3 * std::max({size(0), size(1), size(2)});
  if (surface.lines && size(2) <= thin) return {-90, 90};
  if (surface.lines && size(1) <= thin) return {-90, 0};
  if (surface.lines && size(0) <= thin) return {0, 0};
  return {0.6 / degree - 90, 0.45 / degree};
}

scene frame(const mesh& surface, const camera& lens, const std::vector<point3>& colours,
            bool by_cell) {
  scene view;
  view.width = lens.width;
  view.height = lens.height;
  view.lit = !surface.lines;
  if (surface.point_count() == 0) return view;
  const projection seen(surface, lens);
  view.depth = seen.depth();
  const auto ids = surface.corners().as<std::int32_t>();
  if (surface.lines) {
    for (count_t segment = 0; segment < surface.segment_count(); ++segment) {
      const count_t a = ids[2 * segment];
      const count_t b = ids[2 * segment + 1];
      add_band(view, {seen.in_pixels(surface.point(a)), seen.in_pixels(surface.point(b))},
               {colours[by_cell ? segment : a], colours[by_cell ? segment : b]});
    }
    return view;
  }
  const column normals = point_normals(surface);
  const auto add_point = [&](count_t id, const point3& colour) {
    append(view.points, seen.in_pixels(surface.point(id)));
    append(view.normals, seen.turned({normals[3 * id], normals[3 * id + 1], normals[3 * id + 2]}));
    append(view.colours, colour);
  };
  if (by_cell) {
    for (std::int32_t corner = 0; corner < std::ssize(ids); ++corner) {
      add_point(ids[corner], colours[corner / 3]);
      view.triangles.push_back(corner);
    }
  } else {
    for (count_t id = 0; id < surface.point_count(); ++id) add_point(id, colours[id]);
    view.triangles.assign(ids.begin(), ids.end());
  }
  return view;
}

}  // namespace ferry::contour::detail
