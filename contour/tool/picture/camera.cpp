// Projects in `double` on the host, so that the kernels see small numbers that `float` holds.
#include "tool/picture/camera.hpp"

#include <cmath>
#include <numbers>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

constexpr double degree = std::numbers::pi / 180;

void append(std::vector<float>& out, const point3& v) {
  for (const double part : v) out.push_back(static_cast<float>(part));
}

bool are_finite(std::span<const point3> points) {
  return std::all_of(points.begin(), points.end(),
                     [](const point3& at) { return std::isfinite(at[0] + at[1] + at[2]); });
}

/// Draws a segment as a band, which overlaps its neighbours so that bends have no gaps.
void add_band(scene& view, const std::array<point3, 2>& ends,
              const std::array<point3, 2>& colours) {
  if (!are_finite(ends)) return;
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

/// Adds the grid's faces in pale grey, and its outline. They lie a little behind their true places,
/// so that they hide only the lines on the far side.
void add_domain(scene& view, const projection& seen, const domain& grid) {
  const double shift = std::min(view.width, view.height) / 120.0;
  view.depth += static_cast<float>(shift);
  const auto behind = [&](const point3& point, double distance) {
    point3 at = seen.in_pixels(point);
    at[2] += distance;
    return at;
  };
  constexpr point3 dark{0.03, 0.03, 0.03};
  for (std::size_t k = 0; k < grid.outline.size(); k += 2) {
    add_band(view, {behind(grid.outline[k], shift / 8), behind(grid.outline[k + 1], shift / 8)},
             {dark, dark});
  }
  if (std::ssize(view.points) / 3 + std::ssize(grid.faces) > max_count)
    fail("there are too many cells to draw");
  for (std::size_t k = 0; k < grid.faces.size(); k += 3) {
    const std::array at{behind(grid.faces[k], shift), behind(grid.faces[k + 1], shift),
                        behind(grid.faces[k + 2], shift)};
    if (!are_finite(at)) continue;
    const auto across = [&](int a, int b) {
      return (at[1][a] - at[0][a]) * (at[2][b] - at[0][b]) -
             (at[1][b] - at[0][b]) * (at[2][a] - at[0][a]);
    };
    const double grey =
        0.5 + 0.4 * std::abs(normalized({across(1, 2), across(2, 0), across(0, 1)})[2]);
    for (const point3& corner : at) {
      view.triangles.push_back(static_cast<std::int32_t>(view.points.size() / 3));
      append(view.points, corner);
      append(view.colours, {grey, grey, grey});
    }
  }
}

}  // namespace

point3 corner_of(const box3& box, int k) {
  const auto end = [&](int axis) { return (k >> axis & 1) != 0 ? box[axis].high : box[axis].low; };
  return {end(0), end(1), end(2)};
}

projection::projection(const mesh& surface, const std::optional<box3>& frame,
                       const view_angles& angles, const std::array<interval, 2>& window) {
  const double turn = (angles.azimuth + 90) * degree;
  const double tilt = angles.elevation * degree;
  const double sine = std::sin(turn);
  const double cosine = std::cos(turn);
  axes_ = {{{cosine, sine, 0},
            {std::sin(tilt) * sine, -std::sin(tilt) * cosine, -std::cos(tilt)},
            {-std::cos(tilt) * sine, std::cos(tilt) * cosine, -std::sin(tilt)}}};
  for (count_t id = 0; id < surface.point_count(); ++id) include(surface.point(id));
  for (int k = 0; k < 8 && frame; ++k) include(corner_of(*frame, k));
  if (box_[0].empty()) include({});
  const auto room = [&](int k) { return window[k].high - window[k].low; };
  scale_ = 0.92 / std::max({size(0) / room(0), size(1) / room(1), size(2) * 1e-6, 1e-300});
  for (int k = 0; k < 2; ++k) margin_[k] = window[k].low + (room(k) - scale_ * size(k)) / 2;
}

point3 projection::turned(const point3& v) const {
  point3 seen{};
  for (int k = 0; k < 3; ++k)
    seen[k] = axes_[k][0] * v[0] + axes_[k][1] * v[1] + axes_[k][2] * v[2];
  return seen;
}

point3 projection::in_pixels(const point3& v) const {
  point3 seen = turned(v);
  for (int k = 0; k < 3; ++k) seen[k] = margin_[k] + scale_ * (seen[k] - box_[k].low);
  return seen;
}

void projection::include(const point3& v) {
  const point3 seen = turned(v);
  for (int k = 0; k < 3; ++k) {
    if (!(std::abs(seen[k]) < 1e300)) fail("the surface's coordinates are too large to draw");
    box_[k].include(seen[k]);
  }
}

view_angles default_view(const mesh& surface, const domain& grid) {
  constexpr std::array<view_angles, 3> facing{{{0, 0}, {-90, 0}, {-90, 90}}};
  if (surface.lines && grid.flat_axis() >= 0) return facing.at(grid.flat_axis());
  return {0.6 / degree - 90, 0.45 / degree};
}

void add_to_scene(scene& view, const projection& seen, const mesh& surface, const domain& grid,
                  const std::vector<point3>& colours, bool by_cell) {
  view.lit = !surface.lines;
  view.depth = seen.depth();
  const auto ids = surface.corners().as<std::int32_t>();
  if (surface.lines) {
    for (count_t segment = 0; segment < surface.segment_count(); ++segment) {
      const count_t a = ids[2 * segment];
      const count_t b = ids[2 * segment + 1];
      add_band(view, {seen.in_pixels(surface.point(a)), seen.in_pixels(surface.point(b))},
               {colours[by_cell ? segment : a], colours[by_cell ? segment : b]});
    }
    return add_domain(view, seen, grid);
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
}

}  // namespace ferry::contour::detail
