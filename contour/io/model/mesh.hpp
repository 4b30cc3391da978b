// A finished surface or set of lines on the host, and its measures.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

using point3 = std::array<double, 3>;

struct mesh {
  column points;     // x, y and z of each, as float32 or float64
  column triangles;  // three int32 ids each
  column segments;   // two int32 ids each; used instead of `triangles` if `lines` is set
  bool lines = false;
  std::optional<column> normals;    // three float32 for each point
  std::vector<field> point_fields;  // the first holds each point's isovalue
  std::vector<field> cell_fields;

  count_t point_count() const { return points.size() / 3; }
  count_t triangle_count() const { return triangles.size() / 3; }
  count_t segment_count() const { return segments.size() / 2; }
  column& corners() { return lines ? segments : triangles; }
  const column& corners() const { return lines ? segments : triangles; }

  point3 point(count_t id) const {
    return {points[3 * id], points[3 * id + 1], points[3 * id + 2]};
  }

  /// The triangle's normal, as long as twice its area.
  point3 area_normal(count_t triangle) const;
};

/// `vector` scaled to length 1. A vector without a direction gives (0, 0, 1).
point3 normalized(const point3& vector);

double area_of(const mesh& surface);

/// Each point's unit normal: the mean of its triangles' normals, weighted by area.
column point_normals(const mesh& surface);

/// Polylines in the form that the writers take.
struct line_cells {
  column connectivity;
  column ends;
  std::vector<field> fields;
};

/// Joins the segments into polylines. A polyline has one value of each cell field, so it ends
/// wherever a cell field changes.
line_cells polylines_of(const mesh& lines);

/// The least and the greatest of some finite numbers.
struct interval {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  bool empty() const { return low > high; }
  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  void include(const interval& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

/// The range of the finite ones among every `stride`th value from `first`.
interval range_of(const column& values, count_t first = 0, count_t stride = 1);

using box3 = std::array<interval, 3>;

box3 bounds_of(const dataset& grid);

/// What is reported of a surface, or of several together.
struct measures {
  count_t triangles = 0;
  count_t points = 0;
  double area = 0;
  box3 bounds;
  count_t segments = 0;
  count_t polylines = 0;
  double length = 0;

  void include(const measures& other);
};

measures measure(const mesh& surface);

}  // namespace ferry::contour::detail
