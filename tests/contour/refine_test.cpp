// --refine follows the shape functions of curved cells.
#include <cmath>
#include <set>

#include "fixtures/command.hpp"
#include "io/model/shapes.hpp"

namespace ferry::contour::detail::testing {
namespace {

/// The middles of groups of a reference cell's corners, such as "01 12".
std::vector<point3> nodes_at(int linear_type, std::string_view groups) {
  const std::vector<point3> corners = reference_corners(linear_type);
  std::vector<point3> nodes = corners;
  for (std::string_view group; !(group = take_word(groups)).empty();) {
    point3& middle = nodes.emplace_back();
    for (const char digit : group) {
      for (int k = 0; k < 3; ++k) middle[k] += corners[digit - '0'][k] / double(group.size());
    }
  }
  return nodes;
}

prepared_input refined(dataset grid, int steps, double (*field_at)(const point3&)) {
  std::vector<double> values(grid.point_count);
  for (count_t k = 0; k < grid.point_count; ++k) values[k] = field_at(grid.position(k));
  grid.point_fields.push_back({"f", 1, column(values)});
  options chosen;
  chosen.refine = steps;
  return prepare(std::move(grid), chosen);
}

TEST(contour_refine,
     every_curved_cell_gives_a_quadratic_field_exactly_and_is_filled_without_cracks) {
  struct sample {
    int type;
    int linear_type;
    const char* nodes;
    double section;  // the area or length at y = 0.3
  };
  for (const sample& each : std::vector<sample>{
           {22, 5, "01 12 20", 0.7},
           {34, 5, "01 12 20 012", 0.7},
           {69, 5, "001 011 112 122 220 200 012", 0.7},
           {23, 9, "01 12 23 30", 1},
           {30, 9, "01 23", 1},
           {24, 10, "01 12 20 03 13 23", 0.245},
           {71, 10, "01 12 20 03 13 23 012 013 123 023 0123", 0.245},
           {25, 12, "01 12 23 30 45 56 67 74 04 15 26 37", 1},
           {26, 13, "01 12 20 34 45 53 03 14 25", 0.7},
           {31, 13, "01 12 20 34 45 53", 0.7},
           {73, 13, "01 12 20 34 45 53 03 14 25 012 345 0143 1254 2035 012345", 0.7},
           {27, 14, "01 12 23 30 04 14 24 34", 0.455}}) {
    const auto quadratic = [](const point3& p) {
      return p[0] * (p[0] + 2 * p[1] - 3 * p[2]) + p[1];
    };
    prepared_input input =
        refined(one_cell(each.type, nodes_at(each.linear_type, each.nodes)), 3, quadratic);
    std::set<std::array<long, 3>> places;
    std::vector<double> y;
    for (count_t k = 0; k < input.grid.point_count; ++k) {
      const point3 at = input.grid.position(k);
      EXPECT_NEAR(input.values[k], quadratic(at), 1e-12) << each.type;
      places.insert({std::lround(1e6 * at[0]), std::lround(1e6 * at[1]), std::lround(1e6 * at[2])});
      y.push_back(at[1]);
    }
    EXPECT_EQ(std::ssize(places), input.grid.point_count) << each.type;
    EXPECT_GT(input.grid.cell_count, 17);
    input.grid.point_fields.push_back({"f", 1, column(y)});
    const measures cut = measure(contour_of(std::move(input.grid), 0.3));
    EXPECT_NEAR(cut.area + cut.length, each.section, 1e-9) << each.type;
  }
}

TEST_F(contour_command, refining_turns_a_diamond_into_a_circle_and_refuses_what_cannot_fit) {
  save("q.vtk",
       "# vtk DataFile Version 3.0\nt\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 9 float\n"
       "-1 -1 0 1 -1 0 1 1 0 -1 1 0 0 -1 0 1 0 0 0 1 0 -1 0 0 0 0 0\nCELLS 1 10\n9 0 1 2 3 4 5 6 7 "
       "8\n"
       "CELL_TYPES 1\n70\nPOINT_DATA 9\nSCALARS f float\n2 2 2 2 1 1 1 1 0\n");
  ASSERT_EQ(command("q.vtk --iso 0.64 --refine 16"), 0) << err;
  EXPECT_TRUE(has(out, "in 1 line,"));
  EXPECT_TRUE(has(out, "length 5.02"));
  ASSERT_EQ(command("text.vtu --iso 0.5 --refine 2"), 0);
  EXPECT_TRUE(has(err, "--refine does nothing"));
  EXPECT_THROW(refined(one_cell(24, nodes_at(10, "01 12 20 03 13 23")), 1000,
                       [](const point3&) { return 0.0; }),
               input_error);
}

}  // namespace
}  // namespace ferry::contour::detail::testing
