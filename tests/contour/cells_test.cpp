// Concave polyhedra, convex point sets and Lagrange cells, on every back end.
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>

#include "fixtures/random_grids.hpp"
#include "fixtures/support.hpp"
#include "io/model/lagrange.hpp"

namespace ferry::contour::detail::testing {
namespace {

using voxel_set = std::set<lattice_index>;

/// One polyhedron whose faces are the free sides of unit cubes, or with `as_one` unset, the cubes.
dataset polycube(const voxel_set& cubes, bool as_one) {
  dataset grid = one_cell(0, {});
  std::vector<double> xyz;
  for (int id = 0; id < 216; ++id) {
    for (const int at : {id % 6, id / 6 % 6, id / 36}) xyz.push_back(at);
  }
  constexpr lattice_index stride{1, 6, 36};
  cell_list cells;
  std::vector<std::int32_t> faces{0};
  for (const lattice_index& cube : cubes) {
    const int low = cube[0] + 6 * cube[1] + 36 * cube[2];
    if (!as_one)
      cells.add(11,
                std::array{low, low + 1, low + 6, low + 7, low + 36, low + 37, low + 42, low + 43});
    for (int side = 0; side < 6; ++side) {
      lattice_index beside = cube;
      beside[side / 2] += side % 2 * 2 - 1;
      if (cubes.contains(beside)) continue;
      const int first = low + side % 2 * stride[side / 2];
      const int u = stride[(side / 2 + 1) % 3];
      const int v = stride[(side / 2 + 2) % 3];
      faces.insert(faces.end(), {4, first, first + u, first + u + v, first + v});
      ++faces[0];
    }
  }
  if (as_one) cells.add(42, faces);
  grid.point_count = 216;
  grid.points = column(xyz);
  cells.move_into(grid);
  check_cells(grid);
  return grid;
}

/// A prism of height 1 over an outline, with the outline as one face at each end.
dataset prism_over(const std::vector<std::array<double, 2>>& outline) {
  std::vector<point3> points;
  const auto n = static_cast<int>(outline.size());
  std::vector<std::int32_t> faces{n + 2};
  for (const int z : {0, 1}) {
    faces.push_back(n);
    for (const auto& [x, y] : outline) {
      faces.push_back(static_cast<int>(points.size()));
      points.push_back({x, y, double(z)});
    }
  }
  for (int k = 0; k < n; ++k)
    faces.insert(faces.end(), {4, k, (k + 1) % n, (k + 1) % n + n, k + n});
  dataset grid = one_cell(0, points);
  cell_list cells;
  cells.add(42, faces);
  cells.move_into(grid);
  check_cells(grid);
  return grid;
}

/// The area of a plane's section, none of whose triangles may face up the slope.
double section_area(dataset grid, const point3& slope, double iso, const std::string& backend) {
  const auto along = [&](const point3& v) {
    return slope[0] * v[0] + slope[1] * v[1] + slope[2] * v[2];
  };
  set_field(grid, true, along);
  const mesh surface = contour_of(std::move(grid), iso, backend);
  for (count_t k = 0; k < surface.triangle_count(); ++k)
    EXPECT_LT(along(surface.area_normal(k)), 1e-4);
  return area_of(surface);
}

TEST(contour_cells, a_plane_through_a_concave_polyhedron_has_the_area_that_its_cubes_give) {
  const voxel_set comb{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0},
                       {4, 0, 0}, {0, 1, 0}, {2, 1, 0}, {4, 1, 0}};
  voxel_set tray;  // with two hollows, which leave holes in a section
  for (int k = 0; k < 30; ++k) {
    if (k != 21 && k != 23) tray.insert({k % 5, k / 5 % 3, k / 15});
  }
  const std::vector<std::array<double, 2>> outline{{0, 0}, {5, 0}, {5, 2}, {4, 2}, {4, 1}, {3, 1},
                                                   {3, 2}, {2, 2}, {2, 1}, {1, 1}, {1, 2}, {0, 2}};
  for (const std::string& backend : usable_backends()) {
    std::mt19937 random(5);
    std::uniform_real_distribution<double> noise(-1, 1);
    for (int turn = 0; turn < (backend == "cpu" ? 150 : 6); ++turn) {
      SCOPED_TRACE(join(backend, ' ', turn));
      point3 slope{};
      for (double& part : slope) part = turn < 6 ? 0 : noise(random) * (turn % 4 == 0 ? 1 : 0.15);
      slope[turn % 3] = turn % 2 == 0 ? 1 : -1;
      const double iso = 2.4 * slope[0] + 1.5 * slope[1] + 0.5 * slope[2];
      const double expected = section_area(polycube(comb, false), slope, iso, "cpu");
      EXPECT_NEAR(section_area(polycube(comb, true), slope, iso, backend), expected, 1e-4);
      EXPECT_NEAR(section_area(prism_over(outline), slope, iso, backend), expected, 1e-4);
      EXPECT_NEAR(section_area(polycube(tray, true), slope, iso + slope[2], backend),
                  section_area(polycube(tray, false), slope, iso + slope[2], "cpu"), 1e-4);
    }
  }
}

TEST(contour_cells, a_convex_point_set_is_its_hull_and_uses_every_point) {
  std::vector<point3> cube(8);
  for (int k = 0; k < 8; ++k) cube[k] = {double(k & 1), double(k >> 1 & 1), double(k >> 2)};
  std::mt19937 random(2);
  for (const point3& extra :
       {point3{0, 0, 0}, {0.5, 0, 0}, {0.5, 0.5, 1}, {0.3, 0.6, 0.2}, {0.5, 0.5, 0.5}}) {
    cube.push_back(extra);
    std::shuffle(cube.begin(), cube.end(), random);
    EXPECT_NEAR(section_area(one_cell(41, cube), {0.1, 0, 1}, 0.45, "cpu"), std::sqrt(1.01), 1e-9);
  }
  dataset grid = one_cell(41, cube);
  set_field(grid, true, [](const point3& at) { return at == point3{0.5, 0.5, 0.5} ? 1 : 0; });
  const mesh bubble = contour_of(std::move(grid), 0.5);
  EXPECT_GT(area_of(bubble), 0.1);
  for (const double part : vector_area(bubble)) EXPECT_NEAR(part, 0, 1e-12);
}

dataset lagrange_cell(int type, const lattice_index& orders) {
  std::vector<point3> points;
  for (const auto& [i, j, k] : lagrange_nodes(type, orders)) {
    points.push_back({double(i) / orders[0], double(j) / orders[1], double(k) / orders[2]});
  }
  return one_cell(type, points);
}

TEST(contour_cells, the_parts_of_a_lagrange_cell_fill_it_and_reach_every_node) {
  for (const std::string& backend : usable_backends()) {
    for (int order = 1; order <= 6; ++order) {
      for (const auto& [type, size] :
           {std::pair{69, 0.7}, {70, 1}, {71, 0.245}, {72, 1}, {73, 0.7}}) {
        SCOPED_TRACE(join(backend, ' ', type, ' ', order));
        dataset grid = lagrange_cell(type, {order, order, order});
        const std::vector<int> used = lagrange_parts(type, {order, order, order}).nodes;
        EXPECT_EQ(std::ssize(std::set(used.begin(), used.end())), grid.point_count);
        set_field(grid, order % 2 == 0, [](const point3& at) { return at[0]; });
        const measures made = measure(contour_of(std::move(grid), 0.3, backend));
        EXPECT_NEAR(type < 71 ? made.length : made.area, size, 1e-6);
      }
    }
  }
}

TEST(contour_cells, a_lagrange_cell_with_an_order_for_each_axis_needs_its_degrees) {
  EXPECT_THROW(section_area(lagrange_cell(72, {1, 2, 4}), {0, 0, 1}, 0.3, "cpu"), input_error);
  dataset grid = lagrange_cell(72, {1, 2, 4});
  grid.cell_fields.push_back({std::string(degrees_field), 3, column(std::vector{1, 2, 4})});
  EXPECT_NEAR(section_area(std::move(grid), {0, 0, 1}, 0.3, "cpu"), 1, 1e-12);
}

}  // namespace
}  // namespace ferry::contour::detail::testing
