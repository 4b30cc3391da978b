// Properties of contour lines, on every kind of two-dimensional cell and every back end.
#include <gtest/gtest.h>

#include <cmath>
#include <ferry/contour/polylines.hpp>
#include <numeric>
#include <random>

#include "fixtures/random_grids.hpp"
#include "fixtures/support.hpp"

namespace ferry::contour::detail::testing {
namespace {

/// The unit squares of [0, x] by [0, y], made of cells of each of `types` in turn.
dataset squares(int x, int y, const std::vector<int>& types) {
  dataset grid;
  std::vector<float> xyz;
  cell_list cells;
  for (int id = 0; id < (x + 1) * (y + 1); ++id) {
    const int row = id / (x + 1);
    xyz.insert(xyz.end(), {float(id % (x + 1)), float(row), 0});
    if (id % (x + 1) == x || row == y) continue;
    const int type = types[id % types.size()];
    const int up = id + x + 1;
    if (type == 5) cells.add(5, std::array{id, id + 1, up});
    if (type == 5) cells.add(5, std::array{id + 1, up + 1, up});
    if (type == 6 || type == 8) cells.add(type, std::array{id, id + 1, up, up + 1});
    if (type == 7 || type == 9) cells.add(type, std::array{id, id + 1, up + 1, up});
  }
  grid.point_count = std::ssize(xyz) / 3;
  grid.points = column(xyz);
  cells.move_into(grid);
  compact_cells(grid);
  return grid;
}

TEST(contour_lines, noise_gives_closed_lines_with_higher_values_on_the_left) {
  for (const std::string& backend : usable_backends()) {
    for (const std::vector<int>& types : {std::vector{5}, {8}, {9}, {5, 6, 7, 8, 9}}) {
      for (unsigned seed = 0; seed < (backend == "cpu" ? 20 : 2); ++seed) {
        SCOPED_TRACE(join(backend, ' ', types[0], ' ', seed));
        std::mt19937 random(seed);
        const bool ties = seed % 2 == 1;
        dataset grid = squares(9, 7, types);
        set_field(grid, seed % 4 == 2, [&](const point3& at) {
          const bool rim = at[0] == 0 || at[0] == 9 || at[1] == 0 || at[1] == 7;
          return rim ? -1 : double(random() % 3) - (ties ? 1 : 0.7);
        });
        const mesh lines = contour_of(std::move(grid), 0, backend);
        const auto ids = lines.segments.as<std::int32_t>();
        std::vector<int> leaving(lines.point_count());
        std::vector<int> arriving(lines.point_count());
        double enclosed = 0;
        for (std::size_t at = 0; at < ids.size(); at += 2) {
          const point3 a = lines.point(ids[at]);
          const point3 b = lines.point(ids[at + 1]);
          ASSERT_NE(a, b);
          enclosed += a[0] * b[1] - a[1] * b[0];
          ++leaving[ids[at]];
          ++arriving[ids[at + 1]];
        }
        EXPECT_EQ(leaving, arriving);
        EXPECT_GT(enclosed, 0);
        EXPECT_EQ(std::count(leaving.begin(), leaving.end(), 0), 0);
        EXPECT_TRUE(ties || lines.point_count() == lines.segment_count());
      }
    }
  }
}

TEST(contour_lines, an_image_in_any_plane_gives_what_its_explicit_pixels_give) {
  const auto noisy = [](dataset grid) {
    std::mt19937 random(1);
    set_field(grid, false,
              [&](const point3&) { return random() % 40 == 0 ? NAN : double(random() % 5); });
    std::vector<std::int32_t> numbers(grid.cell_count);
    std::iota(numbers.begin(), numbers.end(), 0);
    grid.cell_fields.push_back({"number", 1, column(numbers)});
    return grid;
  };
  options chosen;
  chosen.carry_all = true;
  for (const std::string& backend : usable_backends()) {
    for (const auto& [x, y] : {std::pair{1, 40}, {30, 2}, {31, 3}, {32, 2}, {69, 3}, {7, 13}}) {
      const mesh expected = contour_of(noisy(squares(x, y, {8})), 2, backend, chosen);
      EXPECT_GT(expected.segment_count(), 0);
      for (const auto& extent :
           {std::array<count_t, 6>{0, x, 0, y, 0, 0}, {0, x, 4, 4, 0, y}, {0, 0, 0, x, 0, y}}) {
        dataset image;
        image.kind = grid_kind::image;
        image.set_extent(extent);
        const mesh lines = contour_of(noisy(std::move(image)), 2, backend, chosen);
        ASSERT_EQ(lines.point_count(), expected.point_count()) << backend << x;
        ASSERT_EQ(lines.segment_count(), expected.segment_count()) << backend << x;
        EXPECT_TRUE(lines.cell_fields.at(0).values.bytes() ==
                    expected.cell_fields.at(0).values.bytes());
        for (count_t end = 0; end < lines.segments.size(); ++end) {
          const point3 found = lines.point(lines.segments.as<std::int32_t>()[end]);
          const point3 wanted = expected.point(expected.segments.as<std::int32_t>()[end]);
          ASSERT_NEAR(found[extent[1] == 0 ? 1 : 0], wanted[0], 1e-5) << backend << x;
          ASSERT_NEAR(found[extent[5] == 0 ? 1 : 2], wanted[1], 1e-5) << backend << x;
        }
      }
    }
  }
}

TEST(contour_lines, a_concave_polygon_keeps_its_lines_inside_for_either_slope) {
  for (const std::string& backend : usable_backends()) {
    for (const double slope : {1, -1}) {
      dataset grid = one_cell(
          7,
          {{0, 0, 0}, {3, 0, 0}, {3, 2, 0}, {2, 2, 0}, {2, 1, 0}, {1, 1, 0}, {1, 2, 0}, {0, 2, 0}});
      set_field(grid, true, [&](const point3& at) { return slope * at[1]; });
      EXPECT_EQ(measure(contour_of(std::move(grid), slope * 1.5, backend)).length, 2);
    }
  }
}

TEST(contour_lines, segments_are_joined_whichever_way_they_point_and_stop_at_junctions) {
  using ids = std::vector<std::int32_t>;
  const polylines open = join_segments(ids{1, 2, 3, 2, 0, 1});
  EXPECT_EQ(open.connectivity, (ids{0, 1, 2, 3}));
  EXPECT_EQ(open.segments, (ids{2, 0, 1}));
  EXPECT_EQ(join_segments(ids{0, 1, 2, 0, 1, 2}).connectivity, (ids{0, 1, 2, 0}));
  EXPECT_EQ(join_segments(ids{0, 1, 1, 2, 1, 3, 3, 4}).offsets, (ids{0, 2, 4, 7}));
  EXPECT_EQ(join_segments({}).offsets, ids{0});
}

TEST(contour_lines, a_polyline_ends_where_a_carried_cell_field_changes) {
  dataset grid = squares(4, 1, {9});
  set_field(grid, false, [](const point3& at) { return at[1]; });
  grid.cell_fields.push_back({"part", 1, column(std::vector{7, 7, 7, 8})});
  options chosen;
  chosen.carry_all = true;
  const line_cells lines = polylines_of(contour_of(std::move(grid), 0.5, "cpu", chosen));
  ASSERT_EQ(lines.ends.size(), 2);
  EXPECT_EQ(lines.ends[0], 4);
  EXPECT_EQ(lines.ends[1], 6);
  EXPECT_EQ(lines.fields.at(0).values[1], 8);
}

}  // namespace
}  // namespace ferry::contour::detail::testing
