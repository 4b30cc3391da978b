// What the contour tests share: running the pipeline, and judging a surface.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/cells.hpp"
#include "io/errors.hpp"
#include "io/mesh.hpp"
#include "tool/assemble.hpp"

namespace ferry::contour::detail::testing {

/// The back ends that are compiled in and have a device.
inline std::vector<std::string> usable_backends() {
  std::vector<std::string> names{"cpu"};
  for (const char* name : {"checked", "cuda", "hip", "sycl"}) {
    try {
      resolve_backend(name);
      names.emplace_back(name);
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return names;
}

/// The surface of the point field f.
inline mesh contour_of(dataset grid, double iso, const std::string& backend = "cpu",
                       options chosen = {}) {
  if (!chosen.field.name) chosen.field.name = "f";
  const problem input = prepare(std::move(grid), chosen);
  return assemble(
      input,
      run_extraction(backend, input.grid, input.values, {&iso, 1}, 1, [](count_t) {}).sheets);
}

/// A grid of one cell that has all the points, in their order.
inline dataset one_cell(int type, const std::vector<point3>& points) {
  dataset grid;
  std::vector<double> xyz;
  std::vector<std::int32_t> ids;
  for (const point3& point : points) {
    xyz.insert(xyz.end(), point.begin(), point.end());
    ids.push_back(static_cast<std::int32_t>(grid.point_count++));
  }
  grid.points = column(xyz);
  cell_list cells;
  cells.add(type, ids);
  cells.move_into(grid);
  return grid;
}

/// How often each directed edge occurs.
inline std::map<std::pair<int, int>, int> edge_uses(const mesh& surface) {
  std::map<std::pair<int, int>, int> uses;
  const auto ids = surface.triangles.as<std::int32_t>();
  for (std::size_t i = 0; i < ids.size(); ++i) ++uses[{ids[i], ids[i - i % 3 + (i + 1) % 3]}];
  return uses;
}

/// The sum of the triangles' normals, weighted by area.
inline point3 vector_area(const mesh& surface) {
  point3 sum{};
  for (count_t triangle = 0; triangle < surface.triangle_count(); ++triangle) {
    for (int axis = 0; axis < 3; ++axis) sum[axis] += surface.area_normal(triangle)[axis] / 2;
  }
  return sum;
}

}  // namespace ferry::contour::detail::testing
