// Areas, normals and ranges, summed in an order that does not depend on the threads.
#include "io/model/mesh.hpp"

#include <cmath>
#include <ferry/contour/polylines.hpp>
#include <map>
#include <mutex>

namespace ferry::contour::detail {

point3 mesh::area_normal(count_t triangle) const {
  const auto ids = triangles.as<std::int32_t>().subspan(3 * triangle, 3);
  const auto normal = [&](const auto xyz) -> point3 {
    const auto side = [&](int corner, int axis) {
      return double{xyz[count_t{3} * ids[corner] + axis]} - xyz[count_t{3} * ids[0] + axis];
    };
    const auto cross = [&](int a, int b) {
      return side(1, a) * side(2, b) - side(1, b) * side(2, a);
    };
    return {cross(1, 2), cross(2, 0), cross(0, 1)};
  };
  return points.type() == number_type::float32 ? normal(points.as<float>())
                                               : normal(points.as<double>());
}

namespace {

double length_of(const point3& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

}  // namespace

point3 normalized(const point3& vector) {
  const double length = length_of(vector);
  if (!(length > 0) || !std::isfinite(length)) return {0, 0, 1};
  return {vector[0] / length, vector[1] / length, vector[2] / length};
}

double area_of(const mesh& surface) {
  std::map<count_t, double> sums;
  std::mutex mutex;
  for_each_chunk(surface.triangle_count(), [&](count_t begin, count_t end) {
    double sum = 0;
    for (count_t i = begin; i < end; ++i) sum += length_of(surface.area_normal(i));
    const std::lock_guard lock(mutex);
    sums[begin] = sum;
  });
  double total = 0;
  for (const auto& [begin, sum] : sums) total += sum;
  return total / 2;
}

column point_normals(const mesh& surface) {
  std::vector<point3> sums(surface.point_count());
  for (count_t triangle = 0; triangle < surface.triangle_count(); ++triangle) {
    const point3 normal = surface.area_normal(triangle);
    for (const std::int32_t id : surface.triangles.as<std::int32_t>().subspan(3 * triangle, 3)) {
      for (int axis = 0; axis < 3; ++axis) sums[id][axis] += normal[axis];
    }
  }
  column normals(number_type::float32, 3 * surface.point_count());
  auto out = normals.as<float>().begin();
  for (const point3& sum : sums) {
    for (const double part : normalized(sum)) *out++ = static_cast<float>(part);
  }
  return normals;
}

line_cells polylines_of(const mesh& lines) {
  const polylines joined = join_segments(lines.segments.as<std::int32_t>());
  const auto differ = [&](count_t a, count_t b) {
    return std::any_of(lines.cell_fields.begin(), lines.cell_fields.end(), [&](const field& each) {
      const count_t width = each.components;
      return std::memcmp(each.values.address(a * width), each.values.address(b * width),
                         width * size_of(each.values.type())) != 0;
    });
  };
  std::vector<std::int32_t> ids;
  std::vector<std::int32_t> ends;
  std::vector<std::int32_t> firsts;  // the first segment of each polyline
  auto segment = joined.segments.begin();
  for (std::size_t line = 0; line + 1 < joined.offsets.size(); ++line) {
    for (count_t at = joined.offsets[line]; at + 1 < joined.offsets[line + 1]; ++at, ++segment) {
      if (at == joined.offsets[line] || differ(firsts.back(), *segment)) {
        firsts.push_back(*segment);
        ends.emplace_back();
        ids.push_back(joined.connectivity[at]);
      }
      ids.push_back(joined.connectivity[at + 1]);
      ends.back() = static_cast<std::int32_t>(ids.size());
    }
  }
  line_cells result{column(ids), column(ends), {}};
  for (const field& each : lines.cell_fields) {
    result.fields.push_back(
        {each.name, each.components, gather(each.values, each.components, firsts)});
  }
  return result;
}

interval range_of(const column& values, count_t first, count_t stride) {
  interval all;
  std::mutex mutex;
  for_each_chunk(values.size() / stride, [&](count_t begin, count_t end) {
    interval part;
    with_type(values.type(), [&]<class T>(T) {
      const std::span<const T> typed = values.as<T>();
      for (count_t i = begin; i < end; ++i) {
        // Adding zero turns -0 into 0, so that the result does not depend on the order of the
        // chunks.
        const double value = static_cast<double>(typed[first + i * stride]) + 0.0;
        if (std::isfinite(value)) part.include(value);
      }
    });
    const std::lock_guard lock(mutex);
    all.include(part);
  });
  return all;
}

box3 bounds_of(const dataset& grid) {
  box3 box;
  for (int axis = 0; axis < 3; ++axis) {
    box[axis] = grid.kind == grid_kind::rectilinear ? range_of(grid.axes[axis])
                                                    : range_of(grid.points, axis, 3);
  }
  if (grid.kind != grid_kind::image || grid.point_count == 0) return box;
  const auto [x, y, z] = grid.dimensions;
  for (int k = 0; k < 8; ++k) {
    const point3 corner =
        grid.position(k % 2 * (x - 1) + x * (k / 2 % 2 * (y - 1) + y * (k / 4) * (z - 1)));
    for (int axis = 0; axis < 3; ++axis) box[axis].include(corner[axis]);
  }
  return box;
}

void measures::include(const measures& other) {
  triangles += other.triangles;
  points += other.points;
  area += other.area;
  segments += other.segments;
  polylines += other.polylines;
  length += other.length;
  for (int axis = 0; axis < 3; ++axis) bounds[axis].include(other.bounds[axis]);
}

measures measure(const mesh& surface) {
  measures result{surface.triangle_count(), surface.point_count(), area_of(surface), {}};
  for (int axis = 0; axis < 3; ++axis) result.bounds[axis] = range_of(surface.points, axis, 3);
  const auto ids = surface.segments.as<std::int32_t>();
  result.segments = surface.segment_count();
  result.polylines = std::ssize(join_segments(ids).offsets) - 1;
  for (std::size_t at = 0; at < ids.size(); at += 2) {
    const point3 a = surface.point(ids[at]);
    const point3 b = surface.point(ids[at + 1]);
    result.length += std::hypot(b[0] - a[0], b[1] - a[1], b[2] - a[2]);
  }
  return result;
}

}  // namespace ferry::contour::detail
