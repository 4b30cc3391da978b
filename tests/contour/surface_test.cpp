// Properties of the surface, on every kind of cell and every back end.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <set>

#include "fixtures/random_grids.hpp"
#include "fixtures/support.hpp"
#include "io/model/cells.hpp"
#include "tool/prepare/wavelet.hpp"

namespace ferry::contour::detail::testing {
namespace {

bool on_boundary(const point3& at) {
  return std::any_of(at.begin(), at.end(),
                     [](double part) { return part == 0 || part == grid_side; });
}

/// Noise inside and -1 on the boundary, so that the surface at 0 has no rim. About one face in
/// eight is ambiguous, and with `ties` one value in three is 0.
dataset noisy_grid(const std::string& recipe, unsigned seed, bool ties) {
  std::mt19937 random(seed);
  dataset grid = random_grid(recipe, random);
  std::uniform_real_distribution<double> noise(-1.5, 1.5);
  set_field(grid, seed % 2 == 0, [&](const point3& at) {
    return on_boundary(at) ? -1 : ties ? std::round(noise(random)) : noise(random);
  });
  return grid;
}

double enclosed_volume(const mesh& surface) {
  double sum = 0;
  for (count_t triangle = 0; triangle < surface.triangle_count(); ++triangle) {
    const point3 corner = surface.point(surface.triangles.as<std::int32_t>()[3 * triangle]);
    for (int axis = 0; axis < 3; ++axis) sum += corner[axis] * surface.area_normal(triangle)[axis];
  }
  return sum / 6;
}

void expect_closed_and_merged(const mesh& surface, bool manifold) {
  const auto uses = edge_uses(surface);
  std::set<int> used;
  for (const auto& [edge, count] : uses) {
    ASSERT_NE(edge.first, edge.second) << "a collapsed triangle";
    const auto back = uses.find({edge.second, edge.first});
    ASSERT_TRUE(back != uses.end() && back->second == count) << "a crack or a flipped triangle";
    ASSERT_TRUE(count == 1 || !manifold) << "more than two triangles at an edge";
    used.insert(edge.first);
  }
  std::set<point3> places;
  for (count_t id = 0; id < surface.point_count(); ++id) places.insert(surface.point(id));
  EXPECT_EQ(std::ssize(used), surface.point_count());
  EXPECT_EQ(std::ssize(places), surface.point_count());
}

class surface_of : public ::testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  const std::string recipe = std::get<0>(GetParam());
  const std::string backend = std::get<1>(GetParam());
  const unsigned seeds = backend == "cpu" && !recipe.starts_with("quadratic") ? 24 : 2;
};

TEST_P(surface_of, noise_is_closed_and_wound_outward) {
  const bool has_fans = recipe == "polyhedra" || recipe == "prisms" || recipe == "mixture";
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const mesh surface = contour_of(noisy_grid(recipe, seed, false), 0, backend);
    expect_closed_and_merged(surface, !has_fans && recipe != "collapsed");
    EXPECT_GT(enclosed_volume(surface), 0);
  }
}

TEST_P(surface_of, noise_with_ties_is_closed_and_has_no_collapsed_triangles) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const mesh surface = contour_of(noisy_grid(recipe, seed, true), 0, backend);
    expect_closed_and_merged(surface, false);
    EXPECT_GT(enclosed_volume(surface), 0);
  }
}

TEST_P(surface_of, a_linear_field_is_its_plane_facing_down_the_slope) {
  std::mt19937 random(7);
  dataset grid = random_grid(recipe, random);
  const auto height = [](const point3& at) { return at[2] - 0.2 * at[0] - 0.3 * at[1]; };
  set_field(grid, true, height);
  const mesh surface = contour_of(std::move(grid), 1.01, backend);
  for (count_t id = 0; id < surface.point_count(); ++id)
    ASSERT_NEAR(height(surface.point(id)), 1.01, 1e-9);
  EXPECT_NEAR(vector_area(surface)[2], -16, 1e-9);
  // Triangles overlap a little where a warped cell's cut is not convex.
  EXPECT_NEAR(area_of(surface) / 16, std::sqrt(1 + 0.04 + 0.09), 0.01);
}

INSTANTIATE_TEST_SUITE_P(contour, surface_of,
                         ::testing::Combine(::testing::ValuesIn(grid_recipes()),
                                            ::testing::ValuesIn(usable_backends())),
                         [](const auto& each) {
                           return std::get<0>(each.param) + "_on_" + std::get<1>(each.param);
                         });

dataset wavelet(int n) {
  dataset grid = make_wavelet(n);
  grid.point_fields[0].name = "f";
  return grid;
}

TEST(contour_surface, the_wavelet_has_the_known_counts_and_the_same_triangles_everywhere) {
  const mesh on_cpu = contour_of(wavelet(10), 130);
  for (const std::string& backend : usable_backends()) {
    const mesh surface = contour_of(wavelet(10), 130, backend);
    EXPECT_EQ(surface.triangle_count(), 11876) << backend;
    EXPECT_EQ(surface.point_count(), 6482) << backend;
    EXPECT_NEAR(area_of(surface), 1665.645, 1e-3) << backend;
    EXPECT_TRUE(surface.triangles.bytes() == on_cpu.triangles.bytes()) << backend;
  }
}

TEST(contour_surface, there_is_one_point_for_each_cut_edge) {
  const dataset grid = noisy_grid("tetrahedra", 2, false);
  const column& values = grid.point_fields[0].values;
  std::set<std::pair<int, int>> cut_edges;
  for (count_t cell = 0; cell < grid.cell_count; ++cell) {
    for (const int a : grid.cell_ids(cell)) {
      for (const int b : grid.cell_ids(cell)) {
        if (values[a] >= 0 && values[b] < 0) cut_edges.emplace(a, b);
      }
    }
  }
  EXPECT_EQ(contour_of(noisy_grid("tetrahedra", 2, false), 0).point_count(), std::ssize(cut_edges));
}

dataset box_image(const triple& size, unsigned seed) {
  dataset grid;
  grid.kind = grid_kind::image;
  grid.set_extent({0, size[0] - 1, 0, size[1] - 1, 0, size[2] - 1});
  std::mt19937 random(seed);
  set_field(grid, false, [&](const point3&) {
    return random() % 40 == 0 ? std::numeric_limits<double>::quiet_NaN() : double(random() % 5);
  });
  return grid;
}

dataset as_voxels(dataset image) {
  const auto [x, y, z] = image.dimensions;
  std::vector<float> xyz;
  cell_list cells;
  for (count_t point = 0; point < image.point_count; ++point) {
    const point3 at = image.position(point);
    xyz.insert(xyz.end(), at.begin(), at.end());
    if (point % x == x - 1 || point / x % y == y - 1 || point / x / y == z - 1) continue;
    std::array<std::int32_t, 8> ids{};
    for (int k = 0; k < 8; ++k) ids[k] = int(point + k % 2 + x * (k / 2 % 2 + y * (k / 4)));
    cells.add(11, ids);
  }
  image.kind = grid_kind::unstructured;
  image.points = column(xyz);
  cells.move_into(image);
  return image;
}

TEST(contour_surface, an_image_of_any_shape_gives_what_its_explicit_voxels_give) {
  for (const std::string& backend : usable_backends()) {
    for (const triple& size :
         {triple{2, 2, 40}, {3, 11, 3}, {31, 2, 3}, {32, 3, 2}, {33, 4, 3}, {70, 3, 3}}) {
      const mesh implicit = contour_of(box_image(size, 1), 2, backend);
      const mesh spelled_out = contour_of(as_voxels(box_image(size, 1)), 2, backend);
      EXPECT_GT(implicit.triangle_count(), 0);
      EXPECT_TRUE(implicit.triangles.bytes() == spelled_out.triangles.bytes()) << size[0];
      EXPECT_TRUE(implicit.points.bytes() == spelled_out.points.bytes()) << size[0];
    }
  }
}

TEST(contour_surface, inverted_cells_are_told_apart_at_any_scale) {
  for (const std::string recipe : {"tetrahedra", "mixture"}) {
    for (const float scale : {1e-20F, 1e20F}) {
      dataset grid = noisy_grid(recipe, 1, false);
      for (float& part : grid.points.as<float>()) part *= scale;
      const mesh surface = contour_of(std::move(grid), 0);
      expect_closed_and_merged(surface, false);
      EXPECT_GT(enclosed_volume(surface), 0);
    }
  }
}

TEST(contour_surface, points_added_to_quadratic_cells_take_a_quadratic_field_exactly) {
  for (const std::string recipe : {"quadratic_hexahedra", "quadratic_mixture"}) {
    std::mt19937 random(3);
    dataset grid = random_grid(recipe, random);
    const auto bowl = [](const point3& at) { return at[0] * at[0] + at[1] * at[2]; };
    set_field(grid, true, bowl);
    const count_t given = grid.point_count;
    const prepared_input input = prepare(std::move(grid), {});
    ASSERT_GT(input.grid.point_count, given);
    for (count_t point = given; point < input.grid.point_count; ++point) {
      // Only the warp of the cells keeps this from being exact. A plain mean is off by 0.1 or more.
      ASSERT_NEAR(input.values[point], bowl(input.grid.position(point)), 0.02);
    }
  }
}

}  // namespace
}  // namespace ferry::contour::detail::testing
